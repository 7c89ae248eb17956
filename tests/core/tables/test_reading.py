"""Finding and reading the table in a text."""

import json
import random
import string
from dataclasses import asdict

import pytest

from curvesieve.core.errors import InputError
from curvesieve.core.tables import limits
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_pasted, read_table

GAS = {"t (°C)": [750, 800, 1000], "H2 (%)": [9.75, 10.98, 12.88]}
BODY = "750,9.75\n800,10.98\n1000,12.88\n"
CSV = "t (°C),H2 (%)\n" + BODY
SAVED = {
    "plain": CSV,
    "german": "t (°C);H2 (%)\r\n750;9,75\r\n800;10,98\r\n1.000;12,88\r\n",
    "french": "t (°C)\tH2 (%)\r750\t9,75\r800\t10,98\r1\xa0000\t12,88",
    "quoted commas": '"t (°C)","H2 (%)"\n750,"9,75"\n800,"10,98"\n1000,"12,88"\n',
    "thousands": CSV.replace("1000", '"1,000"'),
    "declared": "sep=|\n" + CSV.replace(",", "|"),
    "units row": "t,H2\n°C,%\n" + BODY,
    "units in cells": "t,H2\n750 °C,9.75%\n800 °C,10.98%\n1000 °C,12.88%\n",
    "preamble": "Gasifier 2\nOperator:,Ann\nMass,3.5\nDate,2024-03-01\n" + CSV,
    "comments": "# run 5\n# t (°C) H2 (%)\n" + BODY.replace(",", " "),
    "total": CSV + "Total,33.61\n",
    "unlabelled total": CSV + ",33.61\n",
    "footer": CSV + "\nExported by,Ann\nRows,3\n",
    "remark and empty rows": CSV.replace("800", "\n,\nvalve changed\n800"),
    "commented out": CSV.replace("800", "#760,9.8\n800"),
    "historian": "t,H2\nDescription,Hydrogen\nUnits,%\nMin,0\nMax,100\n".replace("t,", "t (°C),") + BODY,
    "header again": CSV.replace("800", "t (°C),H2 (%)\n800"),
    "pages": CSV.replace("800", "\nPage 2\nt (°C),H2 (%)\n800"),
    "joined files": CSV.replace("1000", "\nt (°C),H2 (%)\n1000"),
    "markdown": "| t (°C) | H2 (%) |\n|---|--:|\n| 750 | 9.75 |\n| 800 | 10.98 |\n| 1000 | 12.88 |\n",
    "fixed width": "Report 7\n\n   t     H2\n  °C      %\n ---  -----\n"
    " 750   9,75\n 800  10,98\n1000  12,88\n",
    "sideways": "t (°C)\t750\t800\t1000\nH2 (%)\t9.75\t10.98\t12.88\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_is_saved(way, tmp_path, contents):
    assert contents(read_pasted(SAVED[way])) == GAS
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        (tmp_path / "gas.txt").write_bytes(SAVED[way].encode(encoding))
        assert contents(read_table(tmp_path / "gas.txt")) == GAS


@pytest.mark.parametrize("way", SAVED)
def test_the_guesses_given_as_stored_options_read_the_same(way, contents):
    stored = json.loads(json.dumps(asdict(examine(SAVED[way]).found)))
    assert contents(read_pasted(SAVED[way], ReadOptions(**stored))) == GAS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,2\n3,4\n", {"column 1": [1, 3], "column 2": [2, 4]}),
        ("Flow rate\n9,75\n16\n", {"Flow rate": [9.75, 16]}),
        ("y\n1\nBad\noff\n3\n", {"y": [1, None, None, 3]}),
        ('"x","y"\n"1",5,6\n"2",7,8\n', {"column 1": [1, 2], "x": [5, 7], "y": [6, 8]}),
        ("Col 1: t (s)\nCol 2: m\n\n0;1.5\n1;2.5\n", {"t (s)": [0, 1], "m": [1.5, 2.5]}),
        ("id,y\nA,n.d.\nB,1\nC,later\nD,2\nMean,1.5\n", {"id": list("ABCD"), "y": [None, 1, None, 2]}),
        ("case,y\nmin,1\nnormal,2\nmax,3\n", {"case": ["min", "normal", "max"], "y": [1, 2, 3]}),
        ("id,y\n1,2\nA7,4\nB8,5\n", {"id": ["1", "A7", "B8"], "y": [2, 4, 5]}),
        ('x,note\n1,"a\nb"\n2,"open\n3,5" pipe\n', {"x": [1, 2, 3], "note": ["a\nb", '"open', '5" pipe']}),
        ("x,y\n1,2\nNaN,NaN\n--,--\n3,4\n", {"x": [1, None, 3], "y": [2, None, 4]}),
        ("Day;Time\n31.03.2024;18.00.00\n", {"Day": ["2024-03-31T18:00:00"], "Time": ["18:00:00"]}),
        (
            "Catalyst    T (K)   Yield\nNi on Al      700     1.5\n"
            "Fe                    2.5\nCo            800\n",
            {"Catalyst": ["Ni on Al", "Fe", "Co"], "T (K)": [700, None, 800], "Yield": [1.5, 2.5, None]},
        ),
        (
            "Time               Flow rate\n2024-01-01 10:00   1.5\n2024-01-01 11:00   2.5\n",
            {"Time": ["2024-01-01T10:00:00", "2024-01-01T11:00:00"], "Flow rate": [1.5, 2.5]},
        ),
    ],
)
def test_unusual_layouts_keep_each_value_in_its_column(text, expected, contents):
    assert contents(read_pasted(text)) == expected


def test_each_skipped_row_and_cell_is_listed():
    notes = read_pasted("Title\nx,y\n1,Bad\n\npump off\n2,ca. 5\n3,\n4,1\n5,2\nTotal,3\n").notes
    assert notes == (
        "Line 1, above the table, is skipped: 'Title'.",
        "Line 5 is skipped (not a row of data): 'pump off'.",
        "Line 10 is skipped (a summary of other rows): 'Total 3'.",
        "Empty and skipped: line 4.",
        "Column 'y': 'Bad' is read as missing in line 3.",
        "Column 'y': 'ca. 5' is read as missing in line 6.",
        "Column 'y': empty in line 7.",
    )


def test_notes_are_bounded():
    notes = read_pasted("x,y,z\n" + "1,Bad,2\nremark\n1,2,3\n" * 2000).notes
    assert len(notes) < 110
    assert notes[-1].endswith("and 1,980 more.")


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        ("x;y\n1;1,234\n", {"decimal": ","}, 1.234),
        ('x,y\n1,"1,234"\n', {"thousands": ","}, 1234),
        ("x;y\n1;1.234\n", {"decimal": ","}, 1234),
        ("x\ty\n1\t1.050\n2\t750\n", {"decimal": ","}, 1050),
        ("x,y\n1,03/04/2024\n", {"date_order": "mdy"}, "2024-03-04"),
    ],
)
def test_an_ambiguous_column_stays_text_until_an_option_settles_it(text, option, value, contents):
    reading = examine(text)
    column = reading.table.column("y")
    assert (column.kind, reading.plain) == ("text", False)
    with pytest.raises(
        InputError, match=rf"'{column.values[0]}' in line 2 could be .*--(decimal|date-order)"
    ):
        column.numbers()
    assert contents(read_pasted(text, ReadOptions(**option)))["y"][0] == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x;y\n0,5;1,234\n", 1.234),
        ("x;y\n0.5;1,234\n", 1234),
        ("x;y\n1;1,234\n2;12,5\n", 1.234),
        ("x,y\n1,1.234\n", 1.234),
        ("x,y\n25/04/2024,03/04/2024\n", "2024-04-03"),
        ("x,y\n1,03/04/2024\n2,03/25/2024\n", "2024-03-04"),
        ("x,y\n1,03/04/2024 23:00\n2,04/04/2024 00:00\n3,04/04/2024 01:00\n", "2024-04-03T23:00:00"),
    ],
)
def test_the_rest_of_the_file_settles_an_ambiguous_cell(text, value, contents):
    assert contents(read_pasted(text))["y"][0] == value


@pytest.mark.parametrize("text", ["x,p\n1,5 bar\n2,300 kPa\n", "x,p (bar)\n1,5\n2,300 kPa\n"])
def test_mixed_units_are_not_taken_for_one(text):
    with pytest.raises(InputError, match="300 kPa"):
        read_pasted(text).column("p").numbers()


def test_unquoted_decimal_commas_between_commas_are_refused():
    with pytest.raises(InputError, match="Line 2 has 3 cells, but the header has 2"):
        read_pasted("t,H2\n750,9,75\n800,10,98\n")


@pytest.mark.parametrize(
    "text", ["x,y\n1,2\n2,3\n\nCooling\nx,y\n5,6\n6,7\n7,8\n", "x,y,,x,y\n1,2,,5,6\n2,3,,6,7\n,,,7,8\n"]
)
def test_several_tables_are_offered_as_blocks(text, contents):
    reading = examine(text)
    assert (len(reading.blocks), reading.plain) == (2, False)
    assert contents(reading.table) == {"x": [1, 2], "y": [2, 3]}
    assert contents(read_pasted(text, ReadOptions(block=2))) == {"x": [5, 6, 7], "y": [6, 7, 8]}
    with pytest.raises(InputError, match="no block 3"):
        read_pasted(text, ReadOptions(block=3))


def test_options_overrule_each_guess(contents):
    text = "a,b\nx,y\nfoo,baz\n1,5\n2,-200\n3,off\n4,8\n5,9\nTotal,22\n"
    options = ReadOptions(
        header_row=2, units_row=3, first_row=5, last_row=9, skip_rows=(7,), missing=("-200", "off")
    )
    assert contents(read_pasted(text, options)) == {
        "x (foo)": [2, 3, 5, None],
        "y (baz)": [None, None, 9, 22],
    }


@pytest.mark.parametrize(
    "option", [{"block": 0}, {"decimal": "x"}, {"separator": "ab"}, {"decimal": ",", "thousands": ","}]
)
def test_senseless_options_are_refused(option):
    with pytest.raises(InputError):
        ReadOptions(**option)


def test_only_an_unremarkable_reading_is_plain():
    plain = {way for way, text in SAVED.items() if examine(text).plain}
    assert {"plain", "german", "units row", "preamble"} <= plain
    assert not plain & {"sideways", "total", "footer"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"x,y\n", "no rows of data"),
        (b"Dear Ann,\nhere are 2 files\nfor run 5 of today.\n", "no rows of data"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"1," * 6000, "5,000 columns"),
        (b"1" * 1_100_000, "bytes in one line"),
    ],
    ids=range(7),
)
def test_unusable_files_are_refused_with_their_name_and_the_cause(data, cause, tmp_path):
    (tmp_path / "bad.csv").write_bytes(data)
    with pytest.raises(InputError, match=rf"bad\.csv.*{cause}"):
        read_table(tmp_path / "bad.csv")


def test_absent_and_oversized_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    (tmp_path / "big.csv").write_text(BODY)
    for path, cause in (
        (tmp_path / "none.csv", "No such"),
        (tmp_path, "folder"),
        (tmp_path / "big.csv", "limit"),
    ):
        with pytest.raises(InputError, match=cause):
            read_table(path)


def test_random_bytes_are_refused(tmp_path):
    generator = random.Random(2)
    for _ in range(20):
        (tmp_path / "noise").write_bytes(generator.randbytes(generator.randrange(200, 2000)))
        with pytest.raises(InputError):
            read_table(tmp_path / "noise")


def test_random_text_with_a_figure_here_and_there_is_refused():
    generator = random.Random(4)
    letters = string.ascii_letters + string.digits + ",;\t \n."
    for _ in range(150):
        assert examine("".join(generator.choices(letters, k=generator.randrange(50, 600)))).table is None


PARTS = [
    *',,;;\t\t  ""|\n\n\n\n\r-.#%(:', "1", "2", "0", "750", "9.75", "1,234", "1e400", "03/04/24",
    "12:30", "2024-01-01", "18.00.00", "Bad", "NaN", "Total", "x",
    "t (°C)", "run 1", "run 2", "kg", "Unit", "\ud800", "²", "٣", "\xa0",
]  # fmt: skip
CHOICES = {
    "block": [1, 2],
    "separator": [",", " ", "\t", "§"],
    "decimal": [","],
    "date_order": ["ymd"],
    "header_row": [0, 1, 3],
    "units_row": [0, 2],
    "first_row": [1, 3],
    "last_row": [2, 9],
    "skip_rows": [(1,), (2, 3)],
    "orientation": ["sideways"],
    "replicates": ["stack"],
    "missing": [("1", "x")],
}


def test_random_text_and_options_give_a_sound_table_or_a_refusal():
    generator = random.Random(3)
    for _ in range(1500):
        text = generator.choice([*SAVED.values(), *[""] * 10])
        for _ in range(generator.randrange(1, 6 if text else 50)):
            at = generator.randrange(len(text) + 1)
            text = text[:at] + generator.choice(PARTS) + text[at + generator.randrange(2) :]
        options = {
            name: generator.choice(values) for name, values in CHOICES.items() if generator.random() < 0.1
        }
        reading = examine(text, ReadOptions(**options))
        if reading.table is None:
            assert reading.problem
            continue
        columns = reading.table.columns
        assert {len(column.values) for column in columns} == {reading.table.rows} != {0}, (text, options)
        assert len({column.identifier for column in columns if column.identifier.isidentifier()}) == len(
            columns
        )
