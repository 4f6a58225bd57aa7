"""Work that runs off the GUI thread and reports back on it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from threading import Event
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

T = TypeVar("T")
Callback = Callable[[Any], object]


class Cancelled(Exception):
    """Ends a job that nobody is waiting for."""


@dataclass(eq=False)
class Job:
    """One piece of work. Once it is cancelled, none of its callbacks is called."""

    _thread: "JobThread"
    _on_progress: Callback | None
    essential: bool
    stop: Event = field(default_factory=Event)

    def cancel(self) -> None:
        self.stop.set()

    def check(self) -> None:
        """Called by the work, wherever it can stop."""
        if self.stop.is_set():
            raise Cancelled

    def report(self, progress: object) -> None:
        """Called by the work to pass a value to `on_progress`. Also a place to stop."""
        self.check()
        if self._on_progress:
            self._thread.posted.emit((self, self._on_progress, progress, False))


def _raise(error: Exception) -> None:
    raise error


class JobThread(QObject):
    """Runs jobs one after another on one thread. All callbacks run on the GUI thread."""

    posted = Signal(object)

    def __init__(self, name: str, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, f"job-{name}")
        self._jobs: set[Job] = set()
        self._closed = False
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether any job has yet to report its end."""
        return bool(self._jobs)

    def submit(
        self,
        work: Callable[[Job], T],
        on_done: Callable[[T], object] = lambda _: None,
        on_error: Callable[[Exception], object] = _raise,
        on_progress: Callback | None = None,
        essential: bool = False,
    ) -> Job:
        """Queue `work`. An essential job, such as a write, outlasts `cancel` and `shutdown`.

        An error that has no handler reaches the exception hook, which shows and logs it.
        """
        job = Job(self, on_progress, essential)

        def run() -> None:
            try:
                job.check()
                self.posted.emit((job, on_done, work(job), True))
            except Exception as error:
                self.posted.emit((job, on_error, error, True))

        if not self._closed:
            self._jobs.add(job)
            self._executor.submit(run)
        return job

    def cancel(self) -> None:
        for job in self._jobs:
            if not job.essential:
                job.cancel()

    def shutdown(self) -> None:
        """Cancel, and wait for the thread to end. Nothing is run or reported afterwards."""
        self._closed = True
        self.cancel()
        self._executor.shutdown()
        self._jobs.clear()

    @Slot(object)
    def _deliver(self, message: tuple[Job, Callback, object, bool]) -> None:
        job, callback, value, is_last = message
        if is_last:
            self._jobs.discard(job)
        if not (self._closed or job.stop.is_set()):
            callback(value)
