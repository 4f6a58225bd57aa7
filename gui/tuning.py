"""Process-wide settings that keep the window smooth and small. Only `app` applies them."""

import ctypes
import gc
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def shorten_pauses() -> None:
    """Keep the interpreter from holding up the GUI thread."""
    # A repaint calls into Python dozens of times, each a wait this long if a worker is busy.
    sys.setswitchinterval(0.0005)
    modules = 0

    def spare_imports(phase: str, collection: dict[str, int]) -> None:
        # Walking Numba's and SciPy's objects, which never die, would take a collection 100 ms.
        nonlocal modules
        if phase == "stop" and collection["generation"] > 0 and len(sys.modules) > modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(spare_imports)


def keep_blas_serial() -> None:
    """Several workers use BLAS at once, and on Windows OpenBLAS's own threads can then crash."""
    import numpy  # noqa: F401 (only a loaded library can be limited)
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")


def return_freed_memory() -> None:
    """Have glibc hand large blocks back to the system.

    Left alone, it moves ever larger arrays onto one heap for each thread, where freed pictures and
    trees stay resident between the small objects around them.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 2**20)
        mallopt(_M_TRIM_THRESHOLD, 2**23)
        mallopt(_M_ARENA_MAX, 1)
