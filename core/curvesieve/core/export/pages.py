"""The pieces that a report is made of, and the page that holds them. All text is escaped here."""

import html
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from string import Template

from curvesieve.core.analysis.fields import Cell, cell_text
from curvesieve.core.export.columns import Date
from curvesieve.core.export.plain_text import printable
from curvesieve.core.figures.figure import Figure
from curvesieve.core.figures.typesetting import typeset
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.numerics.axis import Axis
from curvesieve.core.tables.dates import format_date
from curvesieve.core.tables.table import Table
from curvesieve.resources import FOLDER

_LONGEST = 3000
_LINE_WIDTH = 760


@dataclass(frozen=True)
class Plot:
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Equation:
    """One typeset line, as SVG."""

    svg: bytes


Block = str | Plot | Equation
"""Text is HTML."""


@dataclass(frozen=True)
class Report:
    title: str
    blocks: tuple[Block, ...]

    def page(self, body: Iterable[str], for_browser: bool) -> str:
        """A whole HTML page around the blocks, once their pictures have become HTML too."""
        page, style = (
            (FOLDER / "templates" / name).read_text("utf-8") for name in ("report.html", "browser.css")
        )
        style = f"<style>\n{style}</style>" if for_browser else ""
        return Template(page).substitute(title=escaped(self.title), browser_style=style, body="\n".join(body))


def escaped(text: str, longest: int = _LONGEST) -> str:
    shown = text if len(text) <= longest else f"{text[:longest]}… ({len(text) - longest:,} more characters)"
    return html.escape(printable(shown))


def heading(text: str, level: int = 2) -> str:
    return f"<h{level}>{escaped(text, 200)}</h{level}>"


def paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escaped(text)}</p>' if text else ""


def banner(text: str, style: str) -> str:
    return f'<table width="100%"><tr><td class="{style}">{escaped(text)}</td></tr></table>'


def equation(name: str, formula: Formula, is_typeset: bool = True) -> Iterator[Block]:
    """Typeset with rounded numbers, then as text with every digit."""
    if is_typeset:
        yield from map(Equation, typeset(name, formula.tree, "black", _LINE_WIDTH))
    yield paragraph(f"{name} = {formula.text}", "text")


def place_text(columns: Table, name: str, value: float) -> str:
    """A value of a column, with its unit or as a date."""
    column = columns.column(name)
    return format_date(value) if column.kind == "datetime" else f"{value:.7g} {column.unit}".rstrip()


def range_text(columns: Table, axis: Axis) -> str:
    low, high = (place_text(columns, axis.name, end) for end in (axis.low, axis.high))
    return f"{axis.name} from {low} to {high}"


def table(
    cells: Sequence[Sequence[Cell]], digits: int = 6, has_header: bool = True, longest: int = 600
) -> str:
    """Numbers stand on the right, and so do their headers."""
    header, rows = (cells[0], cells[1:]) if has_header else ((), cells)
    is_number = [
        has_header and any(isinstance(c, int | float) for c in column) for column in zip(*cells, strict=True)
    ]

    def line(tag: str, row: Sequence[Cell]) -> str:
        texts = (format_date(cell) if isinstance(cell, Date) else cell_text(cell, digits) for cell in row)
        sides = [
            ' align="right"' + ' class="number"' * (tag == "td") if n else ' align="left"' for n in is_number
        ]
        parts = (
            f"<{tag}{side}>{escaped(text, longest)}</{tag}>" for side, text in zip(sides, texts, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    width = "" if any(is_number) and len(is_number) < 5 else ' width="100%"'
    top = f"<thead>{line('th', header)}</thead>" if header else ""
    return "\n".join([f"<table{width}>{top}", *(line("td", row) for row in rows), "</table>"])


def rest_of(total: int, shown: int, what: str, where: str) -> str:
    """A line that owns up to whatever was left out."""
    return paragraph(f"{shown:,} of {total:,} {what} are shown. {where}", "muted") if shown < total else ""
