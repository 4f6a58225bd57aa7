"""An experiment's train/test split: its references, and its test samples."""

from dataclasses import dataclass, replace

import numpy as np

from digitree.core.data.datasets import load_data
from digitree.core.data.labelled import LabelledSet, TrainAndTest
from digitree.core.data.names import BUILTIN
from digitree.core.errors import DataError
from digitree.core.evaluation.experiment import Experiment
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
    if experiment.share is not None:
        whole = _pooled(data, str(experiment.data)) if isinstance(data, TrainAndTest) else data
        divide = _split_writers if experiment.by_writer else _random_split
        parts = divide(whole, experiment.share, experiment.seed)
        data = parts if experiment.skip is None else parts.test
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


def _split_writers(whole: LabelledSet, share: float, seed: int) -> TrainAndTest:
    """So that no test sample has a reference from the same hand."""
    writers = sorted(set(whole.writers))
    if len(writers) < 2:
        found = "has only one" if writers else "names none"
        raise DataError(f"{whole.name}: a split by writer needs two writers, but it {found}")
    count = min(max(int(len(writers) * share), 1), len(writers) - 1)
    tested = [
        writers[n] for n in sorted(np.random.RandomState(seed).permutation(len(writers))[count:])
    ]
    is_tested = np.isin(whole.writers, tested)
    names = ", ".join(tested[:8]) + (f" and {len(tested) - 8:,} more" if tested[8:] else "")
    whole = replace(whole, notes=(*whole.notes, f"Tested on the writing of {names}"))
    return TrainAndTest(*(whole.take(np.flatnonzero(part)) for part in (~is_tested, is_tested)))


def _subset(data: LabelledSet | TrainAndTest, which: str) -> LabelledSet:
    if isinstance(data, LabelledSet):
        return data
    chosen = data.train if which == "train" else data.test
    return replace(chosen, notes=(*chosen.notes, f"{chosen.name}: used only its {which} set"))


def _pooled(data: TrainAndTest, name: str) -> LabelledSet:
    return replace(
        data.train,
        name=name,
        samples=[*data.train.samples, *data.test.samples],
        labels=np.concatenate([data.train.labels, data.test.labels]),
        names=[*data.train.names, *data.test.names],
        writers=[*data.train.writers, *data.test.writers] if all(d.writers for d in data) else (),
        notes=(
            *data.train.notes,
            *data.test.notes,
            f"{name}: pooled its train and test sets before the split",
        ),
    )
