"""Why this neighbour? It is laid over the query, beside what makes up their distance."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from digitree.core.features.axes import distance_shares
from digitree.core.model.results import Neighbor, Query
from digitree.core.phrases import with_article
from digitree.gui import theme
from digitree.gui.coordinates import paint_coordinates, signed_color
from digitree.gui.dialog import Dialog
from digitree.gui.figure_files import make_saveable
from digitree.gui.images import fitted, ink_image, paint_thumbnail
from digitree.gui.widgets import Card, label
from digitree.gui.wording import distance_text

_LISTED, _LINE, _GAP = 5, 24, 14
_COMPARED = {
    "cells": "Each cell is one coordinate.",
    "directions": "A coordinate says how much edge runs one way in one of 36 zones.",
    "shape": "The network turned each grid into 32 values, which have no picture of their own.",
    "columns": "Each column is one coordinate, in its own units.",
}
_Align = Qt.AlignmentFlag


class _Explanation(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The query and its neighbour")
        self.setMinimumSize(600, 300)
        self._pair: tuple[Query, Neighbor] | None = None
        self._shares = np.zeros(0)
        self.largest: list[tuple[str, float]] = []

    def show_pair(self, query: Query, neighbor: Neighbor) -> None:
        self._pair = query, neighbor
        shares = self._shares = distance_shares(query.coordinates, neighbor.coordinates, query.p)
        self.largest = [
            (
                f"{query.axes.name(axis)}: {query.coordinates[axis]:.4g} "
                f"against {neighbor.coordinates[axis]:.4g}",
                shares.item(axis),
            )
            for axis in np.argsort(-np.abs(shares), kind="stable")[:_LISTED].tolist()
            if shares[axis]
        ]
        self.setAccessibleDescription("; ".join(f"{abs(s):.0%} from {t}" for t, s in self.largest))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._pair is None:
            return
        query, neighbor = self._pair
        panels: dict[str, Callable[[QPainter, QRectF], object]] = {
            "The query": lambda p, area: paint_thumbnail(
                p, area, query.image, True, signed_color(1)
            ),
            "The neighbour": lambda p, area: paint_thumbnail(
                p, area, neighbor.image, True, signed_color(-1)
            ),
            "One over the other": self._paint_overlay,
            "Shares of the distance": lambda p, area: paint_coordinates(
                p, area, query.axes, self._shares
            ),
        }
        if query.image.ndim == 1:
            del panels["One over the other"]
        room = self.height() - (_LISTED + 2) * _LINE - _GAP
        side = min((self.width() + _GAP) / len(panels) - _GAP, room)
        with QPainter(self) as painter:
            for place, (title, paint) in enumerate(panels.items()):
                _paint_heading(painter, QPointF(place * (side + _GAP), 0), title)
                paint(painter, QRectF(place * (side + _GAP), _LINE, side, side))
            self._paint_largest(painter, side + _LINE + _GAP)

    def _paint_overlay(self, painter: QPainter, area: QRectF) -> None:
        assert self._pair
        ours, theirs = (shown.image for shown in self._pair)
        paint_thumbnail(painter, area, ours, True, signed_color(1))
        for ink, color in ((theirs, signed_color(-1)), (np.minimum(ours, theirs), None)):
            painter.drawImage(fitted(area, ours.shape), ink_image(ink, color))

    def _paint_largest(self, painter: QPainter, top: float) -> None:
        title = (
            "The largest differences" if self.largest else "They are the same in every coordinate"
        )
        _paint_heading(painter, QPointF(0, top), title)
        painter.setFont(theme.font())
        for place, (text, share) in enumerate(self.largest, 1):
            line = QRectF(0, top + place * _LINE, self.width(), _LINE)
            length = 90 * abs(share / self.largest[0][1])
            painter.fillRect(QRectF(48, line.center().y() - 4, length, 8), signed_color(share))
            painter.setPen(theme.colors().text)
            figure = QRectF(0, line.top(), 40, _LINE)
            painter.drawText(figure, _Align.AlignRight | _Align.AlignVCenter, f"{abs(share):.0%}")
            painter.drawText(line.adjusted(150, 0, 0, 0), _Align.AlignVCenter, text)


def _paint_heading(painter: QPainter, corner: QPointF, text: str) -> None:
    painter.setFont(theme.font(bold=True))
    painter.setPen(theme.colors().text)
    painter.drawText(corner + QPointF(0, 15), text)


class WhyView(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Why this neighbour?")
        self.setObjectName("why")
        self.title, self.about = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.explanation = _Explanation()
        make_saveable("Why this neighbour", self.explanation)
        self.fill(self.title, Card(self.explanation), self.about, growing=1, size=(800, 510))

    def explain(self, query: Query, neighbor: Neighbor) -> None:
        self.title.setText(
            f"This neighbour is {with_article(neighbor.label)}, "
            f"at a distance of {distance_text(neighbor.distance)}"
        )
        adding = {
            1: "The distance is the sum of the differences.",
            2: "The distance is the root of the sum of the squared differences.",
            math.inf: "The distance is the largest difference alone.",
        }.get(
            query.p, f"Each difference is raised to the power {query.p:g} before they are summed."
        )
        self.about.setText(
            f"{_COMPARED[query.axes.kind]} {adding} Blue is where the query has more, and orange "
            f"where the neighbour has. Its source: {neighbor.source}."
        )
        self.explanation.show_pair(query, neighbor)
        self.present()
