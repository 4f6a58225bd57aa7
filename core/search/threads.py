"""Sharing a batch among the cores."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def for_each_part(count: int, part_size: int, work: Callable[[slice], object]) -> None:
    """Call `work` on slices that cover range(count). No thread outlives the call."""
    starts = iter(range(0, count, part_size))

    def take_parts() -> None:
        try:
            for start in starts:
                work(slice(start, start + part_size))
        finally:
            deque(starts, maxlen=0)  # after an error or Ctrl+C, leave the others nothing to do

    helpers = min(core_count() - 1, (count - 1) // part_size)
    if not helpers:
        return take_parts()
    with ThreadPoolExecutor(helpers, "digitree-search") as pool:
        running = [pool.submit(take_parts) for _ in range(helpers)]
        take_parts()
        for helper in running:
            helper.result()
