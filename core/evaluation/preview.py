"""A look at an experiment's data before it runs."""

from dataclasses import dataclass, field

from digitree.core.data.builtin import builtin_digits
from digitree.core.data.labelled import LabelledSet, Values, shown_values, size_text
from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.split import load_split
from digitree.core.features.grid import shrink
from digitree.core.labels import in_order
from digitree.core.progress import Progress, no_progress

_SHOWN = 10


@dataclass(frozen=True)
class SetPreview:
    count: int
    size: str
    thumbnails: tuple[Values, ...] = field(repr=False)  # bitmaps, or rows that are no pictures


@dataclass(frozen=True)
class Preview:
    references: SetPreview
    test: SetPreview
    has_own_split: bool
    has_writers: bool
    has_text_labels: bool
    notes: tuple[str, ...]


def preview(experiment: Experiment, progress: Progress = no_progress) -> Preview:
    split = load_split(experiment, progress)
    references = split.train or _builtin(experiment.grid)
    return Preview(
        _preview_of(references),
        _preview_of(split.test),
        split.has_own_split,
        bool(split.test.writers),
        split.test.labels.dtype == object,
        split.notes,
    )


def _preview_of(data: LabelledSet) -> SetPreview:
    labels = data.labels.tolist()
    shown = list(
        dict.fromkeys(
            [*map(labels.index, in_order(labels)[:_SHOWN]), *range(min(len(data), _SHOWN))]
        )
    )
    stored = [data.stored(index) for index in shown[:_SHOWN]]
    sizes = {"ink"} if data.is_ink else set(map(size_text, stored))
    return SetPreview(
        len(data),
        sizes.pop() if len(sizes) == 1 else "mixed sizes",
        tuple(shown_values(values[None])[0] for values in stored),
    )


def _builtin(grid: int) -> LabelledSet:
    digits = builtin_digits()
    return LabelledSet("built-in", shrink(digits.grids, grid), digits.labels, ())
