"""A stretch of one line, short and even enough for the line network to read at once."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Floats
from digitree.core.pages.networks import STRIP_HEIGHT, LineMaps, run_line_network
from digitree.core.pages.pieces import Piece
from digitree.core.pages.region import Region, StripMapping, View

PLAINLY_WRITING = 0.8  # a score that the page network seldom gives to anything else

_REFIT = 0.16  # of the height: writing that is off by more is shown to the network again


class Strip(NamedTuple):
    mapping: StripMapping
    maps: LineMaps
    image: Floats


class Cut(NamedTuple):
    characters: list[Piece | None]  # None where no ink points to the character
    others: list[Piece]  # words, and marks that belong to no character


class Segment(ABC):
    is_one_digit = False  # known without a look
    is_draft = False  # the pen is still down in it, so one look will do
    score = 1.0  # the page network's chance that there is writing here

    def __init__(self, region: Region) -> None:
        self.region = region
        self._strips: dict[View, Strip] = {}

    def strip(self, view: View) -> Strip:
        if not self._strips:
            self._fit()
        if view not in self._strips:
            self._strips[view] = self._look(self.region, view)
        return self._strips[view]

    @abstractmethod
    def image(self, region: Region, view: View) -> tuple[StripMapping, Floats]:
        """The strip's pixels, ink high."""

    @abstractmethod
    def cut(self, strip: Strip, middles: NDArray[np.float64]) -> Cut:
        """Share the ink among characters with these middles along the strip."""

    @abstractmethod
    def whole(self) -> Piece | None:
        """All of its writing, to be taken for one digit."""

    def _look(self, region: Region, view: View) -> Strip:
        mapping, image = self.image(region, view)
        return Strip(mapping, run_line_network(image), image)

    def _fit(self) -> None:
        """The first region can include a circle or a rule, or miss a tail. The ink map does not."""
        strip, box = self._look(self.region, View()), self.region.box
        ink = strip.maps.number_ink + strip.maps.word_ink
        rows = np.flatnonzero(ink.max(axis=1) > 0.35)
        if not self.is_draft and len(rows) >= STRIP_HEIGHT // 4:
            ends = strip.mapping.to_page(np.array([(0, rows[0] + 0.5), (0, rows[-1] + 0.5)]))
            _, top, _, bottom = Region.around(ends, self.region.angle).box
            if abs(top - box.top) + abs(bottom - box.bottom) > _REFIT * box.height:
                self.region = self.region._replace(box=box._replace(top=top, bottom=bottom))
                strip = self._look(self.region, View())
        self._strips[View()] = strip


def nearest_middles(pointed: Floats, middles: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each x that ink points to, its character; or -1 when none is near."""
    if not len(middles):
        return np.full(pointed.shape, -1)
    owners = np.searchsorted((middles[1:] + middles[:-1]) / 2, pointed)
    return np.where(np.abs(pointed - middles[owners]) < 8, owners, -1)


def runs(marked: NDArray[np.bool_], gap: int) -> list[slice]:
    """The stretches of true values, bridging gaps of up to `gap`."""
    places = np.flatnonzero(marked)
    parts = np.split(places, np.flatnonzero(np.diff(places) > gap + 1) + 1)
    return [slice(int(part[0]), int(part[-1]) + 1) for part in parts if len(part)]
