"""Progress of one stage of a longer job."""

from curvesieve.core.progress import Progress


class Stage(Progress):
    """Reports from 0 to 1 fill `start` to `stop` of the whole, under one text. Cancelling is shared."""

    def __init__(self, whole: Progress, start: float, stop: float, text: str) -> None:
        super().__init__()
        self._whole, self._from, self._to, self._text = whole, start, stop, text
        self._stop, self._reached = whole._stop, 0.0
        self.report(0.0)

    def report(self, fraction: float, text: str = "") -> None:
        self._reached = max(self._reached, fraction)
        self._whole.report(self._from + self._reached * (self._to - self._from), self._text)
