"""Recognising the samples that the `shape` network was trained on, in any lossless format."""

from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.builtin import asset_array
from digitree.core.data.labelled import LabelledSet, Values
from digitree.core.errors import DataError
from digitree.core.pictures.even_paper import ink_high

_TRAINING_SHAPES = ((8, 8), (28, 28), (32, 32))


def fingerprints(pictures: Values) -> NDArray[np.uint64]:
    """A hash of each picture that ignores its polarity and its range of values."""
    pictures = ink_high(pictures)
    if pictures.shape[1:] == (32, 32) and np.isin(pictures, (0, 255)).all():
        # UCI's 8×8 optdigits are its 32×32 bitmaps, summed over blocks.
        pictures = ink_high(pictures.reshape(-1, 8, 4, 8, 4).sum(axis=(2, 4)))
    hashes = (blake2b(picture.tobytes(), digest_size=8).digest() for picture in pictures)
    return np.frombuffer(b"".join(hashes), "<u8")


def count_training_samples(data: LabelledSet) -> int:
    if data.is_ink or data.stored(0).shape not in _TRAINING_SHAPES:
        return 0
    try:
        pictures = data.values()
    except DataError:  # mixed sizes, which no training set has
        return 0
    known = asset_array("fingerprints", "training")
    return int(np.isin(fingerprints(pictures), known).sum())
