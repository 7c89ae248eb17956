"""The manual's pictures, taken while following its tutorial: `xvfb-run -a python -m tests.gui.screenshots`."""

from pathlib import Path

from PySide6.QtTest import QTest

from curvesieve.gui.cards import Card
from tests.gui.user import scripted_user


def follow_tutorial(user, picture):
    """Do what docs/tutorial.md says, calling `picture(name, widget)` where it shows one."""
    window = user.window
    user.open_example()
    picture("window", window)
    user.select("H2 2")
    user.click(next(card for card in user.bench.details.findChildren(Card) if card.isVisible()))
    picture("pole", window)
    user.click(user.bench.plots.whole)
    for name in ("H2 1", "H2 2", "H2 3"):
        user.select(name, on_box=True)
    user.type(user.bench.bar.field, "a + b*exp(-((t - c)/w)^2)", enter=False)
    user.press("Fit a, b, c, w")
    picture("fit", window)
    user.press("Add rule")
    user.choose(user.dialog.kind, "has a limited number")
    picture("rule", user.dialog)
    user.press("OK")
    user.press("Search")
    picture("search", window)


if __name__ == "__main__":
    folder = Path(__file__).parents[2] / "docs" / "images"
    folder.mkdir(exist_ok=True)

    def save(name, widget):
        QTest.qWait(200)
        somebody.wait()
        image = widget.grab().toImage()
        image.save(str(folder / f"{name}.png"), quality=0)

    with scripted_user() as (somebody, _):
        somebody.window.resize(1366, 768)
        follow_tutorial(somebody, save)
