"""Filling the cache of compiled search code in a child process. Imports no Numba.

Compiling takes seconds, holds the GIL and cannot be interrupted, so a window leaves it to a child.
"""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from digitree.core.kernel_cache import cache_folder, source_stamp

_POLL_SECONDS = 0.02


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
        with subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, search],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as child:
            try:
                while child.poll() is None and not cancelled():
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(_POLL_SECONDS)
            finally:
                child.kill()
    return is_compiled(search)


def _marker(search: str) -> Path | None:
    folder = cache_folder()
    return folder and folder / f"{search}-{sys.implementation.cache_tag}.compiled"


def _compile(search: str) -> None:
    from digitree.core.search import SEARCHER_CLASSES

    # Kernels are not specialised by dtype, k or p, so one query compiles all there is.
    SEARCHER_CLASSES[search]([[0.0], [1.0]]).query([[0.0]], k=1)
    if marker := _marker(search):
        marker.write_bytes(source_stamp().encode())


if __name__ == "__main__":
    _compile(sys.argv[1])
