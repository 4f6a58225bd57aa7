"""Sharing a batch among the cores."""

import os
from _thread import start_new_thread
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from threading import Lock

from threadpoolctl import ThreadpoolController


class _SerialBlas:
    """Holds BLAS to one thread. The limit is global, so the last user to leave lifts it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._users = 0
        self._libraries = cache(ThreadpoolController)

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = self._libraries().limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


# BLAS threads wait by spinning, so small jobs take twenty times as long when the cores are busy.
serial_blas = _SerialBlas()


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def for_each_part(count: int, part_size: int, work: Callable[[slice], object]) -> None:
    """Call `work` on slices that cover range(count), with no pool left behind."""
    starts = iter(range(0, count, part_size))
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

    def take_parts() -> None:
        try:
            for start in starts:
                work(slice(start, start + part_size))
        except BaseException as error:
            deque(starts, maxlen=0)  # after an error or Ctrl+C, leave the others nothing to do
            outcomes.put(error)
        else:
            outcomes.put(None)

    threads = min(core_count(), -(-count // part_size))
    for _ in range(threads - 1):
        start_new_thread(take_parts, ())  # Thread.start would wait for longer than a small batch
    take_parts()
    for error in [outcomes.get() for _ in range(threads)]:
        if error:
            raise error
