"""Timing one searcher on one experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from digitree.core.data.labelled import Values
from digitree.core.evaluation.experiment import Experiment
from digitree.core.features.coordinates import Features
from digitree.core.model.index import ExactSearch, Index, build_searcher
from digitree.core.model.model import Model
from digitree.core.model.references import References
from digitree.core.progress import Progress
from digitree.core.search import SearchResult, TextbookTree

_QUERY_BATCH = 1000  # queries, the same for every searcher

_WARM_UP_POINTS = 200
_STAGE_NAMES = {
    "kdtree": "the kd-tree",
    "textbook": "the textbook tree",
    "brute": "brute force",
    "sklearn": "scikit-learn",
}


@dataclass(frozen=True, eq=False)
class TimedSearch:
    model: Model
    found: SearchResult
    build_seconds: float
    query_seconds: float


def timed_search(
    name: str,
    features: Features,
    references: References,
    queries: Values,
    experiment: Experiment,
    progress: Progress,
) -> TimedSearch:
    progress(f"Preparing {_STAGE_NAMES[name]}", 0, 0)
    k, p = experiment.k, experiment.p
    # Loading or compiling the kernels is no part of a searcher's time.
    _build(name, references.points[:_WARM_UP_POINTS], features, experiment).query(queries[:2], 1, p)

    start = perf_counter()
    searcher = _build(name, references.points, features, experiment)
    searcher.query(queries[:1], k, p)  # some of a build waits for the first query's p
    build_seconds = perf_counter() - start

    model = Model(features, (Index(references, searcher),), k, p, experiment.voting)
    found, seconds = _in_batches(
        model.search, queries, f"Searching with {_STAGE_NAMES[name]}", progress
    )
    if in_our_order := getattr(searcher, "query_in_our_order", None):
        stage = f"Ordering the ties of {_STAGE_NAMES[name]}"
        found, _ = _in_batches(lambda batch: in_our_order(batch, k, p), queries, stage, progress)
    return TimedSearch(model, found, build_seconds, seconds)


def _in_batches(
    search: Callable[[Values], SearchResult], queries: Values, stage: str, progress: Progress
) -> tuple[SearchResult, float]:
    batches, seconds = [], 0.0
    for done in range(0, len(queries), _QUERY_BATCH):
        progress(stage, done, len(queries))
        start = perf_counter()
        batches.append(search(queries[done : done + _QUERY_BATCH]))
        seconds += perf_counter() - start
    return SearchResult(*map(np.concatenate, zip(*batches, strict=True))), seconds


def _build(name: str, points: Values, features: Features, experiment: Experiment) -> ExactSearch:
    if name == "sklearn":
        from digitree.core.evaluation.peer import SklearnSearcher

        return SklearnSearcher(points, experiment.p)
    if name == "textbook":
        return TextbookTree(points, experiment.split_rule)
    return build_searcher(name, features, points)
