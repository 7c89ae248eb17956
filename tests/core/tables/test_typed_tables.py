"""Tables as people type them, or copy them from a paper."""

import pytest

from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_pasted


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["9.75 ± 0.2", "10.9±0.3", "11 +/- 1"], [9.75, 10.9, 11]),
        (["1.2 x 10-3", "10^-3", "10⁻²", "1.4*10**-3", "1.2 E-3"], [1.2e-3, 1e-3, 1e-2, 1.4e-3, 1.2e-3]),
        (["750\u200b", "\u200e800", "850\0"], [750, 800, 850]),
        (["1E5", "2D10", "3A1", "4B7"], ["1E5", "2D10", "3A1", "4B7"]),
        (["1.2 ± 0.1e-3", "12 ± 3%"], ["1.2 ± 0.1e-3", "12 ± 3%"]),
        (
            ["3/13/2024 12:05 a.m.", "3/13/2024 1:05 p. m.", "3/13/2024 2 PM", "3/13/2024 3:00\u202fPM"],
            ["2024-03-13T00:05:00", "2024-03-13T13:05:00", "2024-03-13T14:00:00", "2024-03-13T15:00:00"],
        ),
    ],
)
def test_cells_are_read_as_they_are_meant(cells, values, contents):
    text = "x,y\n" + "".join(f"{number},{cell}\n" for number, cell in enumerate(cells))
    assert contents(read_pasted(text))["y"] == values


def test_a_fraction_among_percentages_is_not_taken_for_one():
    assert "'0.6' may be a fraction" in read_pasted("x,y\n1,50%\n2,0.6\n3,70%").column("y").question
    assert read_pasted("x,y (%)\n1,50%\n2,0.6\n3,70%").column("y").values[1] == 0.6


def test_tabs_may_be_repeated_to_line_up_the_values(contents):
    table = read_pasted("t\t\ty\n750\t\t1.5\n12345.678\t2.5\n800\t\t3.5\n")
    assert contents(table) == {"t": [750, 12345.678, 800], "y": [1.5, 2.5, 3.5]}


def test_a_mean_that_is_labelled_on_its_right_is_no_measurement(contents):
    assert contents(read_pasted("t,y\n750,1\n800,2\n850,6\n800,3,mean"))["y"] == [1, 2, 6]
    assert contents(read_pasted("t,y\n750,1\n800,2\n850,6\n900,7,max"))["y"] == [1, 2, 6, 7]


@pytest.mark.parametrize("line", ["800;2.5", "Catalyst B"])
def test_a_line_that_is_skipped_within_the_data_gets_a_look(line):
    assert not examine(f"t,y\n700,1\n750,1.5\n{line}\n850,3.5\n900,4").plain


def test_a_word_declared_missing_does_not_excuse_other_words(contents):
    options, text = (
        ReadOptions(missing=("off", "-200")),
        "t,y,z\n1,2,a\n2,OFF,Off\n3,-200.0,b\n4,5,c\n5,6,d\n",
    )
    reading = examine(text, options)
    assert reading.plain
    assert contents(reading.table)["z"] == ["a", "", "b", "c", "d"]
    assert "Column 'y': '-200' is read as missing in line 4." in reading.table.notes
    assert not examine(text + "6,7..5,e\n", options).plain


def test_equal_headers_are_numbered():
    table = read_pasted("x,x,x_3,x\n1,20,3,400\n2,10,9,100", ReadOptions(replicates="keep"))
    assert [column.identifier for column in table.columns] == ["x", "x_2", "x_3", "x_4"]
