"""An experiment's train/test split: its references, and its test samples."""

from dataclasses import dataclass, replace

import numpy as np

from digitree.core.data.datasets import load_data
from digitree.core.data.labelled import LabelledSet, TrainAndTest
from digitree.core.errors import DataError
from digitree.core.evaluation.experiment import BUILTIN, Experiment
from digitree.core.progress import Progress


@dataclass(frozen=True)
class Split:
    train: LabelledSet | None  # None for the built-in references
    test: LabelledSet
    has_own_split: bool  # whether the data has a train set of its own, used or not

    @property
    def notes(self) -> tuple[str, ...]:
        own = () if self.train is None else self.train.notes
        return tuple(dict.fromkeys(own + self.test.notes))


def load_split(experiment: Experiment, progress: Progress) -> Split:
    data = load_data(experiment.data, experiment.label_column, progress)
    return Split(*_choose(data, experiment, progress), isinstance(data, TrainAndTest))


def _choose(
    data: LabelledSet | TrainAndTest, experiment: Experiment, progress: Progress
) -> tuple[LabelledSet | None, LabelledSet]:
    if experiment.split is not None:
        whole = _pooled(data, str(experiment.data)) if isinstance(data, TrainAndTest) else data
        return _random_split(whole, experiment.split, experiment.seed)
    if experiment.train is None and isinstance(data, TrainAndTest):
        return data
    test = _subset(data, "test")
    if experiment.train is None or experiment.train == BUILTIN:
        return None, test
    train = load_data(experiment.train, experiment.label_column, progress)
    return _subset(train, "train"), test


def _random_split(whole: LabelledSet, share: float, seed: int) -> TrainAndTest:
    order = np.random.RandomState(seed).permutation(len(whole))
    count = int(len(whole) * share)
    if not 0 < count < len(whole):
        raise DataError(
            f"{whole.name}: a split of {share:g} leaves the train or the test set empty, "
            f"as there are only {len(whole):,} samples"
        )
    return TrainAndTest(whole.take(order[:count]), whole.take(order[count:]))


def _subset(data: LabelledSet | TrainAndTest, which: str) -> LabelledSet:
    if isinstance(data, LabelledSet):
        return data
    chosen = data.train if which == "train" else data.test
    return replace(chosen, notes=(*chosen.notes, f"{chosen.name}: used only its {which} set"))


def _pooled(data: TrainAndTest, name: str) -> LabelledSet:
    return LabelledSet(
        name,
        [*data.train.samples, *data.test.samples],
        np.concatenate([data.train.labels, data.test.labels]),
        [*data.train.names, *data.test.names],
        (
            *data.train.notes,
            *data.test.notes,
            f"{name}: pooled its train and test sets before the split",
        ),
    )
