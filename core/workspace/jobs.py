"""Work that runs on other threads, and reports back on the thread that owns the workspace."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from digitree.core.concurrency.process import Cancelled

T = TypeVar("T")
Callback = Callable[[Any], object]
Post = Callable[[Callable[[], object]], object]
"""From any thread, has a function called later on the owner's thread."""


def _ignore(_: object) -> None:
    pass


def _raise(error: Exception) -> None:
    raise error


@dataclass(eq=False)
class Job:
    """One piece of work. Once it is cancelled, none of its callbacks is called."""

    _post: Post
    _on_progress: Callback
    essential: bool
    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        """Called by the work, wherever it can stop."""
        if self.cancelled:
            raise Cancelled

    def report(self, progress: object) -> None:
        """Called by the work to pass a value to `on_progress`. Also a place to stop."""
        self.check()
        self._post(lambda: self.cancelled or self._on_progress(progress))


class JobQueue:
    """Runs jobs one after another on one thread."""

    def __init__(self, name: str, scheduler: "Scheduler") -> None:
        self._scheduler = scheduler
        self._executor = ThreadPoolExecutor(1, f"job-{name}")
        self._jobs: set[Job] = set()

    @property
    def busy(self) -> bool:
        """Whether any job has yet to report its end."""
        return bool(self._jobs)

    def submit(
        self,
        work: Callable[[Job], T],
        on_done: Callable[[T], object] = _ignore,
        on_error: Callable[[Exception], object] = _raise,
        on_progress: Callback = _ignore,
        essential: bool = False,
    ) -> Job:
        """Queue `work`. An essential job, such as a write, is run even after a shutdown.

        An error that has no handler is raised on the owner's thread.
        """
        post = self._scheduler.post
        job = Job(post, on_progress, essential)

        def run() -> None:
            try:
                job.check()
                post(partial(self._finish, job, on_done, work(job)))
            except Exception as error:
                post(partial(self._finish, job, on_error, error))

        if not self._scheduler.closed:
            self._jobs.add(job)
            self._executor.submit(run)
        return job

    def cancel(self) -> None:
        for job in self._jobs:
            if not job.essential:
                job.cancel()

    def join(self) -> None:
        self._executor.shutdown()
        self._jobs.clear()

    def _finish(self, job: Job, callback: Callback, value: object) -> None:
        self._jobs.discard(job)
        if not job.cancelled:
            callback(value)


class Scheduler:
    """All the job queues of one window."""

    def __init__(self, post: Post) -> None:
        self.closed = False
        self._post = post
        self._queues: list[JobQueue] = []

    @property
    def busy(self) -> bool:
        return any(queue.busy for queue in self._queues)

    def queue(self, name: str) -> JobQueue:
        self._queues.append(JobQueue(name, self))
        return self._queues[-1]

    def post(self, call: Callable[[], object]) -> None:
        self._post(lambda: self.closed or call())

    def shutdown(self) -> None:
        """Cancel, and wait for the threads to end. Nothing is reported afterwards."""
        for queue in self._queues:
            queue.cancel()
        self.closed = True
        for queue in self._queues:
            queue.join()
