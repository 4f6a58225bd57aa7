"""Taking the lines of ruled or squared paper out of a map of ink."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from digitree.core.features.ink import Floats

_STEEPEST = 0.4  # about 22 degrees
_SAMPLES = 12_000
_MOST_RULES = 150


class _Rule(NamedTuple):
    """A line that runs roughly along the rows, and the pixels of a band around it."""

    rows: NDArray[np.intp]  # (band, width)
    run: NDArray[np.bool_]  # the columns that it passes through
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
    across, down = _find(marked), _find(marked.T)
    crossing = sum(rule.edge_to_edge and rule.inside for rule in across)
    cropped = marked[0].any() and marked[-1].any()
    ruled = len(across) >= 4 or crossing >= (2 if cropped else 1)
    # A form's row of boxes has only a top and a bottom. Without them, uprights are a row of 1s.
    boxed = len(down) >= 5 and len(across) >= 2
    if len(down) < 5 or not (boxed or ruled or any(rule.edge_to_edge for rule in down)):
        # A margin line ends with the sheet, which may be short of the picture's edge.
        down = [
            rule
            for rule in down
            if ruled and (rule.edge_to_edge or (len(across) >= 6 and rule.run.mean() > 0.8))
        ]
    elif not ruled:
        ruled = any(rule.edge_to_edge for rule in across)
    if len(across) < 4 and not boxed:
        across = [rule for rule in across if ruled and rule.edge_to_edge]
    if not across and not down:
        return 0
    ruled_area = np.zeros(ink.shape, bool)
    erased = [_erase(ink, ruled_area, rule, floor) for rule in across]
    erased += [_erase(ink.T, ruled_area.T, rule, floor) for rule in down]
    darkness = float(np.median(erased))
    # What is left of the rules themselves neither leaves them nor is darker than they are.
    marked = ink > max(floor, 0.4 * darkness)
    labels, count = ndimage.label(marked, np.ones((3, 3)))
    written = labels[marked & (~ruled_area | (ink > 1.6 * darkness))]
    remnant = np.bincount(written, minlength=count + 1) < 4
    ink[marked] *= ~remnant[labels[marked]]
    return darkness


def _find(marked: NDArray[np.bool_]) -> list[_Rule]:
    """Straight, thin, unbroken lines over half of the picture's width, by a Hough transform."""
    height, width = marked.shape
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
    rules = [rule for line in lines if (rule := _follow(marked, *line, cell, 0.5))]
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
        if new and (rule := _follow(marked, *line, cell, 0.04)) and rule.edge_to_edge:
            rules.append(rule)
    return rules


def _follow(
    marked: NDArray[np.bool_], slope: float, middle: float, cell: float, least: float
) -> _Rule | None:
    height, width = marked.shape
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
    edge_to_edge = len(run) > 0.96 * visible.sum()
    return _Rule(rows, covered, edge_to_edge, 0.1 * height < middle < 0.9 * height)


def _erase(ink: Floats, ruled_area: NDArray[np.bool_], rule: _Rule, floor: float) -> float:
    """Clear the rule wherever it holds no more ink than usual, and return its darkness.

    Writing that crosses it or runs along it adds to its width, even when it is no darker.
    """
    place = rule.rows, np.arange(ink.shape[1])
    band = np.maximum(ink[place], 0)
    darkness = float(np.median(band.max(axis=0)[rule.run]))
    core = ndimage.maximum_filter1d(_along(band, 3) > 0.25 * darkness, 3, axis=0)
    amount = ndimage.uniform_filter1d((band * core).sum(axis=0), 3)
    usual = np.minimum(_along(amount[None], 5)[0], 1.15 * np.median(amount[rule.run]))
    ink[place] = np.where(core & (amount < 1.45 * usual + floor), 0, ink[place])
    ruled_area[place] |= core
    return darkness


def _along(band: Floats, blocks: int) -> Floats:
    """A running median, which follows a rule that bends or fades and ignores what crosses it."""
    width = band.shape[1]
    block = max(8, width // 24)
    padded = np.pad(band, ((0, 0), (0, -width % block)), mode="reflect")
    medians = np.median(padded.reshape(len(band), -1, block), axis=2)
    medians = ndimage.maximum_filter1d(ndimage.median_filter(medians, (1, blocks)), 3, axis=1)
    smooth: Floats = medians.repeat(block, axis=1)[:, :width]
    return smooth
