"""Sharing a batch among the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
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
    """Call `work` on slices that cover range(count), on this thread and on helpers."""
    starts = iter(range(0, count, part_size))

    def take_parts() -> None:
        try:
            for start in starts:
                work(slice(start, start + part_size))
        finally:
            deque(starts, maxlen=0)  # after an error or Ctrl+C, leave the others nothing to do

    helpers: list[Future[None]] = []
    with suppress(RuntimeError):  # an interpreter that is exiting starts no more
        for _ in range(min(core_count(), -(-count // part_size)) - 1):
            helpers.append(_pool().submit(take_parts))
    try:
        take_parts()
    finally:
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    if error := next(filter(None, errors), None):
        raise error


@cache
def _pool() -> ThreadPoolExecutor:
    """Kept, because a small batch is over before a new thread has moved to a free core."""
    return ThreadPoolExecutor(core_count(), "digitree-batch")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)
