"""Sharing a batch among the cores."""

import os
from _thread import start_new_thread
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from queue import Empty, SimpleQueue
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
    """Call `work` on slices that cover range(count)."""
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
        _hand_over(take_parts)
    take_parts()
    for error in [outcomes.get() for _ in range(threads)]:
        if error:
            raise error


# A new thread often starts on its parent's core, and a small batch is over before it is moved.
# So helpers wait a while for more work before they end.
_IDLE_SECONDS = 2.0
_Inbox = SimpleQueue[Callable[[], None]]
_idle: deque[_Inbox] = deque()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def _hand_over(task: Callable[[], None]) -> None:
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = _Inbox()
        start_new_thread(_serve, (inbox,))  # Thread.start would wait for it
    inbox.put(task)


def _serve(inbox: _Inbox) -> None:
    while True:
        try:
            inbox.get(timeout=_IDLE_SECONDS)()
        except Empty:
            with suppress(ValueError):  # a caller has just claimed this helper
                _idle.remove(inbox)
                return
        else:
            _idle.append(inbox)
