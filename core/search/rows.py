"""Checking and storing points."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from digitree.core.errors import InputError
from digitree.core.search import simd
from digitree.core.search.jit import inlined, unsigned

LANES = 8


class Rows(NamedTuple):
    """Points laid end to end in one of three arrays, so that one kernel serves every dtype."""

    bytes: NDArray[np.uint8]
    singles: NDArray[np.float32]
    doubles: NDArray[np.float64]
    width: int
    block: int = 1  # each axis of this many points lies together; only for fewer than LANES axes

    @classmethod
    def of(cls, table: NDArray[Any]) -> "Rows":
        def flat(dtype: type) -> NDArray[Any]:
            return table.ravel() if table.dtype == dtype else np.empty(0, dtype)

        return cls(flat(np.uint8), flat(np.float32), flat(np.float64), table.shape[1])

    def table(self) -> NDArray[Any]:
        flat: NDArray[Any] = next(flat for flat in self[:3] if len(flat))
        return flat.reshape(-1, self.width)


@inlined
def first_value(rows: Rows, row: int) -> int:
    """Where a point starts. Its further values follow in steps of `block`."""
    return (row & -rows.block) * rows.width + (row & rows.block - 1)


@inlined
def value_at(rows: Rows, at: int) -> np.float64:
    if len(rows.bytes):
        return np.float64(rows.bytes[unsigned(at)])
    return np.float64(
        rows.singles[unsigned(at)] if len(rows.singles) else rows.doubles[unsigned(at)]
    )


def vector_loader(lanes: int) -> Callable[[Rows, int], Any]:
    @inlined
    def values_at(rows: Rows, at: int) -> Any:
        if len(rows.bytes):
            return simd.as_float64(simd.load(rows.bytes, at, lanes))
        if len(rows.singles):
            return simd.as_float64(simd.load(rows.singles, at, lanes))
        return simd.load(rows.doubles, at, lanes)

    return values_at


values_at = vector_loader(LANES)


def as_table(values: ArrayLike, name: str) -> NDArray[Any]:
    """A non-empty 2-D array of real numbers, or an InputError that says what is wrong."""
    try:
        table = np.asarray(values)
        if table.dtype.kind == "O" and table.ndim:
            table = table.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a table of real numbers: {error}") from None
    if not table.size:
        raise InputError(f"{name} must not be empty, but the shape is {table.shape}")
    if table.ndim != 2:
        raise InputError(f"{name} must be 2-D, with one point a row, not of shape {table.shape}")
    if table.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers, not {table.dtype}")
    return table


def not_finite(name: str) -> InputError:
    return InputError(f"{name} must be finite, but there is a NaN or an infinity")


def stored_table(points: ArrayLike) -> NDArray[Any]:
    """The points in the narrowest of uint8, float32 and float64 that loses nothing.

    The result may share memory with the argument.
    """
    table = as_table(points, "points")
    with np.errstate(all="ignore"):
        for dtype in (np.uint8, np.float32, np.float64):
            # The first rows usually show that a type is too narrow, and save converting the rest.
            if dtype is np.float64 or _is_lossless(table[:64], table[:64].astype(dtype)):
                stored = np.ascontiguousarray(table, dtype)
                if dtype is np.float64 or _is_lossless(table, stored):
                    break
    if stored.dtype != np.uint8 and not np.isfinite(stored).all():
        raise not_finite("points")
    return stored


def _is_lossless(table: NDArray[Any], converted: NDArray[Any]) -> bool:
    return table.dtype == converted.dtype or np.array_equal(table, converted)
