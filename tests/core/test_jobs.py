import threading
import time

import pytest
from event_loop import PATIENCE, EventLoop

from digitree.core.workspace.jobs import Scheduler


@pytest.fixture
def loop():
    return EventLoop()


@pytest.fixture
def scheduler(loop):
    made = Scheduler(loop.post)
    yield made
    made.shutdown()


def test_work_runs_elsewhere_and_reports_on_the_owners_thread(loop, scheduler):
    seen = []

    def work(job):
        job.report("half")
        return threading.current_thread()

    def note(value):
        seen.append((value, threading.current_thread()))

    scheduler.queue("test").submit(work, note, on_progress=note)
    loop.run_until(lambda: not scheduler.busy)
    (progress, first), (worker, second) = seen
    assert progress == "half"
    assert first is second is threading.main_thread() is not worker


def test_an_error_reaches_its_handler(loop, scheduler):
    errors = []
    scheduler.queue("test").submit(lambda job: 1 / 0, on_error=errors.append)
    loop.run_until(lambda: not scheduler.busy)
    assert [type(error) for error in errors] == [ZeroDivisionError]


def test_a_job_cancelled_after_it_finished_reports_nothing(loop, scheduler):
    results, passed, jobs = [], threading.Event(), scheduler.queue("test")
    job = jobs.submit(lambda job: job.report(0), results.append, on_progress=results.append)
    jobs.submit(lambda job: passed.set())
    assert passed.wait(PATIENCE)
    job.cancel()
    loop.run_until(lambda: not scheduler.busy)
    assert results == []


def test_shutdown_cancels_all_but_essential_work(scheduler):
    ran, jobs = [], scheduler.queue("test")

    def until_shutdown(_):
        while not scheduler.closed:
            time.sleep(0.001)

    jobs.submit(until_shutdown)
    jobs.submit(lambda job: ran.append("read"))
    jobs.submit(lambda job: ran.append("write"), essential=True)
    scheduler.shutdown()
    assert ran == ["write"]
