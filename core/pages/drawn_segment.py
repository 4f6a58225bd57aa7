"""A segment of a drawing. Its characters keep their own strokes, parted where one joins two."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from digitree.core.features.ink import Floats, Stroke
from digitree.core.features.strokes import bounding_box, rasterise, resample
from digitree.core.pages.networks import STRIP_HEIGHT
from digitree.core.pages.pieces import Piece, drawn_piece
from digitree.core.pages.region import WRITING_HEIGHT, Region, StripMapping, View
from digitree.core.pages.segment import Cut, Segment, Strip, nearest_middles

_PEN = 1.9  # pixels of a strip
_STEP = 0.8  # pixels of a strip between the points that a stroke is drawn and cut by
_SHORTEST_PART = 14  # such points; less of a stroke is no digit's own
_FLATTEST = 1 / 24  # the least height for its width that a segment is given


class DrawnSegment(Segment):
    def __init__(self, strokes: Mapping[int, Stroke], angle: float) -> None:
        box = Region.around(np.concatenate(list(strokes.values())), angle).box
        missing = max(box.width * _FLATTEST - box.height, 0) if box.width else not box.height
        super().__init__(
            Region(box._replace(top=box.top - missing / 2, bottom=box.bottom + missing / 2), angle)
        )
        self._strokes = strokes
        spacing = _STEP * self.region.box.height / WRITING_HEIGHT
        self._paths = {index: resample(stroke, spacing) for index, stroke in strokes.items()}

    def image(self, region: Region, view: View) -> tuple[StripMapping, Floats]:
        mapping = StripMapping.of(region, view, margin=7)
        points = mapping.to_strip(np.concatenate(list(self._paths.values())))
        return mapping, rasterise(points, (STRIP_HEIGHT, mapping.width), _PEN)

    def cut(self, strip: Strip, middles: NDArray[np.float64]) -> Cut:
        maps, shape = strip.maps, strip.maps.number_ink.shape
        parts: dict[int, list[tuple[int, Stroke]]] = defaultdict(list)
        owned, others = {}, []
        for index, path in self._paths.items():
            x, y = strip.mapping.to_strip(path).astype(np.intp).T
            at = y.clip(0, shape[0] - 1), x.clip(0, shape[1] - 1)
            number, word = float(maps.number_ink[at].mean()), float(maps.word_ink[at].mean())
            owners = nearest_middles(maps.middles[at], middles)
            if number > max(word, 0.25) and owners.max() >= 0:
                owned[index] = owners
            elif number + word > 0.4 or not len(middles) or len(path) * _STEP < WRITING_HEIGHT:
                others.append(index)  # anything longer and fainter is a circle or an underline
        # A character keeps even a short part of a stroke when it has no stroke of its own.
        inked = {_most_common(owners) for owners in owned.values()}
        for index, owners in owned.items():
            for owner, stroke in self._parts(index, owners, inked):
                parts[owner].append((index, stroke))
        characters = [drawn_piece(parts[n]) if n in parts else None for n in range(len(middles))]
        return Cut(characters, self._words(others))

    def whole(self) -> Piece:
        return drawn_piece(self._strokes.items())

    def _parts(
        self, index: int, owners: NDArray[np.intp], inked: set[int]
    ) -> list[tuple[int, Stroke]]:
        main, counts = _most_common(owners), np.bincount(owners[owners >= 0]).tolist()
        sharing = [
            n
            for n, count in enumerate(counts)
            if count >= (2 * _SHORTEST_PART if n in inked else 2)
        ]
        if len({main, *sharing}) == 1:
            return [(main, self._strokes[index])]
        # Each point goes to the sharing character that has most of the points around it.
        sharing, window = sorted({main, *sharing}), np.ones(min(7, len(owners)))
        best = np.argmax([np.convolve(owners == n, window, "same") for n in sharing], axis=0)
        ends = [0, *(np.flatnonzero(np.diff(best)) + 1).tolist(), len(best)]
        return [(sharing[best[a]], self._paths[index][a : b + 1]) for a, b in pairwise(ends)]

    def _words(self, indices: list[int]) -> list[Piece]:
        """Strokes that stand close together form one piece."""
        words: list[list[int]] = []
        reach = -np.inf
        for box, index in sorted((bounding_box(self._strokes[i]), i) for i in indices):
            if box.left > reach:
                words.append([])
            words[-1].append(index)
            reach = max(reach, box.right + 0.4 * self.region.box.height)
        return [
            drawn_piece((index, self._strokes[index]) for index in sorted(word)) for word in words
        ]


def _most_common(owners: NDArray[np.intp]) -> int:
    return int(np.bincount(owners[owners >= 0]).argmax())
