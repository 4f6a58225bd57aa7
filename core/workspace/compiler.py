"""Compiling the searchers once, whichever job needs them first."""

from collections.abc import Callable, Iterable
from threading import Lock

from digitree.core import warmup
from digitree.core.workspace.jobs import Scheduler


class Compiler:
    """Used from job threads. Later jobs need the code too, so only a shutdown cancels it."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._lock = Lock()
        self._tried: set[str] = set()

    def compile(self, searchers: Iterable[str], on_start: Callable[[], object]) -> bool:
        """False if some code could not be cached, and so will compile again on first use."""
        cached = True
        for name in searchers:
            if name in self._tried or warmup.is_compiled(name):
                continue
            on_start()
            with self._lock:
                if name not in self._tried and not self._scheduler.closed:
                    cached &= warmup.compile_in_child(name, lambda: self._scheduler.closed)
                    self._tried.add(name)
        return cached
