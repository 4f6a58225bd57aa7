"""A picture's detected writing, joined into segments and lines."""

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from digitree.core.errors import PictureError
from digitree.core.features.ink import Bitmap, Box
from digitree.core.pages.detection import Detection, common_angle, detect, strongest
from digitree.core.pages.lines import find_lines
from digitree.core.pages.picture_segment import PictureSegment
from digitree.core.pages.region import Region
from digitree.core.pictures.even_paper import THUMBNAIL, even_paper_ink, ink_high, thumbnail_ink

MAX_CHARACTERS = 10_000

_SEARCHED_SIDE = 2_000  # pixels; a larger picture is searched whole only if its writing is tiny
_FINEST_SIDE = 6_000
_SMALL_PICTURE = 48  # pixels high; its writing may be too small for the page network
_SKEW_SIDE = 600  # pixels
_TINY_WRITING = 11  # pixels high
_JOINED_GAP = 1.6  # times the height
_MARGIN = 1.2  # times the height, beyond the writing that was found; a sign may stand there


def picture_lines(grey: Image.Image) -> list[list[PictureSegment]]:
    """Each line's segments, in reading order."""
    if max(grey.size) <= THUMBNAIL and (ink := thumbnail_ink(np.asarray(grey))) is not None:
        return [[_cropped_segment(ink)]] if ink.any() else []
    grey = _with_dark_ink(grey)
    detections = _find_writing(grey)
    if sum(d.region.box.width / d.region.box.height for d in detections) > 0.7 * MAX_CHARACTERS:
        raise PictureError(f"the picture has more than {MAX_CHARACTERS:,} characters")
    if (cropped := _cropped_ink(grey, detections)) is not None:
        return [[_cropped_segment(cropped)]]
    if not detections:
        return []
    angle = common_angle(detections)
    boxes = np.array([Region.uniting([d.region], angle).box for d in detections])
    lines = [sorted(line, key=boxes[:, 0].item) for line in find_lines(boxes)]
    return [_segments(grey, [detections[n] for n in line], boxes[line]) for line in lines]


def _with_dark_ink(grey: Image.Image) -> Image.Image:
    """Negatives are turned over, and then read exactly alike. Ink is the rarer side of an edge."""
    small = grey.reduce(-(-max(grey.size) // _SKEW_SIDE))
    detail = np.subtract(small, small.filter(ImageFilter.BoxBlur(8)), dtype=np.float32).ravel()
    return ImageOps.invert(grey) if detail @ (detail * detail) > 0 else grey


def _find_writing(grey: Image.Image) -> list[Detection]:
    scale = min(_SEARCHED_SIDE / max(grey.size), 1.4 if grey.height < _SMALL_PICTURE else 1)
    found = strongest(detect(grey, scale))
    tallest = max((detection.region.box.height for detection in found), default=0)
    finer = min(2.4 * scale, _FINEST_SIDE / max(grey.size), 2)
    if tallest * scale < _TINY_WRITING and finer > 1.2 * scale:
        return strongest(found + detect(grey, finer, coarsest=1.01 * scale))
    return found


def _cropped_ink(grey: Image.Image, detections: list[Detection]) -> Bitmap | None:
    """The ink of one clean digit that fills the picture.

    The networks need some paper around it: they take a bare 1 for a rule, and a fat one for paper.
    """
    if not detections:
        is_stripe = grey.height >= max(3 * grey.width, 8) and np.ptp(np.asarray(grey)) > 100
        return ink_high(np.asarray(grey)[None])[0] if is_stripe else None
    tallest = max(detection.region.box.height for detection in detections)
    fills = tallest > 0.8 * grey.height and grey.width < 1.2 * grey.height
    return even_paper_ink(np.asarray(grey)) if fills else None


def _cropped_segment(ink: Bitmap) -> PictureSegment:
    image = Image.fromarray(ink)
    region = Region(Box(*image.getbbox() or (0, 0, *image.size)))
    return PictureSegment(image, region, (0.3, 0.3), True, ink)


def _segments(grey: Image.Image, line: list[Detection], boxes: np.ndarray) -> list[PictureSegment]:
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
        picture = Region.around(
            np.array([(0, 0), grey.size, (0, grey.height), (grey.width, 0)]), region.angle
        ).box
        before = min(before, (region.box.left - picture.left) / region.box.height + 0.1)
        after = min(after, (picture.right - region.box.right) / region.box.height + 0.1)
        segments.append(PictureSegment(grey, region, (before, after), widest.light_ink))
    return segments


def _angle(group: list[Detection]) -> float:
    if len(group) < 3:
        return common_angle(group)
    x, y = np.array([detection.region.corners().mean(axis=0) for detection in group]).T
    return float(np.arctan(np.polyfit(x, y, 1)[0].clip(-0.6, 0.6)))
