"""Reading CSV files, against `pandas.read_csv` told the right options."""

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


def as_csv(columns):
    data = io.BytesIO()
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    pyarrow.csv.write_csv(pa.table(columns), data, options)
    return ",".join(columns).encode() + b"\n" + data.getvalue()


def files(rows):
    """Each kind of file with the options that pandas needs for it."""
    random = np.random.default_rng(1)
    exact = {f"c{i}": random.normal(100, 30, rows) for i in range(10)}
    rounded = {name: values.round(4) for name, values in exact.items()}
    plain = as_csv(rounded)
    yield "plain", plain, {}
    if rows < ROWS:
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
    for name in ("c1", "c4", "c7"):
        rounded[name] = np.where(random.random(rows) < 0.001, -1, rounded[name])
    untidy = b"Plant export\r\n\r\n" + as_csv(rounded).replace(b",-1,", b",Bad,").replace(b"\n", b"\r\n")
    options = {"skiprows": 2, "na_values": ["Bad"], "nrows": rows}
    yield "title, CRLF, `Bad` cells, footer", untidy + b"\r\nEnd of export\r\n", options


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
        for rows in (ROWS // 10, ROWS):
            for name, data, options in files(rows):
                path.write_bytes(data)
                read = partial(read_table, path)
                assert read().rows == rows
                ours, peer = best_time(read, 3), best_time(partial(pd.read_csv, path, **options), 2)
                memory = round(in_new_process(MEMORY, path)) if sys.platform == "linux" else ""
                show(
                    name,
                    rows,
                    len(data) // 10**6,
                    ours,
                    peer,
                    peer / ours,
                    1000 * longest_pause(read),
                    memory,
                )
        path.write_text("t (°C),H2 (%)\n750,9.75\n800,10.98\n", encoding="utf-8")
        start = min(in_new_process(START, path) for _ in range(5))
        print(f"\nA small file, with all imports but numpy: {start:.3f} s")


if __name__ == "__main__":
    main()
