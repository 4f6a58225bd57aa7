"""Running an experiment."""

from dataclasses import replace

import numpy as np

from digitree.core.data.fingerprints import count_training_samples
from digitree.core.data.labelled import Values, size_text
from digitree.core.errors import DataError, RawSizeError
from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.report import Evidence, Report, Run
from digitree.core.evaluation.split import Split, load_split
from digitree.core.evaluation.timing import TimedSearch, timed_search
from digitree.core.features.coordinates import Features
from digitree.core.labels import DIGITS, Label, class_indices, in_order, label_array
from digitree.core.model.references import (
    References,
    builtin_references,
    describe_set,
    features_for,
)
from digitree.core.progress import Progress
from digitree.core.search import SearchResult


def run_experiment(experiment: Experiment, progress: Progress, evidence: bool) -> Report:
    split = load_split(experiment, progress)
    features, train, test = _describe_split(split, experiment, progress)
    searches = [
        timed_search(name, features, train, test.points, experiment, progress)
        for name in experiment.search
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
        wide = timed_search(
            "kdtree", features, train, test.points, replace(experiment, k=widest), progress
        )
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
            train, test, first.found, None if features.name == "raw" else tolerance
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
) -> tuple[Features, References, References]:
    features = features_for(split.train, Features(experiment.features, experiment.grid))
    name = "the built-in references" if split.train is None else split.train.name
    rescale = experiment.rescale or (split.train is not None and split.train.is_ink)
    if features.name == "raw" and not (rescale or split.test.is_ink):
        if split.train is None:
            raise RawSizeError(
                f"{split.test.name}: raw features need references stored like the test samples, "
                "so not the built-in ones"
            )
        sizes = [size_text(data.stored(0)) for data in (split.test, split.train)]
        if sizes[0] != sizes[1]:
            raise RawSizeError(
                f"{split.test.name}: its samples are {sizes[0]} but those of {name} "
                f"are {sizes[1]}, and raw features need one size"
            )
    elif split.train is not None:
        split.train.check_pictures()
    if split.train is None:
        progress("Loading the references", 0, 0)
        train = builtin_references(features)
    else:
        train = describe_set(split.train, features, progress)
    if (count := len(train)) < experiment.k:
        raise DataError(f"{name}: k={experiment.k} needs as many references, but there are {count}")
    return features, train, describe_set(split.test, features, progress, rescale)


def _classes(known: tuple[Label, ...], tested: Values) -> tuple[Label, ...]:
    """Digits keep all ten rows of the confusion matrix, so that a digit is its own index."""
    labels = in_order([*known, *tested.tolist()])
    return DIGITS if set(labels) <= set(DIGITS) else labels


def _predict(search: TimedSearch, k: int) -> Values:
    model, found = search.model, search.found
    winners, _ = model.count_votes(found.indices[:, :k], model.weights(found.distances[:, :k]))
    return label_array(model.classes)[winners]


def _score(
    name: str, search: TimedSearch, first: TimedSearch, labels: Values, classes: tuple[Label, ...]
) -> Run:
    predicted, found = _predict(search, search.model.k), search.found
    truths, answers = (class_indices(values, classes) for values in (labels, predicted))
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


def _count_duplicates(
    train: References, test: References, found: SearchResult, tolerance: int | None
) -> int:
    """A sample's duplicate, if it has one, is its nearest neighbour."""
    if tolerance is None:
        return int((found.distances[:, 0] == 0).sum())
    nearest, images = train.images[found.indices[:, 0]], test.images
    same = np.maximum(nearest, images) - np.minimum(nearest, images) <= tolerance
    return int(same.reshape(len(same), -1).all(axis=1).sum())


def _evidence(train: References, test: References, search: TimedSearch) -> Evidence:
    indices, distances, *_ = search.found
    used, rows = np.unique(indices, return_inverse=True)
    weights, axes = search.model.weights(distances), search.model.features.axes
    return Evidence(
        test.images,
        test.points,
        axes,
        train.take(used),
        rows.reshape(indices.shape),
        distances,
        weights,
    )
