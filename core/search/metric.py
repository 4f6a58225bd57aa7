"""The one distance that every searcher reports: Minkowski's, in float64, on the original values."""

import math
from typing import Any

import numpy as np

from digitree.core.search import simd
from digitree.core.search.jit import inlined, unsigned
from digitree.core.search.results import Doubles
from digitree.core.search.rows import LANES, Rows, first_value, value_at, values_at

_SMALLEST_SAFE_SUM = 1e-280
_LARGEST_MULTIPLIED_POWER = 32
_LARGEST_POWER_OF_TWO = 900
_COLUMNS_BETWEEN_TESTS = 64


@inlined
def _needs_pow(p: float) -> bool:
    return p < math.inf and (p > _LARGEST_MULTIPLIED_POWER or p != int(p))


@inlined
def _with_gap(total: Any, gap: Any, p: float) -> Any:
    """Add one coordinate's term, or a vector of them."""
    if p == 2:
        return total + gap * gap
    gap = abs(gap)
    if p == math.inf:
        return max(total, gap)
    if _needs_pow(p):
        return total + gap**p
    term = gap
    for _ in range(int(p) - 1):
        term = term * gap
    return total + term


@inlined
def _power_sum(rows: Rows, row: int, query: Doubles, p: float, unit: float) -> float:
    start = first_value(rows, row)
    whole = rows.width - rows.width % LANES
    total: float = 0.0
    if whole:
        totals = simd.zeros(LANES, np.float64)
        for column in range(0, whole, LANES):
            gaps = values_at(rows, start + column) - simd.load(query, column, LANES)
            totals = _with_gap(totals, gaps if unit == 1 else gaps / unit, p)
        total = simd.largest(totals) if p == math.inf else simd.pairwise_total(totals)
    for column in range(whole, rows.width):
        total = _with_gap(
            total, (value_at(rows, start + column * rows.block) - query[unsigned(column)]) / unit, p
        )
    return total


@inlined
def _nearly_power(values: Any, p: float) -> Any:
    """`values ** p` from just below, and far quicker.

    A float's bits are its log2, if straight lines join the powers of two. A parabola bends each
    line towards the true curve, and stops short of it.
    """
    logs = simd.bits_as_number(values) * 2.0**-52 - 1023
    part = logs - simd.floor(logs)
    logs = min(max((logs + (part - part * part) * 0.278) * p, -1000), 100)
    part = logs - simd.floor(logs)
    return simd.number_as_bits((logs - (part - part * part) * 0.387 + 1023) * 2.0**52)


@inlined
def _surely_beyond(rows: Rows, row: int, query: Doubles, p: float, cutoff: float) -> bool:
    if not _SMALLEST_SAFE_SUM < cutoff < 1 / _SMALLEST_SAFE_SUM:
        return False
    scale = (1 - 1e-9) / cutoff
    totals = simd.zeros(LANES, np.float64)
    for column in range(0, rows.width - LANES + 1, LANES):
        gaps = values_at(rows, row * rows.width + column) - simd.load(query, column, LANES)
        totals = totals + _nearly_power(abs(gaps) * scale, p)
        if column % _COLUMNS_BETWEEN_TESTS == 0 and simd.total(totals) > 1:
            break
    return bool(simd.total(totals) > 1)


@inlined
def distance(rows: Rows, row: int, query: Doubles, p: float, cutoff: float) -> float:
    """The distance from the query to a row. Past `cutoff`, it may be given as infinity."""
    if p == 2:  # the common case gets a loop of its own, with no tests inside
        total = _power_sum(rows, row, query, 2.0, 1.0)
        if _SMALLEST_SAFE_SUM < total < math.inf:
            return math.sqrt(total)
    elif _needs_pow(p) and _surely_beyond(rows, row, query, p, cutoff):
        return math.inf
    unit = 1.0
    while True:
        total = _power_sum(rows, row, query, p, unit)
        if p == 1 or p == math.inf:
            return total
        if unit != 1 or _SMALLEST_SAFE_SUM < total < math.inf:
            return unit * (math.sqrt(total) if p == 2 else math.pow(total, 1 / p))
        # The powers overflowed or underflowed: try again in units of the widest gap.
        unit = _power_sum(rows, row, query, math.inf, 1.0)
        if unit == 0 or unit == math.inf:
            return unit
        if p < _LARGEST_POWER_OF_TWO:  # dividing by a power of two is exact, which keeps ties
            unit = math.ldexp(0.5, math.frexp(unit)[1])


@inlined
def is_finite(query: Doubles) -> bool:
    finite = True
    for column in range(len(query)):
        finite &= math.isfinite(query[column])
    return finite
