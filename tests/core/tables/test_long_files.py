"""The fast path must give just what the plain path gives."""

import random
import struct

import pytest

from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.tables import text, text_rows
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_table


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(text_rows, "FOLD_FROM", 0)
    for module in (text, text_rows):
        monkeypatch.setattr(module, "PIECE_BYTES", 6000)


def untidy_log(generator):
    separator, mark = generator.choice([(",", "."), (";", ","), ("\t", ","), ("  ", "."), (", ", ".")])
    odd = ["Bad", "NaN", "1.#QNAN", "−3", "1e999", "off", "12-"] + ([""] if separator != "  " else [])
    makers = [
        lambda i: f"{generator.gauss(0, 100):.4f}".replace(".", mark),
        lambda i: f"{generator.random():.6E}".replace(".", mark),
        lambda i: str(i),
        lambda i: f"2024-03-{1 + i // 24 % 28:02}T{i % 24:02}:00",
        lambda i: f"{1 + i // 24 % 28}/3/2024",
        lambda i: generator.choice(["Ni", "Fé", '"a b"']),
        lambda i: f'"{generator.random() * 1e5:,.1f}"' if separator == "," else f"{i}%",
    ]
    columns = generator.sample([makers[0], *generator.choices(makers, k=3)], 4)
    header = separator.join("abcd")
    lines, rate = ["Plant log", "", header], generator.choice([0, 0.001, 0.01])
    for i in range(700):
        if i > 5 and generator.random() < rate:
            lines.append(generator.choice(["", header, "valve changed", f'1{separator}"two\nlines"']))
        lines.append(
            separator.join(
                generator.choice(odd) if generator.random() < rate else make(i) for make in columns
            )
        )
    return generator.choice(["\n", "\r\n", "\r"]).join(
        [*lines, *generator.choice([[], [""], ["", "End of log"]])]
    )


@pytest.mark.parametrize("seed", range(30))
def test_folding_changes_neither_values_nor_notes(seed, tmp_path, contents, request):
    generator = random.Random(seed)
    path = tmp_path / "log.txt"
    path.write_bytes(untidy_log(generator).encode(generator.choice(["utf-8", "utf-8-sig", "utf-16"])))
    options = generator.choice([ReadOptions(), ReadOptions(first_row=200, last_row=600, skip_rows=(400,))])
    plain = read_table(path, options)
    request.getfixturevalue("small_pages")
    folded = read_table(path, options)
    assert contents(folded) == contents(plain)
    assert sorted(folded.notes) == sorted(plain.notes)


@pytest.mark.parametrize("mark", ".,")
def test_numbers_are_correctly_rounded(mark, small_pages):
    generator = random.Random(1)
    values = [struct.unpack("d", struct.pack("Q", generator.getrandbits(62)))[0] for _ in range(2000)]
    cells = [f"{value:.{generator.randrange(14, 25)}e}" for value in values]
    table = examine("i;x\n" + "".join(f"1;{cell.replace('.', mark)}\n" for cell in cells)).table
    assert table.column("x").values.tolist() == list(map(float, cells))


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
