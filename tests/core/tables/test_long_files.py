"""The fast path must give just what the plain path gives."""

import random
import struct
import subprocess
import sys

import numpy as np
import pytest

from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.tables import cutting, limits, plain_numbers, text, text_rows
from curvesieve.core.tables.numbers import Written, read_number
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.pages import cut_page
from curvesieve.core.tables.reading import examine, prepare, read_table


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(text_rows, "FOLD_FROM", 0)
    monkeypatch.setattr(text, "PIECE_BYTES", 6000)


def untidy_log(generator):
    separator, mark = generator.choice([(",", "."), (";", ","), ("\t", ","), ("  ", "."), (", ", ".")])
    marks = str.maketrans(".,", ",.") if mark == "," else {}
    odd = ["Bad", "NaN", "1.#QNAN", "−3", "1e999", "off", "12-", "-", "1e", "+7", "5e-324", '"8"', "007"]
    odd += [] if separator == "  " else ["", '""', '="12"', " 4 ", '2" pipe', "9\xa0"]
    makers = [
        lambda i: f"{generator.gauss(0, 100):.4f}".translate(marks),
        lambda i: f"{generator.random():.6E}".translate(marks),
        lambda i: repr(generator.gauss(0, 1) * 10.0 ** generator.randrange(-320, 300)).translate(marks),
        lambda i: str(i),
        lambda i: f"2024-03-{1 + i // 24 % 28:02}T{i % 24:02}:00",
        lambda i: f'"{1 + i // 24 % 28}/3/2024"',
        lambda i: generator.choice(["Ni", "Fé", '"a b"', '"x;y,z"', '"say""so"']),
        lambda i: f'"{generator.random() * 1e7:,.1f}"'.translate(marks),
        lambda i: f"{i}%",
        lambda i: f"{i / 8}kg".translate(marks),
    ]
    columns = generator.sample([makers[0], *generator.choices(makers, k=3)], 4)
    header = separator.join("abcd")
    lines, rate = ["Plant log", "", header], generator.choice([0, 0.001, 0.01])
    ragged = generator.choice([0, 0, 0.01, 0.6]) if separator != "  " else 0
    strays = [
        "",
        header,
        "valve changed",
        f'1{separator}"two\nlines"',
        f'"open{separator}3',
        "Total" + f"{separator}1" * 3,
    ]
    for i in range(700):
        if i > 5 and generator.random() < rate:
            lines.append(generator.choice(strays))
        cells = [generator.choice(odd) if generator.random() < rate else make(i) for make in columns]
        lines.append(separator.join(cells[: 3 if i > 5 and generator.random() < ragged else 4]))
    return generator.choice(["\n", "\r\n", "\r"]).join(
        [*lines, *generator.choice([[], [""], ["", "End of log"]])]
    )


def gappy_log(generator):
    """Many cells are blank or missing, in lines with a separator or of a fixed width."""
    separator, gap = generator.choice([(",", "nan"), (";", "Bad"), (" ", "NaN"), ("", ""), ("", "n/a")])
    pad = generator.choice([str.rjust, str.ljust]) if not separator else lambda cell, _: cell
    share, minus = generator.choice([0.05, 0.3, 0.6]), generator.choice("--−")
    labels = generator.choice([[], [], ["Ni cat", "Fe", "Co on silica"] if separator != " " else ["Ni"]])
    rows = [["metal"] * bool(labels) + ["i", "a", "b", "c"]]
    for i in range(900):
        cells = [f"{generator.gauss(0, 99):.2f}".replace("-", minus) for _ in range(3)]
        cells = [gap if i > 2 and generator.random() < share else cell for cell in cells]
        rows.append([*generator.sample(labels, bool(labels)), str(i), *cells])
    return "\n".join(separator.join(pad(cell, 14) for cell in row).rstrip() for row in rows)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("log", [untidy_log, gappy_log])
def test_folding_changes_neither_values_nor_notes(log, seed, tmp_path, contents, request):
    generator = random.Random(seed)
    path = tmp_path / "log.txt"
    path.write_bytes(log(generator).encode(generator.choice(["utf-8", "utf-8-sig", "utf-16"])))
    options = generator.choice([ReadOptions(), ReadOptions(first_row=200, last_row=600, skip_rows=(400,))])
    plain = read_table(path, options)
    request.getfixturevalue("small_pages")
    folded = read_table(path, options)
    assert contents(folded) == contents(plain)
    assert sorted(folded.notes) == sorted(plain.notes)


@pytest.mark.parametrize(
    "lines",
    [
        ["nan,1.5,nan", "2.5,nan,3.5", "nan,nan,1.5"],
        ["−1.5,−2.5,3.5"],
        ["  1.5        3.5", "  1.5  12.5  3.5", "  1.5   2.5"],
        ["Ni cat   2.5  3.5", "Fe      12.5  3.5"],
    ],
)
def test_missing_words_and_blank_cells_do_not_make_lines_irregular(lines, monkeypatch):
    monkeypatch.setattr(limits, "LOOSE_ROWS", 200)
    table = examine("\n".join(lines * 20_000)).table
    assert (table.rows, len(table.columns)) == (20_000 * len(lines), 3)


def test_one_very_long_line_does_not_widen_a_million_others():
    assert "100,000,000 cells" in examine("1,2\n" * 50_000 + "1," * 4000 + "1\n" + "1,2\n" * 100).problem


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_correctly_rounded(mark, small_pages):
    generator = random.Random(1)
    values = [struct.unpack("d", struct.pack("Q", generator.getrandbits(62)))[0] for _ in range(2000)]
    cells = [f"{value:.{generator.randrange(14, 25)}e}" for value in values]
    table = examine("i;x\n" + "".join(f"1;{cell.replace('.', mark)}\n" for cell in cells)).table
    assert table.column("x").values.tolist() == list(map(float, cells))


def test_the_kernel_reads_a_cell_as_the_rules_do_or_not_at_all():
    generator = random.Random(2)
    cells = [
        "".join(generator.choices("0011223456789.,.,-+e' ", k=generator.randrange(12))) for _ in range(30_000)
    ]
    cells += [f"{2**53 + generator.randrange(99)}e{generator.randrange(-2, 3)}" for _ in range(500)]
    cells += [
        f"{generator.getrandbits(generator.randrange(1, 90))}e{generator.randrange(-330, 310)}"
        for _ in range(5000)
    ]
    cells += [
        f"−{'0' * generator.randrange(70)}{generator.random():.{generator.randrange(30)}f}"
        for _ in range(500)
    ]
    page = cut_page("".join(f"1;{cell}\n" for cell in cells).encode(), ";", 2)
    values = np.empty(len(cells))
    for mark in ".,":
        unread = set(page.cells(1, slice(None)).read_numbers(mark, values).tolist())
        assert len(unread) < 0.7 * len(cells)
        for row, cell in enumerate(cells):
            assert (
                row in unread
                or values[row].hex() == (read_number(cell.strip()) or Written(None, None)).value(mark).hex()
            ), cell


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_page_may_end_within_a_quoted_cell(ending, small_pages, contents):
    notes = ["a\n3,4,b\n\nc" if i % 2 else "ok" for i in range(2000)]
    text = "x,y,note\n" + "".join(f'{i},2.5,"{note}"\n' for i, note in enumerate(notes))
    assert contents(examine(text.replace("\n", ending)).table)["note"] == notes


def test_the_first_row_may_be_an_empty_line_deep_in_the_file(small_pages):
    lines = ["x,y", *["1,2"] * 500, "", *["3,4"] * 500]
    assert (
        examine("\n".join(lines), ReadOptions(first_row=502)).table.column("x").values.tolist() == [3] * 500
    )


def test_a_marker_deep_in_the_file_is_left_out(small_pages):
    lines = [f"{i / 8};22.5;20.25" for i in range(4000)]
    assert examine("\n".join(["t;T;m", *lines[:2100], "-1.0;2.0;0.0", *lines[2100:]])).table.rows == 4000


def test_a_total_without_a_label_is_left_out_of_a_long_table(small_pages):
    lines = [f"{i};{i % 7},5" for i in range(4000)]
    total = sum(i % 7 + 0.5 for i in range(4000))
    assert examine("\n".join(["x;y", *lines, f";{total:.0f}"])).table.rows == 4000


def test_a_small_file_is_read_without_numba():
    code = "from curvesieve.core.tables.reading import *; import sys; read_pasted('x,y\\n1,2\\n3,4')"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('numba' in sys.modules)"], check=True)


def test_preparing_leaves_no_kernel_to_compile():
    prepare()
    kernels = [each for module in (cutting, plain_numbers) for each in vars(module).values()]
    public = [each for each in kernels if getattr(each, "targetoptions", {}).get("nogil")]
    assert [len(each.signatures) for each in public] == [1] * 5


def test_one_cell_deep_in_the_file_raises_or_settles_a_question(small_pages):
    rows = ["1;5"] * 5000
    rows[3333] = "1;1.234"
    assert "line 3335" in examine("\n".join(["x;y", *rows])).table.column("y").question
    rows[4444] = "1;2,5"
    assert examine("\n".join(["x;y", *rows])).table.column("y").values[3333] == 1234


def test_a_second_table_deep_in_the_file_is_found(small_pages):
    reading = examine("x,y\n" + "1,2\n" * 5000 + "\na,b,c\n" + "3,4,5\n" * 4000, ReadOptions(block=2))
    assert len(reading.blocks) == 2
    assert reading.table.column("c").values.tolist() == [5] * 4000


def test_ragged_lines_and_cells_that_span_lines_keep_their_places(small_pages, contents):
    notes = ["a\nb" if i % 700 == 9 else "ok" * (i % 3 == 0) for i in range(5000)]
    lines = [f"{i},2.5" + (f',"{note}"' if note else "") for i, note in enumerate(notes)]
    table = examine("\n".join(["x,y,note", *lines])).table
    assert contents(table) == {"x": list(range(5000)), "y": [2.5] * 5000, "note": notes}
    assert table.notes == ()


def test_progress_rises_to_one_and_cancelling_stops_the_reading(small_pages):
    data, fractions = "x,y\n" + "1,2\n" * 20_000, []
    examine(data, progress=Progress(lambda fraction, _: fractions.append(fraction)))
    assert len(fractions) > 10
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1
    progress = Progress(lambda *_: progress.cancel())
    with pytest.raises(Cancelled):
        examine(data, progress=progress)
