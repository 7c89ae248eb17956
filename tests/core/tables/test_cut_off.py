import pytest

from curvesieve.core.tables.reading import read_table


@pytest.mark.parametrize("rows", [8, 30_000])
@pytest.mark.parametrize(("last", "kept"), [("{},2", 0), ("{},23.45", 1), ("{},2,", 1)])
def test_only_a_last_line_that_ends_inside_a_number_is_left_out(tmp_path, rows, last, kept):
    lines = ["time,T,p", *(f"{i},{20 + i % 7 / 4:.2f},1.013" for i in range(rows)), last.format(rows)]
    (tmp_path / "log.csv").write_text("\n".join(lines))
    table = read_table(tmp_path / "log.csv")
    assert table.rows == rows + kept
    assert any("cut off" in note for note in table.notes) != kept
