"""Normalising a large set on every core. That work is mostly Python, so threads cannot share it."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue

import numpy as np

from digitree.core.concurrency.process import ChildProcess
from digitree.core.concurrency.threads import core_count
from digitree.core.data.labelled import LabelledSet
from digitree.core.features.coordinates import Features
from digitree.core.features.ink import Bitmap
from digitree.core.progress import Progress

_SAMPLES_WORTH_A_PROCESS = 2500
_MOST_PROCESSES = 8
_PART = 200


def images_of(data: LabelledSet, features: Features, progress: Progress) -> Bitmap:
    count = min(core_count(), _MOST_PROCESSES, len(data) // _SAMPLES_WORTH_A_PROCESS)
    if count < 2 or data.normalised:
        return data.images(features, progress)
    idle: SimpleQueue[ChildProcess] = SimpleQueue()
    for _ in range(count):
        idle.put(ChildProcess())

    def normalise(start: int) -> Bitmap:
        part = data.take(np.arange(start, min(start + _PART, len(data))))
        child = idle.get()
        try:
            return child.call(partial(part.images, features))
        finally:
            idle.put(child)

    parts = []
    starts = range(0, len(data), _PART)
    pool = ThreadPoolExecutor(count)
    try:
        for start, done in zip(starts, pool.map(normalise, starts), strict=True):
            progress("Normalising", start, len(data))
            parts.append(done)
    finally:
        pool.shutdown(cancel_futures=True)
        while not idle.empty():
            idle.get().close()
    return np.concatenate(parts)
