"""Telling decimal points, commas and minus signs from the digits of a line."""

from collections.abc import Sequence

from digitree.core.pictures.marks import DigitCost, Mark, gap, overlap_across, united


def sign_of(mark: Mark, tall: Sequence[Mark], height: float, digit_cost: DigitCost) -> str | None:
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
    # A neighbour may be only a part of its digit, such as the arm of a 4.
    beside = [
        united([m for m in others if overlap_across(m.box, other.box) > -0.08 * height])
        for other in beside
    ]
    top = sum(other.box.top for other in beside) / len(beside)
    bottom = sum(other.box.bottom for other in beside) / len(beside)
    height = (bottom - top + height) / 2
    # Levels run from 0 at the top of the neighbours to 1 on their baseline.
    upper, lower = ((y - top) / (bottom - top) for y in (box.top, box.bottom))
    level = (upper + lower) / 2
    flat, between = box.width > 2 * box.height, bool(before and after)
    if flat and box.width > 1.8 * height and level > 0.9 and len(others) > 1:
        return ""  # an underline
    touching = 0.05
    if between:  # where a decimal point is squeezed in, and a crossbar is likelier than a dash
        touching = 0.025 if upper > 0.75 else 0.09 if flat else 0.05
    if any(_completes(mark, other, height, touching, digit_cost) for other in beside):
        return None
    covered = max(overlap_across(box, other.box) for other in beside)
    if flat and box.width > 0.2 * height and 0.22 < level < 0.8 and covered < 0.3 * box.width:
        return "-"
    tiny = mark.size < 0.16 * height
    if tiny and (level > 1.25 or covered < -(1.2 if between else 0.5) * height):
        return ""
    clear = all(not other.box.left <= _middle(mark) <= other.box.right for other in beside)
    if not clear and (not between or any(_surrounds(other, mark, height) for other in beside)):
        return "" if tiny else None
    if mark.size < 0.3 * height and level > 0.72:
        tail = box.height > 0.14 * height and box.height > 1.4 * box.width
        hangs = box.height > 0.2 * height and lower > 1.1
        return "," if tail or hangs else "."
    if not flat and box.width < 0.45 * height and upper > 0.6 and lower > 1.02:
        return ","
    if tiny:
        # Some writers raise the point, and dropping it would change the number.
        return "." if between and clear and level > 0.35 else ""
    return None


def _surrounds(digit: Mark, mark: Mark, height: float) -> bool:
    """Whether the digit has ink on both sides of the mark, level with its middle."""
    x, y = digit.points.T
    level = x[abs(y - (mark.box.top + mark.box.bottom) / 2) < 0.05 * height]
    return bool((level < _middle(mark)).any() and (level > _middle(mark)).any())


def _completes(
    mark: Mark, digit: Mark, height: float, touching: float, digit_cost: DigitCost
) -> bool:
    """Whether the mark touches a digit, carries on its last stroke, or is what the digit lacks."""
    apart = gap(mark, digit) / height
    if not touching < apart < 0.3:
        return apart <= touching
    lowest_x, lowest_y = digit.points[digit.points[:, 1].argmax()]
    if mark.box.top > lowest_y and abs(_middle(mark) - lowest_x) < 0.09 * height:
        return True
    if mark.size < 0.2 * height:
        return False
    return digit_cost(united([mark, digit])) < min(digit_cost(digit) - 0.25, 0.8)


def _middle(mark: Mark) -> float:
    return (mark.box.left + mark.box.right) / 2
