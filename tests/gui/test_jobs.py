import threading

from PySide6.QtCore import QObject
from shiboken6 import delete

from curvesieve.gui.jobs import Job, stop_all_jobs


def test_only_the_latest_answer_arrives(qtbot):
    job, answers = Job(), []
    for number in range(20):
        job.start(lambda _, number=number: number, answers.append)
    qtbot.waitUntil(lambda: not job.busy)
    assert answers == [19]


def test_work_whose_owner_is_deleted_stops_and_its_answers_are_dropped(qtbot):
    answers = []
    for _ in range(200):
        owner, begun, ended = QObject(), threading.Event(), threading.Event()

        def work(progress, begun=begun, ended=ended):
            for _ in range(50):
                progress.partial(None)
                begun.set()
            while not progress.cancelled:
                ended.wait(0.001)
            ended.set()

        Job(owner).start(work, answers.append)
        begun.wait(10)
        delete(owner)
        qtbot.wait(1)
    assert stop_all_jobs(10)
    qtbot.waitUntil(ended.is_set)
    assert not answers
