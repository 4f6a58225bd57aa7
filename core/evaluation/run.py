"""Running an experiment."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.fingerprints import count_training_samples
from digitree.core.data.labelled import LabelledSet, Values, size_text
from digitree.core.errors import DataError, RawReferencesError
from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.normalising import grids_of
from digitree.core.evaluation.preview import thumbnails
from digitree.core.evaluation.report import Evidence, Report, Run
from digitree.core.evaluation.split import Split, load_split
from digitree.core.evaluation.timing import QUERY_BATCH, TimedSearch, timed_search
from digitree.core.features.coordinates import Features
from digitree.core.model.references import References, builtin_references
from digitree.core.model.results import Label
from digitree.core.progress import Progress


def run_experiment(experiment: Experiment, progress: Progress, evidence: bool) -> Report:
    split = load_split(experiment, progress)
    train, test = _describe_split(split, experiment, progress)
    searches = [
        timed_search(name, train, test.points, experiment, progress) for name in experiment.search
    ]
    first = searches[0]
    classes = _classes(first.model.classes, test.labels)
    runs = [
        _score(name, search, first, test.labels, classes)
        for name, search in zip(experiment.search, searches, strict=True)
    ]

    # The nearest k of a wider search are the answer for every smaller k.
    widest, wide = min(experiment.sweep, len(train)), first
    if widest > experiment.k:
        wide = timed_search("kdtree", train, test.points, replace(experiment, k=widest), progress)
    by_k = [float(np.mean(_predict(wide, k) == test.labels)) for k in range(1, widest + 1)]

    # The built-in grids are stored in 16 greys, whose errors average out at 8×8.
    tolerance = experiment.grid // 2 if split.train is None else 0
    return Report(
        experiment=experiment,
        reference_count=len(train),
        dimensions=train.points.shape[1],
        classes=classes,
        runs=tuple(runs),
        duplicates=_count_duplicates(
            train.images[first.found.indices[:, 0]], test.images, tolerance
        ),
        trained_on=count_training_samples(split.test) if experiment.features == "shape" else 0,
        accuracy_by_k=tuple(by_k),
        data_notes=split.notes,
        labels=test.labels,
        names=split.test.names,
        evidence=_evidence(train, test, first) if evidence else None,
    )


def _describe_split(
    split: Split, experiment: Experiment, progress: Progress
) -> tuple[References, References]:
    features = Features(experiment.features, experiment.grid)
    if split.train is not None:
        name, train = split.train.name, _describe(split.train, features, progress)
    elif features.name == "raw":
        raise RawReferencesError(
            f"{split.test.name}: raw features need references stored like the test samples, "
            "so not the built-in ones"
        )
    else:
        progress("Loading the references", 0, 0)
        name, train = "the built-in references", builtin_references(features)
    if (count := len(train)) < experiment.k:
        raise DataError(f"{name}: k={experiment.k} needs as many references, but there are {count}")
    test = _describe(split.test, features, progress)
    if train.images.shape[1:] != test.images.shape[1:]:
        raise DataError(
            f"{split.test.name}: its samples are {size_text(test.images[0])} but those of {name} "
            f"are {size_text(train.images[0])}; raw features need one size"
        )
    return train, test


def _describe(data: LabelledSet, features: Features, progress: Progress) -> References:
    if features.name == "raw":
        values = data.values(progress)
        return References.of(data.labels, values, features.describe(values), data.names)
    grids, batches = grids_of(data, features.grid, progress), []
    for start in range(0, len(grids), QUERY_BATCH):
        progress("Describing", start, len(grids))
        batches.append(features.describe(grids[start : start + QUERY_BATCH]))
    return References.of(data.labels, grids, np.concatenate(batches), data.names)


def _classes(known: tuple[Label, ...], tested: Values) -> tuple[Label, ...]:
    """Digits keep all ten rows of the confusion matrix, so that a digit is its own index."""
    labels, digits = dict.fromkeys([*known, *np.unique(tested).tolist()]), tuple(range(10))
    return digits if labels.keys() <= set(digits) else tuple(labels)


def _predict(search: TimedSearch, k: int) -> Values:
    model, found = search.model, search.found
    winners, _ = model.count_votes(found.indices[:, :k], model.weights(found.distances[:, :k]))
    return np.array(model.classes)[winners]


def _score(
    name: str, search: TimedSearch, first: TimedSearch, labels: Values, classes: tuple[Label, ...]
) -> Run:
    predicted, found = _predict(search, search.model.k), search.found
    truths, answers = ((values[:, None] == classes).argmax(1) for values in (labels, predicted))
    confusion = np.zeros((len(classes), len(classes)), np.int64)
    np.add.at(confusion, (truths, answers), 1)
    return Run(
        search=name,
        confusion=confusion,
        predicted=predicted,
        mean_nodes_visited=float(found.nodes_visited.mean()),
        mean_points_compared=float(found.points_compared.mean()),
        build_seconds=search.build_seconds,
        query_seconds=search.query_seconds,
        agrees=np.array_equal(found.indices, first.found.indices),
    )


def _count_duplicates(nearest: Values, images: Values, tolerance: int) -> int:
    """A sample's duplicate, if it has one, is its nearest neighbour."""
    same: NDArray[np.bool_] = nearest == images
    if tolerance:
        same = np.maximum(nearest, images) - np.minimum(nearest, images) <= tolerance
    return int(same.reshape(len(same), -1).all(axis=1).sum())


def _evidence(train: References, test: References, search: TimedSearch) -> Evidence:
    indices, distances, *_ = search.found
    used, rows = np.unique(indices, return_inverse=True)
    shown = train.take(used)
    shown = replace(shown, images=thumbnails(shown.images), points=np.empty((len(used), 0)))
    weights = search.model.weights(distances)
    return Evidence(thumbnails(test.images), shown, rows.reshape(indices.shape), distances, weights)
