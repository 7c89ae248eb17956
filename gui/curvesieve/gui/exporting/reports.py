"""A report as one HTML file or as a PDF. Everything here may run on a worker."""

from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QEventLoop, QPointF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import QImage, QPageSize, QPainter, QTextBlock, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtSvg import QSvgRenderer

from curvesieve.core.analysis.results import Analysis
from curvesieve.core.export.pages import Equation, Plot, Report, escaped, paragraph
from curvesieve.core.export.report import make_report
from curvesieve.core.files import replacing, suffix_of
from curvesieve.core.progress import Progress
from curvesieve.core.project.view import View
from curvesieve.gui.exporting.paper import PAPER, PaperPlot, paper_font
from curvesieve.gui.exporting.pictures import Format, Picture, pdf_writer, written

if TYPE_CHECKING:
    from curvesieve.core.bayes.learning import BayesResult

REPORT_KINDS = {"PDF report": ".pdf", "HTML report": ".html"}

# A4 at 96 units to the inch.
_PAGE = QSizeF(794, 1123)
_BODY = QRectF(64, 60, 666, 990)
_PLOT = QSizeF(_BODY.width(), 282)
_EQUATION_SCALE = 0.85
_NO_OUTLINE = b'stroke="black" stroke-opacity="0" stroke-dasharray="0.001 100000" '
"""Given no outline, Qt draws a hairline around each letter in a PDF. A solid invisible one swells the file."""


def write_report(
    path: str | Path,
    analysis: Analysis,
    view: View,
    progress: Progress | None = None,
    bayes: "BayesResult | None" = None,
) -> None:
    """As PDF or HTML, by the suffix. `bayes` saves making that fit again."""
    progress, is_pdf = progress or Progress(), suffix_of(path, REPORT_KINDS.values()) == ".pdf"
    report = make_report(analysis, view, progress, bayes)
    content = written(lambda buffer: _print(report, buffer, progress)) if is_pdf else _html(report).encode()
    progress.check()
    with replacing(path) as file:
        file.write(content)


def _html(report: Report) -> str:
    def image(svg: bytes, style: str, text: str) -> str:
        return f'<img class="{style}" alt="{escaped(text)}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'

    body: list[str] = []
    for block in report.blocks:
        if isinstance(block, Plot):
            svg = Picture(block.figure, None, Format(210, 115)).svg()
            body += image(svg, "plot", block.caption), paragraph(block.caption, "muted")
        else:
            body.append(image(block.svg, "equation", "") if isinstance(block, Equation) else block)
    return report.page(body, for_browser=True)


def _print(report: Report, buffer: QBuffer, progress: Progress) -> None:
    """Qt lays out the text around blank images, and the pictures are painted in their places as vectors."""
    QEventLoop()  # The layout starts timers, for which a worker needs the dispatcher that this sets up.
    document, pictures = _laid_out(report)
    writer = pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4))
    writer.setTitle(report.title)
    pages, scale = document.pageCount(), writer.width() / _PAGE.width()
    with QPainter(writer) as painter:
        for page in range(pages):
            progress.check()
            if page:
                writer.newPage()
            part = QRectF(QPointF(0, page * _BODY.height()), _BODY.size())
            painter.resetTransform()
            painter.scale(scale, scale)
            _paint_footer(painter, report.title, f"Page {page + 1} of {pages}")
            painter.translate(_BODY.topLeft() - part.topLeft())
            document.drawContents(painter, part)
            for picture, box in pictures:
                if part.contains(box.center()):
                    _paint_picture(painter, picture, box)


def _laid_out(report: Report) -> tuple[QTextDocument, list[tuple[Plot | QSvgRenderer, QRectF]]]:
    body: list[str] = []
    pictures: list[tuple[Plot | QSvgRenderer, QSizeF]] = []
    for block in report.blocks:
        if isinstance(block, str):
            body.append(block)
            continue
        if isinstance(block, Plot):
            pictures.append((block, _PLOT))
        else:
            line = QSvgRenderer(block.svg.replace(b"<svg ", b"<svg " + _NO_OUTLINE, 1))
            size = line.viewBoxF().size()
            pictures.append((line, size * min(_EQUATION_SCALE, _BODY.width() / size.width())))
        gap, height = 14 if isinstance(block, Plot) else 4, pictures[-1][1].height()
        body.append(f'<p style="margin-top: {gap}px"><img src="blank" width="1" height="{height:.0f}"></p>')
        body.append(paragraph(block.caption, "muted") if isinstance(block, Plot) else "")
    document, blank, font = QTextDocument(), QImage(1, 1, QImage.Format.Format_RGB32), paper_font()
    blank.fill("white")
    font.setPixelSize(11)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(report.page(body, for_browser=False))
    document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("blank"), blank)
    document.setPageSize(_BODY.size())
    blocks = _blocks(document)
    for reached in blocks[::50]:  # Qt holds the GIL while it lays out, so that is done a little at a time.
        document.documentLayout().blockBoundingRect(reached)
    _keep_together(document, blocks)
    places = [_top(document, block) for block in blocks if _is_picture(block)]
    return document, [
        (p, QRectF(QPointF(0, top), size)) for (p, size), top in zip(pictures, places, strict=True)
    ]


def _blocks(document: QTextDocument) -> list[QTextBlock]:
    return [document.findBlockByNumber(number) for number in range(document.blockCount())]


def _is_picture(block: QTextBlock) -> bool:
    return not block.begin().atEnd() and block.begin().fragment().charFormat().isImageFormat()


def _top(document: QTextDocument, block: QTextBlock) -> float:
    """A paragraph that was pushed to the next page still starts on this one; its first line does not."""
    document.pageCount()  # It finishes the layout, which Qt otherwise leaves for later.
    top = document.documentLayout().blockBoundingRect(block).top()
    return top + (block.layout().lineAt(0).y() if block.layout().lineCount() else 0)


def _keep_together(document: QTextDocument, blocks: list[QTextBlock]) -> None:
    """No page ends with a heading, or between a picture and the text below it."""
    for block in blocks:
        level = block.blockFormat().headingLevel()
        if level > 1 or _is_picture(block):
            page, down = divmod(_top(document, block), _BODY.height())
            is_parted = _top(document, block.next()) // _BODY.height() > page
            if is_parted or down > _BODY.height() - {2: 160, 3: 70}.get(level, 0):
                style = block.blockFormat()
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)


def _paint_picture(painter: QPainter, picture: Plot | QSvgRenderer, box: QRectF) -> None:
    painter.save()
    if isinstance(picture, Plot):
        painter.translate(box.topLeft())
        painter.scale(11 / 12, 11 / 12)
        PaperPlot(picture.figure, box.size() * (12 / 11)).paint(painter, vector=True)
    else:
        picture.render(painter, box)
    painter.restore()


def _paint_footer(painter: QPainter, title: str, page: str) -> None:
    font, line = paper_font(), QRectF(_BODY.left(), _BODY.bottom() + 20, _BODY.width(), 16)
    font.setPixelSize(10)
    painter.setFont(font)
    painter.setPen(PAPER.colour("muted"))
    painter.drawText(line, Qt.AlignmentFlag.AlignLeft, " ".join(title.split())[:90])
    painter.drawText(line, Qt.AlignmentFlag.AlignRight, page)
