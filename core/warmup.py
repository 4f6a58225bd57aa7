"""Filling the cache of compiled search code in a child process. Imports no Numba.

Compiling takes seconds, holds the GIL and cannot be interrupted, so a window leaves it to a child.
"""

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from digitree.core.concurrency.process import Cancelled, ChildProcess
from digitree.core.errors import ChildStoppedError
from digitree.core.kernel_cache import cache_folder, source_stamp
from digitree.core.progress import Progress


def is_compiled(search: str = "kdtree") -> bool:
    """Whether `compile_in_child` has already cached the current code of this searcher."""
    marker = _marker(search)
    with suppress(OSError):
        return marker is not None and marker.read_bytes() == source_stamp().encode()
    return False


def compile_in_child(search: str = "kdtree", cancelled: Callable[[], bool] = lambda: False) -> bool:
    """Block until the searcher is cached or `cancelled()` is true, and return `is_compiled`.

    After a failure the searcher still works: it compiles on first use.
    """
    if cache_folder() is not None and not is_compiled(search):
        with suppress(Cancelled, ChildStoppedError, OSError), closing(ChildProcess()) as child:
            child.call(partial(_compile, search), cancelled=cancelled)
    return is_compiled(search)


def _marker(search: str) -> Path | None:
    folder = cache_folder()
    return folder and folder / f"{search}-{sys.implementation.cache_tag}.compiled"


def _compile(search: str, _progress: Progress) -> None:
    from digitree.core.search import SEARCHER_CLASSES

    # Kernels are not specialised by dtype, k or p, so one query compiles all there is.
    SEARCHER_CLASSES[search]([[0.0], [1.0]]).query([[0.0]], k=1)
    if marker := _marker(search):
        marker.write_bytes(source_stamp().encode())
