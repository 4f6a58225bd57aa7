"""Running the two networks: the page network finds lines, and the line network looks along one."""

from typing import NamedTuple

import numpy as np

from digitree.core.features.ink import Floats
from digitree.core.features.network import run_network

ALPHABET = "0123456789.,-+×/:()%=$"  # the blank of CTC comes after these
STRIP_HEIGHT = 40  # pixels
FRAME = 2  # pixels along a strip for each row of scores
OFFSET_UNIT = 8  # pixels
CELL = 4  # pixels a side for each output of the page network
USUAL_HEIGHT = 18  # pixels; the page network gives heights as log ratios to this


class LineMaps(NamedTuple):
    probabilities: Floats  # (frames, characters and blank)
    number_ink: Floats  # for each pixel, from 0 to 1
    word_ink: Floats
    middles: Floats  # for each pixel, the x of its character's middle


def run_line_network(image: Floats) -> LineMaps:
    width = image.shape[1]
    padded = np.zeros((1, 1, STRIP_HEIGHT, max(width + -width % 4, 32)), np.float32)
    padded[..., :width] = image
    probabilities, inks, offsets = run_network("line", padded)
    middles = np.add(offsets[0, :, :width] * OFFSET_UNIT, np.arange(0.5, width), dtype=np.float32)
    number_ink, word_ink = inks[0, :, :, :width]
    return LineMaps(probabilities[0, : -(-width // FRAME)], number_ink, word_ink, middles)


def run_page_network(contrast: Floats) -> Floats:
    """For each cell: a line's logit, height, offset and slope, and the logit of light ink."""
    height, width = contrast.shape
    padded = np.zeros((1, 2, *(side + 16 + -side % 16 for side in contrast.shape)), np.float32)
    padded[0, 0, 8 : 8 + height, 8 : 8 + width] = contrast
    padded[0, 1, 8 : 8 + height, 8 : 8 + width] = 1
    (maps,) = run_network("page", padded)
    return maps[0, :, 8 // CELL : -(-(8 + height) // CELL), 8 // CELL : -(-(8 + width) // CELL)]
