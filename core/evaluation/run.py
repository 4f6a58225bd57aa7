"""Running an experiment."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from digitree.core.data.files import DataError
from digitree.core.data.labelled import LabelledSet, Progress, Values, no_progress, size_text
from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.normalising import grids_of
from digitree.core.evaluation.preview import thumbnails
from digitree.core.evaluation.report import Evidence, Reference, Report, Run, vote_weights
from digitree.core.evaluation.sides import Sides, load_sides
from digitree.core.evaluation.timing import TimedSearch, timed_search
from digitree.core.vote import Labels, vote

_BATCH = 2000


@dataclass(frozen=True)
class _Points:
    """One side, ready to be searched."""

    labels: Labels
    images: Values  # what the points were made from
    points: Values
    name_of: Callable[[int], str]
    is_generated: Callable[[int], bool] = lambda _: False
    rounding: int = 0  # how far an image may lie from the one it was made from


def evaluate(
    experiment: Experiment, progress: Progress = no_progress, evidence: bool = False
) -> Report:
    """Run `experiment`. Bad data raises DataError, a ValueError, with the file and the cause.

    With `evidence`, the report keeps each test sample's picture and neighbours.
    """
    sides = load_sides(experiment, progress)
    references, test = _prepare_both(sides, experiment, progress)

    def search(name: str, k: int) -> TimedSearch:
        return timed_search(name, references.points, test.points, k, experiment, progress)

    def predict(found: TimedSearch, k: int) -> Labels:
        weights = vote_weights(experiment, found.distances[:, :k])
        return vote(references.labels[found.indices[:, :k]].astype(np.intp), weights)[0]

    searches = [search(name, experiment.k) for name in experiment.search]
    first = searches[0]
    runs = []
    for name, found in zip(experiment.search, searches, strict=True):
        predicted = predict(found, experiment.k)
        cells = 10 * test.labels.astype(np.intp) + predicted
        runs.append(
            Run(
                search=name,
                confusion=np.bincount(cells, minlength=100).reshape(10, 10),
                predicted=predicted,
                mean_nodes_visited=found.mean_nodes_visited,
                mean_points_compared=found.mean_points_compared,
                build_seconds=found.build_seconds,
                query_seconds=found.query_seconds,
                agrees=np.array_equal(found.indices, first.indices),
            )
        )

    # The nearest k of a wider search are the answer for every smaller k.
    widest = min(experiment.sweep, len(references.labels))
    wide = first if widest <= experiment.k else search("kdtree", widest)
    by_k = [float(np.mean(predict(wide, k) == test.labels)) for k in range(1, widest + 1)]

    return Report(
        experiment=experiment,
        reference_count=len(references.labels),
        dimensions=references.points.shape[1],
        runs=tuple(runs),
        duplicates=_count_duplicates(references, test, first),
        accuracy_by_k=tuple(by_k),
        notes=sides.notes,
        labels=test.labels,
        names=sides.test.names,
        evidence=_evidence(references, test, first) if evidence else None,
    )


def _prepare_both(
    sides: Sides, experiment: Experiment, progress: Progress
) -> tuple[_Points, _Points]:
    if sides.references is None and experiment.features == "raw":
        raise DataError(
            f"{sides.test.name}: raw features need references stored like the test samples, "
            "so not the built-in ones; choose others (--train) or a split (--split)"
        )
    if sides.references is None:
        name, references = "the built-in references", _prepare_builtin(experiment, progress)
    else:
        name, references = sides.references.name, _prepare(sides.references, experiment, progress)
    if (count := len(references.labels)) < experiment.k:
        raise DataError(f"{name}: k={experiment.k} needs as many references, but there are {count}")
    test = _prepare(sides.test, experiment, progress)
    if references.images.shape[1:] != test.images.shape[1:]:
        raise DataError(
            f"{sides.test.name}: its samples are {size_text(test.images[0])} but those of {name} "
            f"are {size_text(references.images[0])}; raw features need one size"
        )
    return references, test


def _prepare(data: LabelledSet, experiment: Experiment, progress: Progress) -> _Points:
    if experiment.features == "raw":
        values = data.values(progress)
        return _Points(data.labels, values, values.reshape(len(data), -1), data.names.__getitem__)

    from digitree.core.ink.descriptor import describe

    grids = grids_of(data, experiment.grid, progress)
    batches = []
    for start in range(0, len(grids), _BATCH):
        progress("Describing", start, len(grids))
        batches.append(describe(grids[start : start + _BATCH], experiment.features))
    return _Points(data.labels, grids, np.concatenate(batches), data.names.__getitem__)


def _prepare_builtin(experiment: Experiment, progress: Progress) -> _Points:
    from digitree.core.data.references import builtin_references

    progress("Loading the references", 0, 0)
    builtin = builtin_references(experiment.grid)
    points = builtin.points(experiment.features)
    rounding = experiment.grid // 2  # they are stored in 16 greys, whose errors average out at 8×8
    return _Points(
        builtin.labels, builtin.grids, points, builtin.source_name, builtin.is_generated, rounding
    )


def _count_duplicates(references: _Points, test: _Points, found: TimedSearch) -> int:
    # A sample's twin, if it has one, is its nearest neighbour.
    nearest = references.images[found.indices[:, 0]]
    if references.rounding:
        same = (
            np.maximum(nearest, test.images) - np.minimum(nearest, test.images)
            <= references.rounding
        )
    else:
        same = nearest == test.images
    return int(same.reshape(len(same), -1).all(axis=1).sum())


def _evidence(references: _Points, test: _Points, found: TimedSearch) -> Evidence:
    used = np.unique(found.indices)
    shown = {
        index: Reference(
            int(references.labels[index]),
            references.name_of(index),
            references.is_generated(index),
            image,
        )
        for index, image in zip(used.tolist(), thumbnails(references.images[used]), strict=True)
    }
    return Evidence(thumbnails(test.images), found.indices, found.distances, shown)
