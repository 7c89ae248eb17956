"""Workbooks, and web pages that pose as such."""

import datetime
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from curvesieve.core.errors import InputError
from curvesieve.core.tables import limits
from curvesieve.core.tables.options import ReadOptions
from curvesieve.core.tables.reading import examine, read_pasted, read_table


@pytest.fixture
def path(tmp_path):
    """A workbook with the wrong extension, a sheet of notes first, and a table that starts at C3."""
    with xlsxwriter.Workbook(tmp_path / "book.csv", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Operator", "Ann", 3])
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Run A")
        sheet.write_row(2, 2, ["day", "x", "typed", "H2 (%)"])
        sheet.write_row(3, 2, [datetime.date(2024, 4, 3), 1.234, "9,75"])
        sheet.write_row(4, 2, [datetime.datetime(2024, 4, 4, 12, 30), 750, 2.5])
        sheet.write_column(3, 5, [0.0975, 0.1098], book.add_format({"num_format": "0.0%"}))
        sheet.write_formula(5, 3, "=1/0", None, "#DIV/0!")
        sheet.write(5, 4, 3)
    return tmp_path / "book.csv"


def test_the_first_sheet_with_a_table_is_read_as_excel_shows_it(path, contents):
    reading = examine(path)
    assert (reading.found.sheet, reading.found.header_row, reading.plain) == ("Run A", 3, False)
    assert contents(reading.table) == {
        "day": ["2024-04-03", "2024-04-04T12:30:00", None],
        "x": [1.234, 750, None],
        "typed": [9.75, 2.5, 3],
        "H2 (%)": [9.75, 10.98, None],
    }
    assert "Column 'x': '#DIV/0!' is read as missing in row 6." in reading.table.notes


def test_sheets_are_chosen_by_name_or_number(path):
    assert (
        read_table(path, ReadOptions(sheet="run a")).rows
        == read_table(path, ReadOptions(sheet="3")).rows
        == 3
    )
    with pytest.raises(InputError, match="The sheets are: Notes, Empty, Run A"):
        read_table(path, ReadOptions(sheet="B"))
    assert examine(path, ReadOptions(sheet="Empty")).sheets == ("Notes", "Empty", "Run A")


def test_a_workbook_that_unpacks_too_large_is_refused(path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="once unpacked"):
        read_table(path)


def test_a_value_in_the_far_corner_is_refused_but_a_format_there_is_harmless(tmp_path):
    for name, value in (("value.xlsx", 1), ("format.xlsx", None)):
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.write_column(0, 0, ["x", 1, 2])
            sheet.write("XFD1048576", value, book.add_format({"bold": True}))
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        read_table(tmp_path / "value.xlsx")
    assert read_table(tmp_path / "format.xlsx").rows == 2


def write_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_ods_repeats_are_expanded_within_the_limits(tmp_path, contents):
    row = (
        '<table:table-row table:number-rows-repeated="{}">'
        '<table:table-cell table:number-columns-repeated="{}" '
        'office:value-type="percentage" office:value="0.0975"/></table:table-row>'
    )
    table = read_table(write_ods(tmp_path / "a.ods", row.format(3, 2)))
    assert contents(table) == {"column 1 (%)": [9.75] * 3, "column 2 (%)": [9.75] * 3}
    with pytest.raises(InputError, match="limits"):
        read_table(write_ods(tmp_path / "b.ods", row.format(1_000_000, 1000)))


MERGED = {
    "metal": ["Ni", "Ni", "Ni", "Fe", "Fe"],
    "t": [750, 750, 800, 850, 850],
    "H2 (%)": [9.75, 10.98, 16.05, 12.5, 50],
}


def write_merged(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes")
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["metal", "t", "H2"])
        for cells, value in {"A2:A4": "Ni", "A5:A6": "Fe", "B2:B3": 750, "B5:B6": 850}.items():
            sheet.merge_range(cells, value)
        sheet.write("B4", 800)
        shares = [0.0975, 0.1098, 0.1605, 0.125, 0.5]
        sheet.write_column(1, 2, shares, book.add_format({"num_format": "0.000%"}))
    return path


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path, contents):
    assert contents(read_table(write_merged(tmp_path / "merged.xlsx"))) == MERGED


@pytest.mark.parametrize("name", ["merged.xls", "merged.ods"])
def test_other_formats_show_percentages_and_merged_cells_alike(name, contents):
    """These are the workbook of `write_merged`, as LibreOffice saves it."""
    assert contents(read_table(Path(__file__).with_name(name))) == MERGED


def test_a_web_page_is_read_whatever_its_name(tmp_path, contents):
    (tmp_path / "export.xls").write_text(
        """<html><style>td { width: 10px }</style><h1>Run 7</h1><TABLE border=1>
        <tr><td colspan=3>Gasifier</td></tr><tr><th>metal<th>t<th>H<sub>2</sub><br>(%)
        <tr><td rowspan="3">Ni</td><td rowspan=2>750</td><td>&nbsp;9,75</td></tr><tr><td><b>10,98</b></td></tr>
        <tr><td>8×10<sup>2</sup></td><td>16,05</td></tr>
        <tr><td rowspan=2>Fe<td rowspan=2>850<td>12,5<tr><td>
        50</TABLE>""",
        encoding="utf-8",
    )
    assert contents(read_table(tmp_path / "export.xls")) == MERGED


def test_lines_that_excel_left_in_one_column_are_cut(tmp_path, contents):
    with xlsxwriter.Workbook(tmp_path / "packed.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["t,y", "750,9", "800,10", "850,11"])
    expected = {"t": [750, 800, 850], "y": [9, 10, 11]}
    assert contents(read_table(tmp_path / "packed.xlsx")) == expected
    assert contents(read_pasted('"t,y"\r\n"750,9"\r\n"800,10"\r\n"850,11"')) == expected
    assert contents(read_pasted('"t, °C"\n"750,5"\n"800,25"')) == {"t (°C)": [750.5, 800.25]}


def test_a_stray_cell_is_found_far_down_a_long_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, range(20_000))
        sheet.write("ZZ900000", 1)
    with pytest.raises(InputError, match="row 900,000 and column 702"):
        read_table(tmp_path / "stray.xlsx")


def test_damaged_markup_gives_a_table_or_a_refusal():
    reading = examine("<table><tr><td>1<td>2<tr><td>3<td>4<![ <tr><td>5")
    assert reading.table or "damaged markup" in reading.problem
