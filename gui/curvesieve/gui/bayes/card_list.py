"""A list of cards of any length, shown a page at a time."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from curvesieve.gui.controls import button, clear, column, label, panel, row

Item = TypeVar("Item")
PAGE = 10


class CardList(QWidget, Generic[Item]):
    """Each card takes milliseconds to lay out, so hundreds at once would freeze the window."""

    def __init__(self, card: Callable[[Item], QWidget]) -> None:
        super().__init__()
        self._card, self._cards, self._first = card, column(), 0
        self._items: list[Item] = []
        self.place = label(tone="muted")
        self._back, self._on = button("Back", lambda: self._turn(-1)), button("Next", lambda: self._turn(1))
        self._pager = panel(row(self._back, None, self.place, None, self._on))
        self.setLayout(column(self._cards, self._pager))
        self.hide()

    def offer(self, items: Sequence[Item]) -> None:
        """The page stays, unless one item was added at the end."""
        if (items := list(items)) != self._items:
            self._first = len(items) - 1 if items[:-1] == self._items else self._first
            self._items = items
            self._turn(0)

    def _turn(self, pages: int) -> None:
        count = len(self._items)
        first = self._first = max(min(self._first + pages * PAGE, count - 1), 0) // PAGE * PAGE
        clear(self._cards)
        for item in self._items[first : first + PAGE]:
            self._cards.addWidget(self._card(item))
        self.place.setText(f"{first + 1:,}–{min(first + PAGE, count):,} of {count:,}")
        self._back.setEnabled(first > 0)
        self._on.setEnabled(first + PAGE < count)
        self._pager.setVisible(count > PAGE)
        self.setVisible(count > 0)
