import threading

from curvesieve.gui.jobs import Job, stop_all_jobs
from curvesieve.gui.status import Status


def test_the_bar_returns_to_the_job_that_is_still_running(qtbot):
    qtbot.addWidget(status := Status())
    slow, quick, go_on = Job(status), Job(status), threading.Event()
    status.watch(slow, "Preparing", can_stop=False)
    status.watch(quick, "Reading")
    slow.start(lambda _: go_on.wait(60), lambda _: None)
    quick.start(lambda progress: progress.report(0.5, "Read"), lambda _: None)
    assert status.task.text() == "Reading"
    qtbot.waitUntil(lambda: not quick.busy)
    assert (status.task.text(), status.bar.maximum(), status.stop.isHidden()) == ("Preparing", 0, True)
    go_on.set()
    assert stop_all_jobs(10)
