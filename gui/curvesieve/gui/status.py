"""The status bar: passing remarks, and progress with a way to stop."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from curvesieve.gui.controls import button, configured, label, panel, row
from curvesieve.gui.jobs import Job


class Status(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self._busy: dict[Job, bool] = {}
        self.task, self.bar = (
            label(tone="muted"),
            configured(QProgressBar(textVisible=False), maximumWidth=160, maximumHeight=14),
        )
        self.stop = button("Stop", self._stop, "Stop, keeping what has been found", "stop")
        self.stop.setMaximumHeight(22)
        self._progress = panel(row(self.task, self.bar, self.stop))
        self.addPermanentWidget(self._progress)
        self._progress.hide()
        self.setMinimumHeight(26)
        # Work that ends within a moment is not worth a flashing bar.
        self._delay = QTimer(self, singleShot=True, interval=250)
        self._delay.timeout.connect(lambda: self._progress.setVisible(bool(self._busy)))

    def say(self, text: str) -> None:
        self.showMessage(text, 10_000)

    def watch(self, job: Job, text: str, can_stop: bool = True) -> None:
        """Show this job's progress whenever it runs."""
        job.busy_changed.connect(partial(self._changed, job, text, can_stop))
        job.progressed.connect(self._advance)
        self._changed(job, text, can_stop, job.busy)

    def _changed(self, job: Job, text: str, can_stop: bool, busy: bool) -> None:
        self._busy.pop(job, None)
        if busy:
            if not self._busy or can_stop:
                self.task.setText(text)
                self.bar.setRange(0, 0)
            self._busy[job] = can_stop
            self._delay.start()
        elif not self._busy:
            self._progress.hide()
        self.stop.setVisible(any(self._busy.values()))

    def _advance(self, fraction: float, text: str) -> None:
        self.bar.setRange(0, 1000)
        self.bar.setValue(round(1000 * fraction))
        self.task.setText(text or self.task.text())
        self._progress.setVisible(bool(self._busy))

    def _stop(self) -> None:
        for job, can_stop in list(self._busy.items()):
            if can_stop:
                job.stop()
