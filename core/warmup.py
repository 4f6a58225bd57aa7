"""Filling the cache of compiled search code in a child process. Imports no Numba.

Compiling takes seconds, holds the GIL and cannot be interrupted, so a window leaves it to a child.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from digitree.core.concurrency.process import Cancelled, ChildProcess
from digitree.core.concurrency.threads import core_count
from digitree.core.errors import ChildStoppedError
from digitree.core.kernel_cache import cache_folder
from digitree.core.progress import Progress


def is_compiled(search: str = "kdtree") -> bool:
    """Whether `compile_in_child` has already cached the current code of this searcher."""
    marker = _marker(search)
    return marker is not None and marker.exists()


def compile_in_child(search: str = "kdtree", cancelled: Callable[[], bool] = lambda: False) -> bool:
    """Block until the searcher is cached or `cancelled()` is true, and return `is_compiled`.

    After a failure the searcher still works: it compiles on first use.
    """
    if (marker := _marker(search)) and not marker.exists():

        def compile_part(part: Callable[[str, Progress], None]) -> None:
            with closing(ChildProcess()) as child:
                child.call(partial(part, search), cancelled=cancelled)

        parts = [_compile_all, *[_compile_traversal] * (search == "kdtree" and core_count() > 1)]
        with suppress(Cancelled, ChildStoppedError, OSError), ThreadPoolExecutor() as pool:
            list(pool.map(compile_part, parts))
            marker.touch()
    return is_compiled(search)


def _marker(search: str) -> Path | None:
    folder = cache_folder()
    return folder and folder / f"{search}.compiled"


def _compile_all(search: str, _progress: Progress) -> None:
    from digitree.core.search import SEARCHER_CLASSES

    # Kernels are not specialised by dtype, k or p, so one wide table compiles all there is.
    searcher = SEARCHER_CLASSES[search]([[0.0] * 9, [1.0] * 9])
    if search != "kdtree" or core_count() == 1:
        searcher.query([[0.0] * 9], k=1)


def _compile_traversal(_search: str, _progress: Progress) -> None:
    """It takes longest, so another core starts on it at once."""
    from digitree.core.search.traversal import compile_search

    compile_search()
