"""A plain drawing of each digit, for an empty canvas to offer."""

import numpy as np

from digitree.core.features.ink import Stroke


def _arc(x: float, y: float, width: float, height: float, start: float, end: float) -> Stroke:
    """Part of an ellipse; angles are degrees, clockwise from three o'clock."""
    angles = np.radians(np.linspace(start, end, 24))
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


_DIGITS: list[list[list[Stroke | tuple[int, int]]]] = [
    [[_arc(50, 50, 26, 42, -85, -450)]],
    [[(32, 32), (56, 8), (54, 92)]],
    [[_arc(49, 30, 22, 22, -170, 35), (26, 91), (78, 90)]],
    [[_arc(47, 28, 23, 20, -155, 90), _arc(47, 70, 26, 22, -90, 155)]],
    [[(42, 8), (24, 62), (80, 61)], [(64, 32), (62, 92)]],
    [[(35, 9), _arc(47, 66, 26, 26, -130, 145)], [(35, 9), (74, 8)]],
    [[_arc(66, 66, 39, 58, -90, -180), _arc(50, 70, 23, 22, 180, -175)]],
    [[(25, 10), (76, 9), (44, 92)], [(38, 53), (78, 52)]],
    [[_arc(50, 28, 20, 20, -20, -270), _arc(50, 70, 24, 22, -90, 270),
      _arc(50, 28, 20, 20, 90, -20)]],
    [[_arc(50, 30, 22, 22, -10, -370), _arc(48, 68, 24, 24, 0, 150)]],
]  # fmt: skip


def example_strokes(label: int) -> list[Stroke]:
    """The strokes of `label` in a 100×100 box."""
    return [np.vstack(parts).astype(np.float64) for parts in _DIGITS[label]]
