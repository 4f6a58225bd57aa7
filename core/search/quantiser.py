"""Quantises points to int16 codes whose distances bound the true ones from below.

A point is centred, scaled, clipped to RADIUS, projected by PCA (for the Euclidean norm only) and
rounded. Apart from the scale, only the rounding can move two points apart, and by no more than
`max_error`.

The axes come in stages. A code holds every axis, then a pair (residual, 0) for each stage, where
the residual is the length of all that the stages so far leave out. Two points differ in those
other directions by at least the difference of their residuals.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from digitree.core.concurrency.threads import for_each_part, serial_blas
from digitree.core.search import simd
from digitree.core.search.jit import inlined, kernel
from digitree.core.search.results import Doubles, Integers
from digitree.core.search.scaling import (
    all_offsets,
    fit_scaling,
    offsets,
    robust_maximum,
    sample_rows,
)

Codes: TypeAlias = NDArray[np.int16]

RADIUS = 16000.0  # differences fit int16, and sums of their squares fit int32
MAX_CODE = 2560
_UNDERFLOW = 1e-20
_HEADROOM = 2  # between the usual points and RADIUS
_MAX_AXES = 2048
_STAGE_AXES, _STAGE_STEP = 32, 4
_PCA_AXES = 128
_PCA_LANES = 32
_FLAT_SPECTRUM = 0.4  # if axes left out vary this much, against the average, keep every column


class Quantiser(NamedTuple):
    norm: float  # 1, 2 or infinity
    origin: Doubles
    scale: float
    components: Doubles  # (groups, width, _PCA_LANES): the PCA axes, or empty
    columns: Integers  # without PCA, the columns that serve as axes
    stages: int
    stage_axes: int
    max_error: float

    @property
    def code_width(self) -> int:
        return self.stages * (self.stage_axes + 2)


def bounding_norm(p: float) -> float:
    """The norm that best stands in for p."""
    return 1.0 if p < 1.5 else 2.0 if p < 8 else math.inf


def scaling_only(table: NDArray[Any], norm: float) -> Quantiser:
    """For a tree that keeps exact values. The scale keeps their squares within range."""
    origin, scale = fit_scaling(table)
    no_axes = np.empty((0, 0, _PCA_LANES)), np.empty(0, np.int64)
    return Quantiser(norm, origin, scale, *no_axes, 0, 0, _UNDERFLOW)


def fit_quantiser(table: NDArray[Any], norm: float) -> tuple[Quantiser, Doubles]:
    """It comes with the variance's share along its first axis, its first two, and so on."""
    width = table.shape[1]
    origin, scale = fit_scaling(table)
    chosen = sample_rows(table, min(4096, 256 + 2**22 // width))
    sample = all_offsets(chosen, origin, scale, _HEADROOM)
    reach = robust_maximum(np.sqrt(np.einsum("ij,ij->i", sample, sample))) if norm == 2 else 1.0
    sample -= sample.mean(axis=0)
    variances = np.einsum("ij,ij->j", sample, sample)

    components = np.empty((0, width, _PCA_LANES))
    columns = np.argsort(-variances, kind="stable")[:_MAX_AXES].astype(np.int64)
    count, along = len(columns), variances[columns]
    if norm == 2:
        with serial_blas():
            axes, spreads = _principal_axes(sample)
        left_out = 1 - axes.shape[1] / width
        if spreads.sum() >= (0.99 - _FLAT_SPECTRUM * left_out) * variances.sum():
            count, along = axes.shape[1], spreads[::-1]
            padded = np.pad(axes, ((0, 0), (0, -count % _PCA_LANES)))
            components = aligned(padded.reshape(width, -1, _PCA_LANES).transpose(1, 0, 2))

    stages = -(-count // _STAGE_AXES)
    stage_axes = _STAGE_STEP * -(-count // (_STAGE_STEP * stages))
    # Each of two codes is off by half a unit on every axis and one residual; 0.25 covers float64.
    max_error = (count + 1) ** (1 / norm) + 0.25
    scale *= RADIUS / (_HEADROOM * max(reach, 1e-6))
    quantiser = Quantiser(
        norm, origin, scale, components, columns[:count], stages, stage_axes, max_error
    )
    return quantiser, along.cumsum(dtype=np.float64) / (variances.sum() or 1)


def _principal_axes(sample: NDArray[np.float32]) -> tuple[Doubles, Doubles]:
    """Orthonormal columns along which the sample varies most, and how much."""
    width = sample.shape[1]
    basis = None
    if width > _PCA_AXES:  # narrow it down by subspace iteration, far cheaper than all axes
        guess = np.random.default_rng(0).standard_normal((width, _PCA_AXES))
        for _ in range(2):
            guess = basis = np.linalg.qr((sample.T @ (sample @ guess.astype("f4"))).astype("f8")).Q
        sample = sample @ guess.astype(np.float32)
    spreads, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    return np.fliplr(axes if basis is None else basis @ axes), spreads


def grid_order(quantiser: Quantiser, table: NDArray[Any]) -> NDArray[np.intp]:
    """The rows of a narrow table, sorted by their cell in a coarse grid."""
    cells = 2 ** (15 // table.shape[1])  # so that the keys fit uint16, which NumPy sorts quickest
    keys = np.zeros(len(table), np.uint16)
    for column, origin in zip(table.T, quantiser.origin, strict=True):
        along = offsets(column, np.array([origin]), quantiser.scale / _HEADROOM, 0.499) + 0.5
        with np.errstate(invalid="ignore"):  # the search itself refuses a NaN
            keys = keys * cells + (along * cells).astype(np.uint16)
    return keys.argsort(kind="stable")


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no vector load straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start: int = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned(values: NDArray[Any]) -> NDArray[Any]:
    copy = aligned_zeros(values.shape, values.dtype)
    copy[...] = values
    return copy


def encode_all(quantiser: Quantiser, table: NDArray[Any]) -> Codes:
    codes = np.empty((len(table), quantiser.code_width), np.int16)

    def encode_part(part: slice) -> None:
        _encode_rows(quantiser, np.ascontiguousarray(table[part], np.float64), codes[part])

    for_each_part(len(table), 1 + 2**16 // table.shape[1], encode_part)
    return codes


@kernel
def _encode_rows(quantiser: Quantiser, points: Doubles, codes: Codes) -> None:
    for row in range(len(points)):
        encode(quantiser, points[row], codes[row])


@inlined
def _offset(quantiser: Quantiser, point: Doubles, column: int) -> float:
    offset: float = (point[column] - quantiser.origin[column]) * quantiser.scale
    return min(max(offset, -RADIUS), RADIUS)


@inlined
def encode(quantiser: Quantiser, point: Doubles, code: Codes) -> None:
    along = simd.scratch(_MAX_AXES, np.float64)
    square = 0.0
    for group in range(len(quantiser.components)):
        sums, square = simd.zeros(_PCA_LANES, np.float64), 0.0
        for column in range(len(point)):
            if point[column] != quantiser.origin[column]:  # most pixels are at their median
                offset = _offset(quantiser, point, column)
                at = (group * len(point) + column) * _PCA_LANES
                sums = sums + simd.load(quantiser.components, at, _PCA_LANES) * offset
                square += offset * offset
        simd.store(along, group * _PCA_LANES, sums)
    if not len(quantiser.components):
        for axis in range(len(quantiser.columns)):
            along[axis] = offset = _offset(quantiser, point, quantiser.columns[axis])
            square += offset * offset
    for axis in range(len(quantiser.columns), quantiser.stages * quantiser.stage_axes):
        along[axis] = 0
    if quantiser.norm != 2:
        square = 0.0  # clipping each axis was enough, and there are no residuals

    shrink = RADIUS / math.sqrt(square) if square > RADIUS * RADIUS else 1.0
    for stage in range(quantiser.stages):
        squares = simd.zeros(_STAGE_STEP, np.float64)
        for axis in range(
            stage * quantiser.stage_axes, (stage + 1) * quantiser.stage_axes, _STAGE_STEP
        ):
            values = simd.load(along, axis, _STAGE_STEP)
            simd.store(code, axis, simd.as_int16(simd.floor(values * shrink + 0.5)))
            squares = squares + values * values
        square -= simd.total(squares)
        at = quantiser.stages * quantiser.stage_axes + 2 * stage
        code[at], code[at + 1] = int(math.sqrt(square) * shrink + 0.5) if square > 0 else 0, 0


@inlined
def norm_ratio(quantiser: Quantiser, p: float) -> float:
    """The most that a distance of 1, by p, can measure in quantised units (Hölder's inequality)."""
    ratio = quantiser.scale * (1 + 1e-12)  # the excess covers rounding in float64
    if p <= quantiser.norm:
        return ratio
    return ratio * math.pow(len(quantiser.origin), 1 / quantiser.norm - 1 / p)


@inlined
def to_reduced(length: Any, norm: float) -> Any:
    """The reduced distance, which bounds use: a Euclidean one is left squared."""
    return length * length if norm == 2 else length


@inlined
def from_reduced(total: float, norm: float) -> float:
    return math.sqrt(total) if norm == 2 else total
