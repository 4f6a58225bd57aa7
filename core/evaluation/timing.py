"""Timing one searcher on one experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.labelled import Progress, Values
from digitree.core.evaluation.experiment import Experiment

_SECONDS_A_BATCH = 0.4
_WARM_UP_POINTS = 200
_STAGE_NAMES = {
    "kdtree": "the kd-tree",
    "textbook": "the textbook tree",
    "brute": "brute force",
    "sklearn": "scikit-learn",
}


@dataclass(frozen=True, eq=False)
class TimedSearch:
    indices: NDArray[np.int64]
    distances: NDArray[np.float64]
    mean_nodes_visited: float
    mean_points_compared: float
    build_seconds: float
    query_seconds: float


def timed_search(
    name: str, points: Values, queries: Values, k: int, experiment: Experiment, progress: Progress
) -> TimedSearch:
    progress(f"Preparing {_STAGE_NAMES[name]}", 0, 0)
    build = _builder(name, experiment)
    # Loading or compiling the kernels is no part of a searcher's time.
    build(points[:_WARM_UP_POINTS]).query(queries[:2], 1, experiment.p)

    start = perf_counter()
    searcher = build(points)
    searcher.query(queries[:1], k, experiment.p)  # some of a build waits for the first query's p
    build_seconds = perf_counter() - start

    batches = []
    done, size, query_seconds = 0, min(len(queries), 8 + 2**28 // points.size), 0.0
    while done < len(queries):
        progress(f"Searching with {_STAGE_NAMES[name]}", done, len(queries))
        start = perf_counter()
        batches.append(searcher.query(queries[done : done + size], k, experiment.p))
        query_seconds += perf_counter() - start
        done += size
        size = min(20 * size, 2 + int(_SECONDS_A_BATCH * done / query_seconds))
    indices, distances, nodes, compared = map(np.concatenate, zip(*batches, strict=True))
    return TimedSearch(
        indices,
        distances,
        float(nodes.mean()),
        float(compared.mean()),
        build_seconds,
        query_seconds,
    )


def _builder(name: str, experiment: Experiment) -> Callable[[Values], Any]:
    if name == "sklearn":
        from digitree.core.evaluation.peer import SklearnSearcher

        return SklearnSearcher

    from digitree.core.matcher import build_searcher
    from digitree.core.search import TextbookTree

    if name == "textbook":
        return partial(TextbookTree, split=experiment.split_rule)
    return partial(build_searcher, name, experiment.features)
