"""A look at an experiment's data before it runs."""

from dataclasses import dataclass, field

import numpy as np

from digitree.core.data.builtin import builtin_digits
from digitree.core.data.labelled import LabelledSet, Values, size_text
from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.split import load_split
from digitree.core.features.grid import shrink
from digitree.core.features.ink import Bitmap
from digitree.core.pictures.even_paper import ink_high
from digitree.core.progress import Progress, no_progress

_SHOWN = 10
_LARGEST_THUMBNAIL = 64


@dataclass(frozen=True)
class SetPreview:
    count: int
    size: str
    thumbnails: tuple[Bitmap, ...] = field(repr=False)


@dataclass(frozen=True)
class Preview:
    references: SetPreview
    test: SetPreview
    has_own_split: bool
    notes: tuple[str, ...]


def preview(experiment: Experiment, progress: Progress = no_progress) -> Preview:
    split = load_split(experiment, progress)
    references = split.train or _builtin(experiment.grid)
    return Preview(
        _preview_of(references), _preview_of(split.test), split.has_own_split, split.notes
    )


def thumbnails(stored: Values) -> Bitmap:
    """(n, height, width) or (n, width) values of any range as small bitmaps, ink high."""
    stored = stored[:, None, :] if stored.ndim == 2 else stored
    step = -(-max(stored.shape[1:]) // _LARGEST_THUMBNAIL)
    return ink_high(stored[:, ::step, ::step])


def _preview_of(data: LabelledSet) -> SetPreview:
    _, first_of_each_label = np.unique(data.labels, return_index=True)
    shown = list(dict.fromkeys([*first_of_each_label.tolist(), *range(min(len(data), _SHOWN))]))
    stored = [data.stored(index) for index in shown[:_SHOWN]]
    sizes = set(map(size_text, stored))
    return SetPreview(
        len(data),
        sizes.pop() if len(sizes) == 1 else "mixed sizes",
        tuple(thumbnails(values[None])[0] for values in stored),
    )


def _builtin(grid: int) -> LabelledSet:
    digits = builtin_digits()
    return LabelledSet("built-in", shrink(digits.grids, grid), digits.labels, ())
