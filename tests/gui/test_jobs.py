import threading

import pytest

from digitree.gui.jobs import JobThread

PATIENCE = 120_000


@pytest.fixture
def jobs():
    thread = JobThread("test")
    yield thread
    thread.shutdown()


def test_work_runs_elsewhere_and_reports_on_the_gui_thread(qtbot, jobs):
    seen = []

    def work(job):
        job.report("half")
        return threading.current_thread()

    def note(value):
        seen.append((value, threading.current_thread()))

    jobs.submit(work, note, on_progress=note)
    qtbot.waitUntil(lambda: not jobs.busy, timeout=PATIENCE)
    (progress, first), (worker, second) = seen
    assert progress == "half"
    assert first is second is threading.main_thread() is not worker


def test_an_error_reaches_its_handler(qtbot, jobs):
    errors = []
    jobs.submit(lambda job: 1 / 0, on_error=errors.append)
    qtbot.waitUntil(lambda: not jobs.busy, timeout=PATIENCE)
    assert [type(error) for error in errors] == [ZeroDivisionError]


def test_a_job_cancelled_after_it_finished_reports_nothing(qtbot, jobs):
    results, passed = [], threading.Event()
    job = jobs.submit(lambda job: 1, results.append)
    jobs.submit(lambda job: passed.set())
    assert passed.wait(120)
    job.cancel()
    qtbot.waitUntil(lambda: not jobs.busy, timeout=PATIENCE)
    assert results == []


def test_shutdown_cancels_all_but_essential_work(jobs):
    ran = []
    jobs.submit(lambda job: job.stop.wait(120))
    jobs.submit(lambda job: ran.append("read"))
    jobs.submit(lambda job: ran.append("write"), essential=True)
    jobs.shutdown()
    assert ran == ["write"]
