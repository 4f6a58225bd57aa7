"""Taught samples as a grid of thumbnails, each drawn only once it scrolls into view."""

from time import localtime, strftime
from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelectionModel,
    QObject,
    QPointF,
    QRectF,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from digitree.core.features.ink import Bitmap
from digitree.core.labels import Label
from digitree.core.phrases import with_article
from digitree.core.store.samples import TaughtSample
from digitree.core.workspace.jobs import JobQueue
from digitree.gui import theme
from digitree.gui.images import paint_thumbnail
from digitree.gui.neighbors import ModelIndex, Role
from digitree.gui.widgets import paint_fitting, tooltip

_SIDE = 72
_CELL = QSize(_SIDE + 10, _SIDE + 10)


def _thumbnails(samples: list[TaughtSample]) -> dict[TaughtSample, Bitmap]:
    from digitree.core.features.grid import ink_to_grid

    return {sample: ink_to_grid(sample.ink, 32) for sample in samples}


class TaughtModel(QAbstractListModel):
    images_arrived = Signal()

    def __init__(self, jobs: JobQueue, parent: QObject) -> None:
        super().__init__(parent)
        self.samples: list[TaughtSample] = []
        self.suspects: dict[int, Label] = {}  # by id, what a sample looks like
        self._jobs = jobs
        self._images: dict[tuple[int, float], Bitmap | None] = {}
        self._wanted: list[TaughtSample] = []
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._fetch)

    def replace(self, samples: list[TaughtSample]) -> None:
        self.beginResetModel()
        self.samples = samples
        self.endResetModel()

    def image(self, sample: TaughtSample) -> Bitmap | None:
        """None at first; `images_arrived` tells when it is ready."""
        key = sample.id, sample.created
        if key not in self._images:
            self._images[key] = None
            self._wanted.append(sample)
            self._timer.start()
        return self._images[key]

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.samples)

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not index.isValid():
            return None
        sample = self.samples[index.row()]
        when = strftime("%Y-%m-%d at %H:%M", localtime(sample.created))
        by = f" by {sample.writer}" if sample.writer else ""
        text = f"Taught as {with_article(sample.label)}{by} on {when}"
        if (other := self.suspects.get(sample.id)) is not None:
            text += f"\nIt looks like {with_article(other)}"
        return tooltip(text) if role == Role.ToolTipRole else text

    def _fetch(self) -> None:
        wanted, self._wanted = self._wanted, []
        self._jobs.submit(lambda _: _thumbnails(wanted), self._store)

    def _store(self, images: dict[TaughtSample, Bitmap]) -> None:
        self._images |= {(sample.id, sample.created): image for sample, image in images.items()}
        self.images_arrived.emit()


class _TaughtTile(QStyledItemDelegate):
    def __init__(self, model: TaughtModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return _CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colors = theme.colors()
        sample = self._model.samples[index.row()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        tile = QRectF(option.rect.left() + 5, option.rect.top() + 5, _SIDE, _SIDE)
        paint_thumbnail(painter, tile, self._model.image(sample))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected or option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(colors.accent, 2.5 if selected else 1))
            painter.drawRoundedRect(tile, 8, 8)
        ink, fill = (
            (colors.on_accent, colors.accent) if selected else (colors.accent, colors.accent_soft)
        )
        _paint_badge(painter, tile.bottomRight() - QPointF(0, 17), str(sample.label), ink, fill)
        if (other := self._model.suspects.get(sample.id)) is not None:
            corner = tile.topRight() - QPointF(0, 3)
            _paint_badge(painter, corner, f"{other}?", colors.card, colors.warning)
        painter.restore()


def _paint_badge(painter: QPainter, corner: QPointF, text: str, ink: QColor, fill: QColor) -> None:
    """`corner` is near its top right."""
    painter.setFont(theme.font(12, bold=True))
    width = min(max(painter.fontMetrics().horizontalAdvance(text) + 10, 20), _SIDE)
    badge = QRectF(corner.x() + 3 - width, corner.y(), width, 20)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(badge, 10, 10)
    painter.setPen(ink)
    paint_fitting(painter, badge, text)


class Gallery(QListView):
    def __init__(self, jobs: JobQueue) -> None:
        super().__init__()
        self._model = TaughtModel(jobs, self)
        self._model.images_arrived.connect(self.viewport().update)
        self.setModel(self._model)
        self.setItemDelegate(_TaughtTile(self._model))
        self.setObjectName("samples")
        self.setAccessibleName("Taught samples")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setLayoutMode(QListView.LayoutMode.Batched)
        self.setBatchSize(500)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)

    def chosen(self) -> list[TaughtSample]:
        spans = self.selectionModel().selection().toList()
        return [s for span in spans for s in self._model.samples[span.top() : span.bottom() + 1]]

    def show_samples(self, samples: list[TaughtSample], suspects: dict[int, Label]) -> None:
        """Relabelling keeps the selection. Otherwise the cursor alone keeps its place."""
        self._model.suspects = suspects
        if [s.id for s in samples] == [s.id for s in self._model.samples]:
            self._model.samples = samples
            self.viewport().update()
            return
        place = min(self.currentIndex().row(), len(samples) - 1)
        self._model.replace(samples)
        if place >= 0:
            unselected = QItemSelectionModel.SelectionFlag.NoUpdate
            self.selectionModel().setCurrentIndex(self._model.index(place), unselected)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isdigit():  # number keys relabel, so they must reach the dialog
            event.ignore()
        else:
            super().keyPressEvent(event)
