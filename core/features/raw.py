"""The `raw` features: ink is only cropped and scaled, to be stored as the references are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from digitree.core.features.ink import Bitmap, Ink, Stroke
from digitree.core.features.strokes import rasterise, resample_all

_DRAWN_SIDE = 40  # pixels
_PEN_WIDTH = 6.0  # pixels: about as bold as the digits of the classic sets


@dataclass(frozen=True)
class RawFormat:
    shape: tuple[int, int]
    paper: float = 0
    ink: float = 255
    fill: float = 1  # the share of the frame that a digit's longer side takes
    whole: bool = True  # whether values are whole numbers

    def image(self, ink: Ink) -> Bitmap:
        """The ink in the middle of the frame, with its own proportions."""
        source = Image.fromarray(_drawn(ink) if isinstance(ink, tuple) else ink)
        source = source.crop(source.getbbox())
        height, width = self.shape
        step = max(source.width / width, source.height / height) / self.fill
        frame = Image.new("L", (round(width * step), round(height * step)))
        frame.paste(
            source, ((frame.width - source.width) // 2, (frame.height - source.height) // 2)
        )
        return np.asarray(frame.resize((width, height), Image.Resampling.BOX))

    def values(self, images: Bitmap) -> NDArray[Any]:
        values = self.paper + (self.ink - self.paper) / 255 * images
        return np.rint(values) if self.whole else values


def _drawn(strokes: tuple[Stroke, ...]) -> Bitmap:
    points = np.concatenate(strokes)
    scale = (_DRAWN_SIDE - _PEN_WIDTH - 2) / (np.ptp(points, axis=0).max() or 1)
    placed = [(stroke - points.min(axis=0)) * scale + _PEN_WIDTH / 2 + 1 for stroke in strokes]
    cells = rasterise(resample_all(placed, 1), (_DRAWN_SIDE, _DRAWN_SIDE), _PEN_WIDTH)
    return (cells * 255 + 0.5).astype(np.uint8)
