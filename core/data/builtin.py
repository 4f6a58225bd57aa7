"""The digits that ship with Digitree."""

from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Bitmap


class Collection(IntEnum):
    """Where a built-in digit comes from."""

    MNIST = 0
    OPTDIGITS = 1
    PENDIGITS = 2
    GENERATED = 3
    UNIPEN = 4
    CURSIVE = 5
    PRINTED = 6


class BuiltinDigits(NamedTuple):
    labels: Bitmap
    collections: Bitmap
    grids: Bitmap  # at full size, in 16 greys


def asset_array(name: str, asset: str = "references") -> NDArray[Any]:
    with (files("digitree.assets") / f"{asset}.npz").open("rb") as file, np.load(file) as arrays:
        array: NDArray[Any] = arrays[name]
        return array


@cache
def builtin_digits() -> BuiltinDigits:
    return BuiltinDigits(*map(asset_array, ("labels", "sources", "grids")))


def builtin_mnist(count: int) -> BuiltinDigits:
    """The first of those that are real, unwarped MNIST digits, in MNIST's order."""
    digits = builtin_digits()
    chosen = np.flatnonzero(digits.collections == Collection.MNIST)[:count]
    return BuiltinDigits(*(array[chosen] for array in digits))
