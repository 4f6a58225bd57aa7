"""Labelled samples, whatever format they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from math import isqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.files import File
from digitree.core.errors import DataError, InputError, PictureError
from digitree.core.features.coordinates import Features
from digitree.core.features.grid import ink_to_grid, shrink
from digitree.core.features.ink import Bitmap, Ink
from digitree.core.labels import Labels, as_label, label_array
from digitree.core.pictures.even_paper import ink_high
from digitree.core.progress import Progress, no_progress

MAX_SAMPLES = 1_000_000
MAX_VALUES = 500_000_000
MAX_CLASSES = 200

Values: TypeAlias = NDArray[Any]

_SMALLEST_SIDE = 5


@dataclass(frozen=True, eq=False)
class LabelledSet:
    """Each sample is an array of stored values, a picture that is decoded when needed, or ink."""

    name: str
    samples: Values | Sequence[Values | File | Ink] = field(repr=False)
    labels: Labels = field(repr=False)
    names: Sequence[str] = field(repr=False)  # where each sample stands in its source
    notes: tuple[str, ...] = ()  # what was passed over
    normalised: bool = False  # whether the samples are grids already
    is_ink: bool = False  # whether they are taught ink, which has no size of its own
    writers: Sequence[str] = field(default=(), repr=False)  # of each sample, if known
    columns: tuple[str, ...] = ()  # the name of each value, in rows that are no pictures

    def __len__(self) -> int:
        return len(self.labels)

    def __str__(self) -> str:
        return self.name

    def take(self, indices: NDArray[np.integer]) -> "LabelledSet":
        samples = self.samples
        return replace(
            self,
            samples=samples[indices]
            if isinstance(samples, np.ndarray)
            else [samples[i] for i in indices],
            labels=self.labels[indices],
            names=[self.names[i] for i in indices],
            writers=[self.writers[i] for i in indices] if self.writers else (),
        )

    def stored(self, index: int) -> Values:
        """One sample's values as stored: 2-D, or 1-D for a row that is no square picture."""
        sample = self.samples[index]
        if not isinstance(sample, File):
            return ink_to_grid(sample) if self.is_ink or isinstance(sample, tuple) else sample
        from digitree.core.pictures.decoding import stored_values

        return _decoded(stored_values, sample, self.name)

    def values(self, progress: Progress = no_progress) -> Values:
        """Every sample as stored, in one array. They must all have the same size."""
        if isinstance(self.samples, np.ndarray):
            return self.samples
        arrays = [self.stored(0)]
        check_size(self.name, len(self), len(self) * arrays[0].size)
        for index in range(1, len(self)):
            progress("Decoding pictures", index, len(self))
            arrays.append(self.stored(index))
            if arrays[index].shape != arrays[0].shape:
                raise DataError(
                    f"{self.name}: {self.names[index]} is {size_text(arrays[index])} but "
                    f"{self.names[0]} is {size_text(arrays[0])}; raw features need one size"
                )
        return np.stack(arrays)

    def grids(self, size: int, progress: Progress = no_progress) -> Bitmap:
        """Every sample normalised to size×size, as the recogniser would see it."""
        return self.images(Features("pixels", size), progress)

    def images(self, features: Features, progress: Progress = no_progress) -> Bitmap:
        """Every sample's ink, as these features would take it from a drawing."""
        from digitree.core.pages.picture import picture_ink

        self.check_pictures()
        if self.normalised and not features.raw:
            return shrink(self.values(), features.grid)
        shape = features.raw.shape if features.raw else (features.grid, features.grid)
        images = np.empty((len(self), *shape), np.uint8)
        for index, sample in enumerate(self.samples):
            progress("Normalising", index, len(self))
            if isinstance(sample, File) or not (self.is_ink or isinstance(sample, tuple)):
                sample = _decoded(picture_ink, sample, self.name)
            images[index] = features.image(sample)
        return images

    def check_pictures(self) -> None:
        if isinstance(row := self.samples[0], np.ndarray) and row.ndim != 2:
            raise DataError(
                f"{self.name}: rows of {size_text(row)} are no square pictures, "
                "so they can only be evaluated, with raw features"
            )


class TrainAndTest(NamedTuple):
    """A source that brings its own train/test split."""

    train: LabelledSet
    test: LabelledSet


def from_arrays(
    name: str, images: Values, labels: Values, names: Sequence[str] | None = None
) -> LabelledSet:
    """Check and wrap (n, height, width) pictures or (n, width) rows, and their n labels."""
    images, labels = np.asarray(images), np.asarray(labels)
    if images.ndim == 4 and 1 in (images.shape[1], images.shape[3]):
        images = images[..., 0] if images.shape[3] == 1 else images[:, 0]
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if images.ndim not in (2, 3) or images.dtype.kind not in "buif":
        raise DataError(
            f"{name}: expected grey values shaped (samples, height, width) or (samples, values), "
            f"not {images.dtype} shaped {images.shape}"
        )
    if not images.size:
        raise DataError(f"{name}: holds no samples")
    if labels.shape != (len(images),) or labels.dtype.kind not in "buifUSO":
        found = len(labels) if labels.ndim == 1 else f"an array shaped {labels.shape} of"
        raise DataError(f"{name}: {len(images)} samples but {found} labels ({labels.dtype})")
    check_size(name, len(images), images.size)
    names = names or [f"sample {number}" for number in range(1, len(images) + 1)]

    labels = checked_labels(name, labels, names)
    if images.dtype.kind == "f":
        for bad in np.flatnonzero(~np.isfinite(images).reshape(len(images), -1).all(axis=1))[:1]:
            raise DataError(f"{name}, {names[bad]}: holds a value that is not finite")

    side = isqrt(images.shape[1])
    if images.ndim == 2 and side >= _SMALLEST_SIDE and side * side == images.shape[1]:
        images = images.reshape(-1, side, side)
    images = np.ascontiguousarray(images, images.dtype.newbyteorder("="))
    return LabelledSet(name, images, labels, names)


def checked_labels(name: str, labels: Values, names: Sequence[str]) -> Labels:
    """Numbers must be digits, since any other is most likely a slip or no label at all."""
    if labels.dtype.kind in "buif":
        for bad in np.flatnonzero(~np.isin(labels, np.arange(10)))[:1]:
            raise DataError(
                f"{name}, {names[bad]}: the label {labels[bad]} is no digit from 0 to 9"
            )
        return labels.astype(np.uint8)
    given = (
        np.char.decode(labels, "utf-8", "replace") if labels.dtype.kind == "S" else labels
    ).tolist()
    if len(classes := {label: label for label in given}) > MAX_CLASSES:
        raise DataError(f"{name}: has more than the limit of {MAX_CLASSES} different labels")
    for label in classes:
        try:
            if "\ufffd" in str(label):
                raise InputError("the label is not in UTF-8; save the file as “CSV UTF-8”")
            classes[label] = as_label(label)
        except InputError as error:
            raise DataError(f"{name}, {names[given.index(label)]}: {error}") from error
    return label_array(map(classes.__getitem__, given))


def shown_values(stored: Values) -> Values:
    """A stack of pictures in any range as bitmaps, ink high. Other rows stay values."""
    return stored if stored.ndim == 2 else ink_high(stored)


def check_size(name: str, samples: int, values: int = 0) -> None:
    if samples > MAX_SAMPLES:
        raise DataError(f"{name}: holds more than the limit of {MAX_SAMPLES:,} samples")
    if values > MAX_VALUES:
        raise DataError(f"{name}: holds more than the limit of {MAX_VALUES:,} values")


def size_text(sample: Values) -> str:
    if sample.ndim == 1:
        return f"{len(sample):,} values"
    return f"{sample.shape[1]}×{sample.shape[0]}"


def _decoded(
    decode: Callable[[Any, str], Values], sample: Values | File | Ink, name: str
) -> Values:
    try:
        if isinstance(sample, File):
            return decode(BytesIO(sample.read()), sample.name)
        return decode(sample, name)
    except PictureError as error:
        raise DataError(str(error)) from error
