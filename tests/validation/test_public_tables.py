"""Instrument and plant files, as saved, against independently taken counts and sums."""

import json
import math

import numpy as np
import pytest

from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_table

pytestmark = pytest.mark.validation


def comparable(header):
    return "".join(letter for letter in header if letter.isascii() and not letter.isspace())


def test_every_table_gives_its_rows_names_and_sums(shared_data, subtests):
    files = json.loads((shared_data / "tables/expected.json").read_text(encoding="utf-8"))["files"]
    for name, main in files.items():
        parts = [main, *main.get("other_blocks", [])]
        starts = sorted(part["first_data_line"] for part in parts)
        for part in parts:
            with subtests.test(file=name, line=part["first_data_line"]):
                several = len(parts) > 1 and "sheet" not in part
                block = starts.index(part["first_data_line"]) + 1 if several else None
                options = ReadOptions(sheet=part.get("sheet"), block=block)
                reading = examine(shared_data / "tables" / name, options)
                table = reading.table
                assert table, reading.problem
                assert table.rows == part["data_rows"]
                assert reading.found.header_row == (part["header_line"] or 0)
                assert reading.found.units_row == (part["units_line"] or 0)
                numeric = [c for c in table.columns if c.kind == "number" and not np.isnan(c.values).all()]
                assert [comparable(c.header) for c in numeric] == list(
                    map(comparable, part["numeric_columns"])
                )
                for expected in part["sums"]:
                    values = numeric[part["numeric_columns"].index(expected["column"])].values
                    values = values[~np.isnan(values)]
                    assert len(values) == expected["count"]
                    assert math.fsum(values) == pytest.approx(expected["sum"], rel=1e-12)


def test_nist_reports_give_the_same_columns_as_their_csv(shared_data):
    reports = sorted((shared_data / "nist/dat").glob("*.dat"))
    assert len(reports) == 27
    for report in reports:
        table, plain = read_table(report), read_table(shared_data / "nist/csv" / f"{report.stem}.csv")
        assert len(table.columns) == len(plain.columns), report.name
        for column in plain.columns:
            assert table.column(column.name).values.tolist() == column.values.tolist(), report.name


def test_plain_files_are_read_exactly_and_whole(shared_data):
    for path in [*shared_data.glob("plant/*.csv"), *shared_data.glob("formulas/pairs/*.csv")]:
        reading = examine(path)
        assert reading.plain, path.name
        assert not [note for note in reading.table.notes if "skipped" in note]
        lines = path.read_text(encoding="utf-8").splitlines()[1:]
        np.testing.assert_array_equal(
            reading.table.columns[-1].values, [float(x.split(",")[-1]) for x in lines]
        )
