"""Detected writing, joined into segments and lines."""

import numpy as np
from PIL import Image

from digitree.core.pages.detection import Detection, Points, common_angle
from digitree.core.pages.lines import Boxes, find_lines
from digitree.core.pages.picture_segment import PictureSegment
from digitree.core.pages.region import Region

Line = list[PictureSegment]

_JOINED_GAP = 1.6  # times the height
_MARGIN = 1.2  # times the height, beyond the writing that was found; a sign may stand there


def join_lines(
    grey: Image.Image, detections: list[Detection], bounds: Points, overhang: float = 0.1
) -> list[Line]:
    """No segment reaches past the corners of `bounds` by more than `overhang` times its height."""
    if not detections:
        return []
    angle = common_angle(detections)
    boxes = np.array([Region.uniting([d.region], angle).box for d in detections])
    lines = [sorted(line, key=boxes[:, 0].item) for line in find_lines(boxes)]
    return [
        _segments(grey, [detections[n] for n in line], boxes[line], bounds, overhang)
        for line in lines
    ]


def _segments(
    grey: Image.Image, line: list[Detection], boxes: Boxes, bounds: Points, overhang: float
) -> Line:
    heights = [detection.region.box.height for detection in line]
    gaps = (boxes[1:, 0] - np.maximum.accumulate(boxes[:-1, 2])).tolist()
    starts = [0]
    for n, gap in enumerate(gaps, 1):
        lower, higher = sorted(heights[n - 1 : n + 1])
        if gap > (_JOINED_GAP if higher < 1.6 * lower else 0.3) * higher:
            starts.append(n)
    segments = []
    for start, stop in zip(starts, [*starts[1:], len(line)], strict=True):
        group = line[start:stop]
        widest = max(group, key=lambda detection: detection.region.box.width)
        region = Region.uniting([d.region for d in group], _angle(group))
        # Half of the way to the next segment, so that no ink is read twice.
        before, after = (
            min(gaps[n] / 2 / region.box.height, _MARGIN) if 0 <= n < len(gaps) else _MARGIN
            for n in (start - 1, stop - 1)
        )
        room = Region.around(bounds, region.angle).box
        before = min(before, (region.box.left - room.left) / region.box.height + overhang)
        after = min(after, (room.right - region.box.right) / region.box.height + overhang)
        score = max(detection.score for detection in group)
        segments.append(
            PictureSegment(grey, region, (before, after), widest.light_ink, score=score)
        )
    return segments


def _angle(group: list[Detection]) -> float:
    if len(group) < 3:
        return common_angle(group)
    x, y = np.array([detection.region.corners().mean(axis=0) for detection in group]).T
    return float(np.arctan(np.polyfit(x, y, 1)[0].clip(-0.6, 0.6)))
