"""Light and dark colours, and icons drawn in them."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from curvesieve.core.figures.figure import Ink
from curvesieve.resources import FOLDER

THEMES = ("System", "Light", "Dark")
TONES = {
    "muted": QPalette.ColorRole.PlaceholderText,
    "good": QPalette.ColorRole.LinkVisited,
    "warning": QPalette.ColorRole.Midlight,
    "fault": QPalette.ColorRole.BrightText,
}
"""Spare roles of a label's palette. A style sheet for the application would double the time to build a page."""


@dataclass(frozen=True)
class Theme:
    window: str
    paper: str
    text: str
    muted: str
    line: str
    accent: str
    good: str
    warning: str
    fault: str
    series: tuple[str, ...]
    """From the colour-blind-safe sets of Okabe and Ito and of Paul Tol."""

    def colour(self, ink: Ink | str, strength: float = 1.0) -> QColor:
        """A role or a series colour, counted from 1, thinned with the paper's colour."""
        full = self.series[(ink - 1) % len(self.series)] if isinstance(ink, int) else getattr(self, ink)
        return QColor(_mixed(full, self.paper, strength))


@lru_cache(512)
def _mixed(ink: str, paper: str, strength: float) -> str:
    parts = zip(bytes.fromhex(ink[1:]), bytes.fromhex(paper[1:]), strict=True)
    return "#" + bytes(round(a * strength + b * (1 - strength)) for a, b in parts).hex()


# fmt: off
LIGHT = Theme("#f3f4f6", "#ffffff", "#1c2127", "#687280", "#d3d7de", "#0b69a8", "#0a7350", "#9a6200", "#bb2d1e",
              ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9", "#332288", "#999933", "#882255"))
DARK = Theme("#25282d", "#191b1f", "#e4e7eb", "#99a2ae", "#3f444c", "#58aef0", "#52cfa0", "#f0b849", "#ff8373",
             ("#4aa8e8", "#f0b030", "#e395c0", "#2cc79a", "#f5803a", "#a5dcfa", "#9d90f5", "#c9c94f", "#e0679c"))
# fmt: on


class _Themes(QObject):
    changed = Signal()
    current = LIGHT


themes = _Themes()


def apply_theme(choice: str) -> None:
    """Colour the whole application; `choice` is one of `THEMES`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = themes.current = DARK if choice == "Dark" or (choice == "System" and system_is_dark) else LIGHT
    palette, role = QPalette(QColor(theme.window)), QPalette.ColorRole
    inks = {
        "paper": (role.Base, role.ToolTipBase),
        "text": (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
        "muted": (role.PlaceholderText,),
        "accent": (role.Link, role.Accent),
    }
    for ink, roles in inks.items():
        for each in roles:
            palette.setColor(each, theme.colour(ink))
    palette.setColor(role.AlternateBase, theme.colour("text", 0.035))
    palette.setColor(role.Highlight, theme.colour("accent", 0.25))
    for each in inks["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.colour("muted", 0.7))
    app.setPalette(palette)
    labels, boxes = QPalette(palette), QPalette(palette)
    for tone, each in TONES.items():
        labels.setColor(each, theme.colour(tone))
    # Fusion draws a check box's edge in a darker window colour, which on a dark theme cannot be seen.
    boxes.setColor(role.Window, theme.colour("muted") if theme is DARK else theme.colour("line"))
    checkable = dict.fromkeys(("QCheckBox", "QListWidget", "CandidateTable"), boxes)
    for kind, own in {"QLabel": labels, **checkable}.items():
        app.setPalette(own, kind)  # type: ignore[arg-type]
    themes.changed.emit()


@cache
def _outlines() -> dict[str, str]:
    return tomllib.loads((FOLDER / "icons" / "outlines.toml").read_text(encoding="utf-8"))


class _Outline(QIconEngine):
    """Paints at the moment of use, so an icon follows the theme and is sharp at any scale."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path = path

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        colour = themes.current.colour("text", 0.35 if mode == QIcon.Mode.Disabled else 0.85).name()
        stroke = f'stroke="{colour}" stroke-width="1.7" stroke-linecap="round" stroke-linejoin="round"'
        svg = f'<svg viewBox="0 0 24 24"><path d="{self._path}" fill="none" {stroke}/></svg>'
        QSvgRenderer(svg.encode()).render(painter, rect)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        if not size.isEmpty():
            with QPainter(pixmap) as painter:
                self.paint(painter, pixmap.rect(), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Outline(self._path)


def icon(name: str) -> QIcon:
    return QIcon(_Outline(_outlines()[name]))
