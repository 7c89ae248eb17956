"""The sheets of xlsx, xls and ods workbooks become rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from typing import BinaryIO, cast

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from curvesieve.core.errors import InputError
from curvesieve.core.progress import Cancelled, Progress
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.rows import Cell, Percentage, Row, make_row
from curvesieve.core.tables.workbook_formats import Formats, with_merged_cells
from curvesieve.core.tables.workbook_records import percentages_in
from curvesieve.core.tables.workbook_xml import WorkbookXml, check_extent


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (InputError, Cancelled, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError:
        raise InputError("The workbook is protected by a password. Save a copy without one.") from None
    except BaseException as error:  # A panic in the Rust library is no Exception.
        raise InputError(f"It is damaged, or is not an xlsx, xls or ods workbook ({error}).") from None


class Workbook:
    """An open workbook, with the names of its sheets, the visible ones first."""

    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._file, self._progress = file, progress
        with _refusing_damage():
            self._xml = WorkbookXml(file, progress) if file.read(2) == b"PK" else None
            file.seek(0)
            self._book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheets = tuple(
            s.name for s in sorted(sheets, key=lambda s: s.visible != SheetVisibleEnum.Visible)
        )

    def named(self, wanted: str) -> str:
        """The sheet with this name, overlooking case and outer blanks, or else with this number."""
        spellings = [self.sheets, [name.strip().casefold() for name in self.sheets]]
        spellings.append([str(number) for number in range(1, len(self.sheets) + 1)])
        for names, key in zip(spellings, (wanted, wanted.strip().casefold(), wanted), strict=True):
            if key in names:
                return self.sheets[names.index(key)]
        raise InputError(f"There is no sheet '{wanted}'. The sheets are: {', '.join(self.sheets[:30])}.")

    def rows(self, name: str) -> list[Row]:
        """The rows of a sheet that are not empty, with the first column at index 0."""
        with _refusing_damage():
            position = self._book.sheet_names.index(name)
            formats = self._xml.scan(name, position) if self._xml else Formats()
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._xml)
            if sheet.end is None:
                return []
            height, width = sheet.end[0] + 1, sheet.end[1] + 1
            check_extent(name, height, width)
            if not self._xml:
                self._file.seek(0)
                formats = Formats(percentages_in(self._file.read(), position))
                for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                    formats.merges.setdefault(top + 1, {})[left + 1] = bottom + 1
            rows = []
            cell_rows = cast(Iterator[list[object]], sheet.iter_rows(preserve_errors=True))
            for number, values in enumerate(cell_rows, 1):
                if number % (1 + 10_000 // width) == 0:
                    self._progress.report(0.2 + 0.5 * number / height, f"Reading sheet {name}")
                if values[0] != "" or values.count("") < len(values):
                    cells = [value if type(value) is float else _cell(value) for value in values]
                    cells[:0] = [""] * (width - len(cells))
                    for column in formats.percentages.get(number, ()):
                        if column <= width and isinstance(share := cells[column - 1], float):
                            cells[column - 1] = Percentage(f"{100 * share:.15g}")
                    rows.append(make_row(number, cells))
        return [row for row in with_merged_cells(rows, formats) if row.kinds]


def _cell(value: object) -> Cell:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, int):
        return str(value).upper() if isinstance(value, bool) else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return format_date(days) if 0 <= (days := value / timedelta(1)) < 366 else days
    return value.value if isinstance(value, CellError) else str(value)
