"""Normalising a large set on every core. That work is mostly Python, so threads cannot share it."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue

import numpy as np

from digitree.core.data.labelled import LabelledSet, Progress, no_progress
from digitree.core.evaluation.process import Worker
from digitree.core.ink.types import Bitmap

_SAMPLES_WORTH_A_PROCESS = 2500
_MOST_PROCESSES = 8
_PART = 200


def grids_of(data: LabelledSet, size: int, progress: Progress) -> Bitmap:
    from digitree.core.search.threads import core_count

    count = min(core_count(), _MOST_PROCESSES, len(data) // _SAMPLES_WORTH_A_PROCESS)
    if count < 2 or data.normalised:
        return data.grids(size, progress)
    idle: SimpleQueue[Worker] = SimpleQueue()
    for _ in range(count):
        idle.put(Worker())

    def normalise(start: int) -> Bitmap:
        part = data.take(np.arange(start, min(start + _PART, len(data))))
        worker = idle.get()
        try:
            return worker.call(partial(part.grids, size), no_progress)
        finally:
            idle.put(worker)

    grids = np.empty((len(data), size, size), np.uint8)
    starts = range(0, len(data), _PART)
    pool = ThreadPoolExecutor(count)
    try:
        for start, done in zip(starts, pool.map(normalise, starts), strict=True):
            progress("Normalising", start, len(data))
            grids[start : start + _PART] = done
    finally:
        pool.shutdown(cancel_futures=True)
        while not idle.empty():
            idle.get().close()
    return grids
