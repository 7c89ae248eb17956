from tests.gui.soak import Monkey


def test_random_actions_raise_nothing_and_leave_no_stale_result(user, tmp_path):
    (tmp_path / "files").mkdir()
    user.open_example()
    monkey = Monkey(user, 1, tmp_path / "files")
    for count in range(1, 151):
        monkey.act()
        if count % 50 == 0:
            monkey.check()
    assert monkey.checks
