"""Choosing an experiment's references and test samples."""

from dataclasses import dataclass, replace

import numpy as np

from digitree.core.data.datasets import load_data
from digitree.core.data.files import DataError
from digitree.core.data.labelled import LabelledSet, Progress, TrainAndTest
from digitree.core.evaluation.experiment import BUILTIN, Experiment


@dataclass(frozen=True)
class Sides:
    references: LabelledSet | None  # None for the built-in ones
    test: LabelledSet
    two_sided: bool  # whether the data has a train side of its own, used or not

    @property
    def notes(self) -> tuple[str, ...]:
        own = () if self.references is None else self.references.notes
        return tuple(dict.fromkeys(own + self.test.notes))


def load_sides(experiment: Experiment, progress: Progress) -> Sides:
    data = load_data(experiment.data, experiment.label_column, progress)
    return Sides(*_choose(data, experiment, progress), isinstance(data, TrainAndTest))


def _choose(
    data: LabelledSet | TrainAndTest, experiment: Experiment, progress: Progress
) -> tuple[LabelledSet | None, LabelledSet]:
    if experiment.split is not None:
        whole = _pooled(data, str(experiment.data)) if isinstance(data, TrainAndTest) else data
        return _split(whole, experiment.split, experiment.seed)
    if experiment.train is None and isinstance(data, TrainAndTest):
        return data
    test = _one_side(data, "test")
    if experiment.train is None or experiment.train == BUILTIN:
        return None, test
    train = load_data(experiment.train, experiment.label_column, progress)
    return _one_side(train, "train"), test


def _split(whole: LabelledSet, share: float, seed: int) -> TrainAndTest:
    order = np.random.RandomState(seed).permutation(len(whole))
    count = int(len(whole) * share)
    if not 0 < count < len(whole):
        raise DataError(
            f"{whole.name}: a split of {share:g} leaves one side empty, "
            f"as there are only {len(whole):,} samples"
        )
    return TrainAndTest(whole.take(order[:count]), whole.take(order[count:]))


def _one_side(data: LabelledSet | TrainAndTest, side: str) -> LabelledSet:
    if isinstance(data, LabelledSet):
        return data
    chosen = data.train if side == "train" else data.test
    return replace(chosen, notes=(*chosen.notes, f"{chosen.name}: used only its {side} side"))


def _pooled(data: TrainAndTest, name: str) -> LabelledSet:
    return LabelledSet(
        name,
        [*data.train.samples, *data.test.samples],
        np.concatenate([data.train.labels, data.test.labels]),
        [*data.train.names, *data.test.names],
        (*data.train.notes, *data.test.notes, f"{name}: pooled its two sides before the split"),
    )
