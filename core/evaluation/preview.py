"""A look at an experiment's data before it runs."""

from dataclasses import dataclass, field

import numpy as np

from digitree.core.data.labelled import LabelledSet, Progress, Values, no_progress, size_text
from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.sides import load_sides
from digitree.core.ink.types import Bitmap

_SHOWN = 10
_LARGEST_THUMBNAIL = 64


@dataclass(frozen=True)
class SidePreview:
    count: int
    size: str
    thumbnails: tuple[Bitmap, ...] = field(repr=False)


@dataclass(frozen=True)
class Preview:
    references: SidePreview
    test: SidePreview
    two_sided: bool
    notes: tuple[str, ...]


def preview(experiment: Experiment, progress: Progress = no_progress) -> Preview:
    sides = load_sides(experiment, progress)
    references = sides.references or _builtin(experiment.grid)
    return Preview(_side(references), _side(sides.test), sides.two_sided, sides.notes)


def thumbnails(stored: Values) -> Bitmap:
    """(n, height, width) or (n, width) values of any range as small bitmaps, ink high."""
    stored = stored[:, None, :] if stored.ndim == 2 else stored
    step = -(-max(stored.shape[1:]) // _LARGEST_THUMBNAIL)
    stored = stored[:, ::step, ::step]
    shown = np.empty(stored.shape, np.uint8)
    for start in range(0, len(stored), 1000):
        part = stored[start : start + 1000] / 2  # halved, so that differences cannot overflow
        part -= part.min(axis=(1, 2), keepdims=True)
        part /= np.maximum(part.max(axis=(1, 2), keepdims=True), np.finfo(part.dtype).tiny)
        on_white = part[:, [0, -1], :].mean(axis=(1, 2)) + part[:, :, [0, -1]].mean(axis=(1, 2)) > 1
        part[on_white] = 1 - part[on_white]
        shown[start : start + 1000] = part * 255
    return shown


def _side(data: LabelledSet) -> SidePreview:
    _, first_of_each_digit = np.unique(data.labels, return_index=True)
    shown = list(dict.fromkeys([*first_of_each_digit.tolist(), *range(min(len(data), _SHOWN))]))
    stored = [data.stored(index) for index in shown[:_SHOWN]]
    sizes = set(map(size_text, stored))
    return SidePreview(
        len(data),
        sizes.pop() if len(sizes) == 1 else "mixed sizes",
        tuple(thumbnails(values[None])[0] for values in stored),
    )


def _builtin(grid: int) -> LabelledSet:
    from digitree.core.data.references import builtin_references

    references = builtin_references(grid)
    return LabelledSet("built-in", references.grids, references.labels.astype(np.uint8), ())
