"""Keeping small matrix products on the thread that asked for them.

BLAS would share each among its own threads, which wait for one another by spinning. With another
program at work, that makes reading one digit ten times slower.
"""

import threading
from contextlib import ExitStack
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


class _OneThread:
    """The limit is process-wide, so the first caller in sets it and the last one out lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_libraries().limit(limits=1))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.close()


@cache
def _libraries() -> Any:
    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _OneThread()
