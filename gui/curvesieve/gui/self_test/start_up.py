"""`curvesieve --time-start-up`: an ordinary start that opens the example, says how far it is, and quits."""

from PySide6.QtCore import QTimer

from curvesieve.gui.window import MainWindow


def announce_start_up(window: MainWindow) -> None:
    """Print `window` once that is painted, and `numbers` once the example's table and curves are."""
    timer = QTimer(window, interval=10)

    def announce(stage: str) -> None:
        window.repaint()
        print(stage, flush=True)

    def look() -> None:
        if not window.windowHandle().isExposed() or window.job.busy:
            return
        if window.bench is None:
            announce("window")
            window.open_example("gasification")
        elif window.bench.document.is_current and window.bench.plots.is_drawn:
            announce("numbers")
            timer.stop()
            window.close()

    timer.timeout.connect(look)
    timer.start()
