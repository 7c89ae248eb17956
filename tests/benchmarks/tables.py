"""Reading CSV files and a workbook, against pandas told the right options."""

import io
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import xlsxwriter

from curvesieve.core.tables.reading import read_table
from tests.benchmarks.timing import best_time, show

ROWS = 1_000_000
MEMORY = """
import sys
from curvesieve.core.tables.reading import prepare, read_table
prepare()
def peak():
    return next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
before = peak()
read_table(sys.argv[1])
print((peak() - before) / 1024)
"""
START = """
import sys, time, numpy
start = time.perf_counter()
from curvesieve.core.tables.reading import read_table
read_table(sys.argv[1])
print(time.perf_counter() - start)
"""


def as_csv(columns, quoting="none"):
    data = io.BytesIO()
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=quoting)
    pyarrow.csv.write_csv(pa.table(columns), data, options)
    return ",".join(columns).encode() + b"\n" + data.getvalue()


def files(rows):
    """Each kind of file with the options that pandas needs for it."""
    random = np.random.default_rng(1)
    exact = {f"c{i}": random.normal(100, 30, rows) for i in range(10)}
    rounded = {name: values.round(4) for name, values in exact.items()}
    plain = as_csv(rounded)
    yield "plain", plain, {}
    if rows != ROWS:
        return
    yield "17 digits", as_csv(exact), {}
    yield (
        "semicolons, decimal commas",
        plain.translate(bytes.maketrans(b",.", b";,")),
        {"sep": ";", "decimal": ","},
    )
    yield "whole numbers", as_csv({name: (10 * values).astype(int) for name, values in exact.items()}), {}
    yield "blanks", plain.replace(b",", b"  "), {"sep": r"\s+"}
    stamps = np.datetime64("2024-01-01T00:00:00") + np.arange(rows) * 10
    yield "a date column", as_csv(rounded | {"c0": stamps}), {"parse_dates": ["c0"], "date_format": "ISO8601"}
    yield "a text column", as_csv(rounded | {"c0": random.choice(["Ni", "Fe", "Co"], rows)}), {}
    yield "unique labels", as_csv(rounded | {"c0": [f"S-{row}" for row in range(rows)]}), {}
    yield "all cells quoted", as_csv(rounded, "all_valid"), {}
    gaps = {name: random.random(rows) < 0.2 for name in rounded}
    yield "20 % empty", as_csv({name: pa.array(rounded[name], mask=gaps[name]) for name in gaps}), {}
    yield "20 % `nan`", as_csv({name: np.where(gaps[name], np.nan, rounded[name]) for name in gaps}), {}
    wide = {f"c{i}": random.normal(100, 30, rows // 200).round(4) for i in range(2000)}
    yield "as many cells in 2,000 columns", as_csv(wide), {}
    for name in ("c1", "c4", "c7"):
        rounded[name] = np.where(random.random(rows) < 0.001, -1, rounded[name])
    untidy = b"Plant export\r\n\r\n" + as_csv(rounded).replace(b",-1,", b",Bad,").replace(b"\n", b"\r\n")
    options = {"skiprows": 2, "na_values": ["Bad"], "nrows": rows}
    yield "title, CRLF, `Bad` cells, footer", untidy + b"\r\nEnd of export\r\n", options


def workbook(rows):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet, random = book.add_worksheet(), np.random.default_rng(1)
        for i in range(10):
            sheet.write_column(0, i, [f"c{i}", *random.normal(100, 30, rows).round(4).tolist()])
    return data.getvalue()


def cases():
    """Each file with its name and the peer that reads it."""
    for rows in (ROWS // 1000, ROWS // 10, ROWS):
        for name, data, options in files(rows):
            yield name, data, partial(pd.read_csv, **options)
    yield "xlsx", workbook(ROWS // 20), partial(pd.read_excel, engine="calamine")


def longest_pause(work):
    """The longest time in seconds that this thread waits while another does the work."""
    worker = threading.Thread(target=work)
    worker.start()
    longest = 0.0
    while worker.is_alive():
        start = time.perf_counter()
        time.sleep(0.001)
        longest = max(longest, time.perf_counter() - start)
    return longest


def in_new_process(code, path):
    return float(subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True).stdout)


def main():
    show(
        "10 columns", "rows", "file, MB", "ours, s", "pandas, s", "faster", "longest pause, ms", "memory, MB"
    )
    show(*["---"] * 8)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, data, read_by_peer in cases():
            path.write_bytes(data)
            read = partial(read_table, path)
            rows = read().rows
            assert rows == len(read_by_peer(path))
            ours, peer = best_time(read, 3), best_time(partial(read_by_peer, path), 3)
            memory = round(in_new_process(MEMORY, path)) if sys.platform == "linux" else ""
            pause = 1000 * longest_pause(read)
            show(name, rows, len(data) / 10**6, ours, peer, peer / ours, pause, memory)
        path.write_text("t (°C),H2 (%)\n750,9.75\n800,10.98\n", encoding="utf-8")
        start = min(in_new_process(START, path) for _ in range(5))
        print(f"\nA small file, with all imports but numpy: {start:.3f} s")


if __name__ == "__main__":
    main()
