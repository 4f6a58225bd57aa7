"""Short integer codes whose distances bound the true ones from below.

A point is moved to the data's origin, scaled, pulled in to RADIUS, turned onto the principal axes
(for the Euclidean norm only) and rounded to int16. Apart from the scale, only the rounding can move
two points apart, and by no more than `slack`.

The axes come in stages. A code holds every axis, then a pair (remainder, 0) for each stage, where
the remainder is the length of all that the stages so far leave out. Two points differ in those
other directions by at least the difference of their remainders.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from digitree.core.search import simd
from digitree.core.search.frame import all_offsets, fit_frame, offsets, sample_rows, usual_maximum
from digitree.core.search.jit import inlined, kernel
from digitree.core.search.results import Floats, Integers
from digitree.core.search.threads import for_each_part, serial_blas

Codes: TypeAlias = NDArray[np.int16]

RADIUS = 16000.0  # differences fit int16, and sums of their squares fit int32
MAX_CODE = 2560
_HEADROOM = 2  # between the usual points and RADIUS
_MAX_AXES = 2048
_STAGE_AXES = 32
_TURNED_AXES = 128
_TURN_LANES = 64
_FLAT_SPECTRUM = 0.4  # if axes left out vary this much, against the average, keep every column


class Lattice(NamedTuple):
    norm: float  # 1, 2 or infinity
    origin: Floats
    scale: float
    turn: Floats  # (groups, width, _TURN_LANES): orthonormal axes; or empty, and then
    columns: Integers  # the data's own columns are the axes
    stages: int
    stage_axes: int
    slack: float

    @property
    def code_width(self) -> int:
        return self.stages * (self.stage_axes + 2)


def bounding_norm(p: float) -> float:
    """The norm that best stands in for p."""
    return 1.0 if p < 1.5 else 2.0 if p < 8 else math.inf


def fit_lattice(table: NDArray[Any], norm: float) -> Lattice:
    width = table.shape[1]
    origin, scale = fit_frame(table)
    chosen = sample_rows(table, min(4096, 256 + 2**22 // width))
    sample = all_offsets(chosen, origin, scale, _HEADROOM)
    reach = usual_maximum(np.sqrt(np.einsum("ij,ij->i", sample, sample))) if norm == 2 else 1.0
    sample -= sample.mean(axis=0)
    variances = np.einsum("ij,ij->j", sample, sample)

    turn = np.empty((0, width, _TURN_LANES))
    columns = np.argsort(-variances, kind="stable")[:_MAX_AXES].astype(np.int64)
    count = len(columns)
    if norm == 2:
        with serial_blas():
            axes, spreads = _principal_axes(sample)
        left_out = 1 - axes.shape[1] / width
        if spreads.sum() >= (0.99 - _FLAT_SPECTRUM * left_out) * variances.sum():
            count = axes.shape[1]
            padded = np.pad(axes, ((0, 0), (0, -count % _TURN_LANES)))
            turn = aligned(padded.reshape(width, -1, _TURN_LANES).transpose(1, 0, 2))

    stages = -(-count // _STAGE_AXES)
    stage_axes = 4 * -(-count // (4 * stages))
    # Each of two codes is off by half a unit on every axis and one remainder; 0.25 covers float64.
    slack = (count + 1) ** (1 / norm) + 0.25
    scale *= RADIUS / (_HEADROOM * max(reach, 1e-6))
    return Lattice(norm, origin, scale, turn, columns[:count], stages, stage_axes, slack)


def _principal_axes(sample: NDArray[np.float32]) -> tuple[Floats, Floats]:
    """Orthonormal columns along which the sample varies most, and how much."""
    width = sample.shape[1]
    basis = None
    if width > _TURNED_AXES:  # narrow it down by subspace iteration, far cheaper than all axes
        guess = np.random.default_rng(0).standard_normal((width, _TURNED_AXES))
        for _ in range(2):
            guess = basis = np.linalg.qr((sample.T @ (sample @ guess.astype("f4"))).astype("f8")).Q
        sample = sample @ guess.astype(np.float32)
    spreads, axes = np.linalg.eigh((sample.T @ sample).astype(np.float64))
    return np.fliplr(axes if basis is None else basis @ axes), spreads


def grid_order(lattice: Lattice, table: NDArray[Any]) -> NDArray[np.intp]:
    """The rows of a narrow table, sorted by their cell in a coarse grid."""
    cells = 2 ** (15 // table.shape[1])  # so that the keys fit uint16, which NumPy sorts quickest
    keys = np.zeros(len(table), np.uint16)
    for column, origin in zip(table.T, lattice.origin, strict=True):
        along = offsets(column, np.array([origin]), lattice.scale / RADIUS, 0.499) + 0.5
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


def encode_all(lattice: Lattice, table: NDArray[Any]) -> Codes:
    codes = np.empty((len(table), lattice.code_width), np.int16)

    def encode_part(part: slice) -> None:
        _encode_rows(lattice, np.ascontiguousarray(table[part], np.float64), codes[part])

    for_each_part(len(table), 1 + 2**16 // table.shape[1], encode_part)
    return codes


@kernel
def _encode_rows(lattice: Lattice, points: Floats, codes: Codes) -> None:
    for row in range(len(points)):
        encode(lattice, points[row], codes[row])


@inlined
def _offset(lattice: Lattice, point: Floats, column: int) -> float:
    offset: float = (point[column] - lattice.origin[column]) * lattice.scale
    return -RADIUS if offset < -RADIUS else RADIUS if offset > RADIUS else offset


@inlined
def encode(lattice: Lattice, point: Floats, code: Codes) -> None:
    along = simd.scratch(_MAX_AXES, np.float64)
    square = 0.0
    for group in range(len(lattice.turn)):
        sums, square = simd.zeros(_TURN_LANES, np.float64), 0.0
        for column in range(len(point)):
            if point[column] != lattice.origin[column]:  # most pixels are at their median
                offset = _offset(lattice, point, column)
                at = (group * len(point) + column) * _TURN_LANES
                sums = sums + simd.load(lattice.turn, at, _TURN_LANES) * offset
                square += offset * offset
        simd.store(along, group * _TURN_LANES, sums)
    if not len(lattice.turn):
        for axis in range(len(lattice.columns)):
            along[axis] = offset = _offset(lattice, point, lattice.columns[axis])
            square += offset * offset
    if lattice.norm != 2:
        square = 0.0  # clipping each axis was enough, and there are no remainders

    shrink = RADIUS / math.sqrt(square) if square > RADIUS * RADIUS else 1.0
    for stage in range(lattice.stages):
        for axis in range(stage * lattice.stage_axes, (stage + 1) * lattice.stage_axes):
            value = along[axis] if axis < len(lattice.columns) else 0.0
            code[axis] = math.floor(value * shrink + 0.5)
            square -= value * value
        at = lattice.stages * lattice.stage_axes + 2 * stage
        code[at], code[at + 1] = int(math.sqrt(square) * shrink + 0.5) if square > 0 else 0, 0


@inlined
def stretch_for(lattice: Lattice, p: float) -> float:
    """The most that a distance of 1, by p, can measure on the lattice (Hölder's inequality)."""
    stretch = lattice.scale * (1 + 1e-12)  # the excess covers rounding in float64
    if p <= lattice.norm:
        return stretch
    return stretch * math.pow(len(lattice.origin), 1 / lattice.norm - 1 / p)


@inlined
def total_for(length: Any, norm: float) -> Any:
    """A length as bounds express it: Euclidean ones are left squared."""
    return length * length if norm == 2 else length


@inlined
def length_for(total: float, norm: float) -> float:
    return math.sqrt(total) if norm == 2 else total
