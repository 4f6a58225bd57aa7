"""The boxes around the digits on the canvas."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QTransform

from digitree.core.reading.results import Reading, Sign
from digitree.gui import theme

_TAG_HEIGHT, _SMALL_TAG_HEIGHT = 20, 13
_WIDEST_TAG = 350
_LARGE_BOX, _TINY_BOX = 64, 24  # heights at which a tag would start to hide other digits
MOST_TAGS = 100  # past this, boxes are plain, to stay legible and quick
_POINT_ZONE = 0.25  # the foot of a box, where a tap draws a decimal point


class CharacterBox(NamedTuple):
    """Where a digit, a sign or unread ink is on the screen."""

    left: float
    top: float
    right: float
    bottom: float
    text: str  # empty for unread ink
    sure: bool
    selected: bool
    is_sign: bool

    @property
    def frame(self) -> QRectF:
        return QRectF(self.left, self.top, self.right - self.left, self.bottom - self.top)

    @property
    def tag(self) -> QRectF:
        large = self.bottom - self.top >= _LARGE_BOX and not self.is_sign
        height, rise = (_TAG_HEIGHT, _TAG_HEIGHT + 3) if large else (_SMALL_TAG_HEIGHT, 10)
        width = round(height * ((1.1 if self.sure else 1.5) + 0.4 * (len(self.text) - 1)))
        return QRectF(max(self.left, 2), max(self.top - rise, 2), width, height)

    @property
    def bounds(self) -> QRectF:
        return self.frame.united(self.tag).adjusted(-3, -3, 3, 3)


def place_boxes(
    reading: Reading | None, selected: int, view: QTransform, margin: float
) -> list[CharacterBox]:
    """A box for each character, in their order, and then one for each piece of unread ink."""
    if reading is None:
        return []
    scale, x, y = view.m11(), view.dx(), view.dy()
    characters = [(c, c.sure or n.typed) for n in reading.numbers for c in n.characters]
    corners = np.array([c.box for c, _ in characters] + [*reading.unread]).reshape(-1, 4) * scale
    places = (corners + np.array([x - margin, y - margin, x + margin, y + margin])).round().tolist()
    boxes = [
        CharacterBox._make((*place, c.text, sure, False, isinstance(c, Sign)))
        for place, (c, sure) in zip(places, characters, strict=False)
    ]
    if len(boxes) > 1:
        boxes[selected] = boxes[selected]._replace(selected=True)
    unread = places[len(boxes) :]
    return boxes + [CharacterBox._make((*place, "", True, False, False)) for place in unread]


def box_at(boxes: Sequence[CharacterBox], point: QPointF, keep_foot_free: bool) -> int | None:
    """The smallest box that a tap here would select."""
    x, y = point.x(), point.y()
    foot = _POINT_ZONE if keep_foot_free else 0
    hits = [
        ((box.right - box.left) * (box.bottom - box.top), index)
        for index, box in enumerate(boxes)
        if (
            box.text
            and not (box.is_sign and keep_foot_free)
            and box.left <= x <= box.right
            and box.top <= y <= box.bottom - foot * (box.bottom - box.top)
        )
        or (_is_tagged(box, len(boxes)) and box.tag.contains(point))
    ]
    return min(hits)[1] if hits else None


def paint_boxes(
    painter: QPainter, boxes: Sequence[CharacterBox], area: QRectF, on_picture: bool
) -> None:
    colors = theme.LIGHT if on_picture else theme.colors()  # photos are mostly of white paper
    left, top, right, bottom = (
        area.left() - _WIDEST_TAG,
        area.top() - 25,
        area.right(),
        area.bottom(),
    )
    visible = [
        box
        for box in boxes
        if box.right >= left
        and box.bottom >= top
        and box.left <= right + 3
        and box.top <= bottom + _TAG_HEIGHT + 6
    ]
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(colors.muted, 0, Qt.PenStyle.DotLine))
    painter.drawRects([box.frame for box in visible if not box.text])
    plain = [box for box in visible if box.text and not _is_tagged(box, len(boxes))]
    painter.setPen(QPen(theme.translucent(colors.accent, 0.5), 0))
    painter.drawRects([box.frame for box in plain if box.sure])
    painter.setPen(QPen(colors.warning, 0, Qt.PenStyle.DashLine))
    painter.drawRects([box.frame for box in plain if not box.sure])

    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for box in sorted(visible, key=lambda box: box.selected):
        if _is_tagged(box, len(boxes)):
            _paint_tagged(painter, box, colors, on_picture)


def _is_tagged(box: CharacterBox, count: int) -> bool:
    fits = box.is_sign or box.bottom - box.top >= _TINY_BOX
    return box.selected or (bool(box.text) and count <= MOST_TAGS and fits)


def _paint_tagged(
    painter: QPainter, box: CharacterBox, colors: theme.Colors, on_picture: bool
) -> None:
    strong, soft = (
        (colors.accent, colors.accent_soft) if box.sure else (colors.warning, colors.warning_soft)
    )
    line = strong if box.selected else theme.translucent(strong, 0.7 if on_picture else 0.35)
    dashes = Qt.PenStyle.SolidLine if box.sure else Qt.PenStyle.DashLine
    width, inset = (2, 0) if box.selected else (1, 0.5)
    frame, tag = box.frame.adjusted(inset, inset, -inset, -inset), box.tag
    corner = tag.height() / 3
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if on_picture:  # a halo, for paper of any shade
        painter.setPen(QPen(theme.translucent(colors.card, 0.6), width + 2))
        painter.drawRoundedRect(frame, corner, corner)
    painter.setPen(QPen(line, width, dashes))
    painter.drawRoundedRect(frame, corner, corner)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(strong if box.selected else soft)
    painter.drawRoundedRect(tag, corner, corner)
    painter.setFont(theme.font(12 if tag.height() == _TAG_HEIGHT else 10, bold=True))
    painter.setPen(colors.on_accent if box.selected else strong)
    painter.drawText(box.tag, Qt.AlignmentFlag.AlignCenter, f"{box.text}{'' if box.sure else '?'}")
