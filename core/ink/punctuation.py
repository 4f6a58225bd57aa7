"""Telling decimal points, commas and minus signs from the digits of a line."""

from collections.abc import Sequence

from digitree.core.ink.marks import Mark, Misfit, gap, overlap_across, united


def sign_of(mark: Mark, tall: Sequence[Mark], height: float, misfit: Misfit) -> str | None:
    """The sign that a mark stands for: "" for a stray one, and None for a part of a digit.

    `tall` holds the line's full-height marks, and `height` is their usual height.
    """
    box = mark.box
    if box.height > 0.62 * height:
        return None
    others = [other for other in tall if other is not mark]
    if not others:
        return None
    before = max((m for m in others if _middle(m) < _middle(mark)), key=_middle, default=None)
    after = min((m for m in others if _middle(m) >= _middle(mark)), key=_middle, default=None)
    beside = [other for other in (before, after) if other]
    top = sum(other.box.top for other in beside) / len(beside)
    bottom = sum(other.box.bottom for other in beside) / len(beside)
    height = (bottom - top + height) / 2
    # Levels run from 0 at the top of the neighbours to 1 on their baseline.
    upper, lower = ((y - top) / (bottom - top) for y in (box.top, box.bottom))
    level = (upper + lower) / 2
    flat = box.width > 2 * box.height
    if flat and box.width > 1.8 * height and level > 0.9 and len(others) > 1:
        return ""  # an underline
    between = bool(before and after)
    touching = 0.09 if flat and between else 0.05
    if any(_completes(mark, other, height, touching, misfit) for other in beside):
        return None
    covered = max(overlap_across(box, other.box) for other in beside)
    clear = all(not other.box.left <= _middle(mark) <= other.box.right for other in beside)
    if flat and box.width > 0.2 * height and 0.22 < level < 0.8 and covered < 0.3 * box.width:
        return "-"
    if not (clear or between):
        return "" if mark.size < 0.16 * height else None
    if mark.size < 0.3 * height and level > 0.72:
        tail = box.height > 0.14 * height and box.height > 1.4 * box.width
        hangs = box.height > 0.2 * height and lower > 1.1
        return "," if tail or hangs else "."
    if not flat and box.width < 0.45 * height and upper > 0.6 and lower > 1.02:
        return ","
    if mark.size < 0.16 * height:
        # Some writers raise the point, and dropping it would change the number.
        return "." if between and clear and level > 0.35 else ""
    return None


def _completes(mark: Mark, digit: Mark, height: float, touching: float, misfit: Misfit) -> bool:
    """Whether the mark touches a digit, carries on its last stroke, or is what the digit lacks."""
    apart = gap(mark, digit) / height
    if not touching < apart < 0.3:
        return apart <= touching
    lowest_x, lowest_y = digit.points[digit.points[:, 1].argmax()]
    if mark.box.top > lowest_y and abs(_middle(mark) - lowest_x) < 0.09 * height:
        return True
    return mark.size > 0.2 * height and misfit(united([mark, digit])) < misfit(digit) - 0.25


def _middle(mark: Mark) -> float:
    return (mark.box.left + mark.box.right) / 2
