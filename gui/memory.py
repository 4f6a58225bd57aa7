"""Keeping the window's memory flat over a long day."""

import ctypes
import sys
from functools import cache

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


@cache
def return_freed_memory() -> None:
    """Have glibc hand large blocks back to the system.

    Left alone, it moves ever larger arrays onto one heap for each thread, where freed pictures and
    trees stay resident between the small objects around them.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 2**20)
        mallopt(_M_TRIM_THRESHOLD, 2**23)
        mallopt(_M_ARENA_MAX, 1)
