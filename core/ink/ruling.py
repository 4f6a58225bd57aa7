"""Taking the lines of ruled or squared paper out of a map of ink."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Floats = NDArray[np.float32]

_STEEPEST = 0.4  # about 22 degrees
_SAMPLES = 12_000
_MOST_RULES = 150


class _Rule(NamedTuple):
    """A line that runs roughly along the rows, and the pixels of a band around it."""

    rows: NDArray[np.intp]  # (band, width)
    profile: Floats  # the line's own darkness in that band, without the writing that crosses it
    edge_to_edge: bool
    inside: bool  # away from the border, where a tightly cropped digit has its straight strokes


def remove_rules(ink: Floats, floor: float) -> float:
    """Erase the rules in place, and return how dark they were: 0 for plain paper.

    A straight stroke of a large digit must stay, so lines count as rules only in company, or when
    they run right across a picture whose writing does not.
    """
    if min(ink.shape) < 40:
        return 0
    marked = ink > floor
    across, down = _find(ink, marked), _find(ink.T, marked.T)
    crossing = sum(rule.edge_to_edge and rule.inside for rule in across)
    cropped = marked[0].any() and marked[-1].any()
    ruled = len(across) >= 4 or crossing >= (2 if cropped else 1)
    if len(down) < 5:
        down = [rule for rule in down if ruled and rule.edge_to_edge]
    elif not ruled:
        ruled = any(rule.edge_to_edge for rule in across)
    if not ruled:
        across = []
    elif len(across) < 4:
        across = [rule for rule in across if rule.edge_to_edge]
    if not across and not down:
        return 0
    darkness = float(np.median([rule.profile.max(axis=0).mean() for rule in across + down]))
    original, lines = ink.copy(), np.zeros_like(ink)
    for rules, view in ((across, lines), (down, lines.T)):
        for rule in rules:
            columns = np.arange(view.shape[1])
            view[rule.rows, columns] = np.maximum(view[rule.rows, columns], rule.profile)
    ink[original < 1.35 * lines + floor] = 0
    for rules, view, whole in ((across, ink, original), (down, ink.T, original.T)):
        for rule in rules:
            _mend_crossings(view, whole, rule, max(floor, 0.5 * darkness))
    return darkness


def _find(ink: Floats, marked: NDArray[np.bool_]) -> list[_Rule]:
    """Straight, thin, unbroken lines over half of the picture's width, by a Hough transform."""
    height, width = ink.shape
    if marked.any(axis=0).mean() < 0.5:
        return []
    step = max(1, int(np.count_nonzero(marked)) // _SAMPLES)
    sampled = marked[:, :: min(step, max(1, width // 40))]
    y, x = np.nonzero(sampled[1:] & ~sampled[:-1])  # top edges, so that thickness does not vote
    thinning = len(y) // (2 * _SAMPLES) + 1
    if thinning > 4:
        return []  # a texture, not paper
    x = (x + 0.5) * (width / sampled.shape[1]) - width / 2
    cell = max(1.5, width / 400)
    slopes = np.arange(-int(_STEEPEST * width / cell / 2), int(_STEEPEST * width / cell / 2) + 1)
    slopes = slopes * (2 * cell / width)
    margin = _STEEPEST * width / 2 + 1
    bins = int((height + 2 * margin) / cell) + 2
    votes = np.array(
        [np.bincount(((y + margin - s * x) / cell).astype(np.intp), None, bins) for s in slopes]
    )
    votes = votes[:, :-1] + votes[:, 1:]
    best, strength = votes.argmax(axis=0), votes.max(axis=0)
    peaks = strength == ndimage.maximum_filter1d(strength, 5)
    peaks &= strength > 0.3 * sampled.shape[1]
    found = np.flatnonzero(peaks)
    found = found[np.diff(found, prepend=-9) > 2]
    if not len(found) or len(found) > _MOST_RULES:
        return []
    lines = [(slopes[best[peak]], (peak + 1) * cell - margin + 1) for peak in found]
    rules = [rule for line in lines if (rule := _follow(ink, marked, *line, cell, 0.5))]
    if len(rules) < 4:
        return rules
    # Slanted paper has short rules in the corners, with too few votes to be found by themselves.
    slope = int(np.median(best[found]))
    near = votes[max(slope - 2, 0) : slope + 3]
    strength = near.max(axis=0)
    peaks = (strength == ndimage.maximum_filter1d(strength, 7)) & (
        strength > 0.04 * sampled.shape[1]
    )
    for peak in np.flatnonzero(peaks):
        line = (slopes[max(slope - 2, 0) + near[:, peak].argmax()], (peak + 1) * cell - margin + 1)
        new = np.abs(found - peak).min() > 3
        if new and (rule := _follow(ink, marked, *line, cell, 0.04)) and rule.edge_to_edge:
            rules.append(rule)
    return rules


def _follow(
    ink: Floats, marked: NDArray[np.bool_], slope: float, middle: float, cell: float, least: float
) -> _Rule | None:
    height, width = ink.shape
    columns = np.arange(width)
    reach = int(2 * cell + 3)
    centre = np.rint(middle + slope * (columns - width / 2)).astype(np.intp)
    visible = (centre >= 0) & (centre < height)
    rows = np.clip(centre + np.arange(-reach, reach + 1)[:, None], 0, height - 1)
    band = marked[rows, columns]
    covered = band.any(axis=0) & visible
    run = np.flatnonzero(covered)
    if len(run) < least * width or len(run) < 0.85 * (run[-1] - run[0]):
        return None
    if np.median(band.sum(axis=0)[covered]) > min(1.5 * reach, 2 + 0.012 * width):
        return None
    # A running median follows a rule that bends or fades, and ignores the strokes that cross it.
    block = max(8, width // 24)
    values = np.pad(ink[rows, columns], ((0, 0), (0, -width % block)), mode="reflect")
    medians = np.median(values.reshape(len(rows), -1, block), axis=2)
    # Only a stroke that lies along the rule could pass for it, and that is darker or wider.
    usual = np.median(medians.max(axis=0)[covered[::block]]) if covered[::block].any() else 0
    medians = ndimage.median_filter(medians, (1, 5), mode="nearest")
    medians = np.minimum(ndimage.maximum_filter(medians, 3), 1.2 * usual)
    edge_to_edge = len(run) > 0.96 * visible.sum()
    inside = 0.1 * height < middle < 0.9 * height
    return _Rule(rows, medians.repeat(block, axis=1)[:, :width], edge_to_edge, inside)


def _mend_crossings(ink: Floats, original: Floats, rule: _Rule, floor: float) -> None:
    """Writing no darker than a rule was erased with it; put it back where it goes on past it."""
    columns = np.arange(ink.shape[1])
    band = ink[rule.rows, columns]
    thickness = int(np.median((rule.profile > 0.3 * rule.profile.max()).sum(axis=0))) + 1
    kept = band > floor
    if not kept.any():
        return
    near = ndimage.maximum_filter1d(kept, thickness | 1, axis=1)
    between = np.logical_or.accumulate(near) & np.logical_or.accumulate(near[::-1])[::-1]
    ink[rule.rows, columns] = np.where(between, original[rule.rows, columns], band)
