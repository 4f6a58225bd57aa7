"""The test samples of a cell of the confusion matrix, each with its neighbours."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import (
    QListView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from digitree.core.evaluation import Report
from digitree.core.labels import Label
from digitree.core.phrases import counted
from digitree.gui import theme
from digitree.gui.images import paint_thumbnail
from digitree.gui.neighbors import ModelIndex, NeighborStrip, Role
from digitree.gui.widgets import Card, button, label, paint_fitting, row, rule, tooltip

_SIDE = 48
_CELL = QSize(_SIDE + 6, _SIDE + 20)


class _TestModel(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.report: Report | None = None
        self.samples: list[int] = []

    def replace(self, report: Report, samples: list[int]) -> None:
        self.beginResetModel()
        self.report, self.samples = report, samples
        self.endResetModel()

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.samples)

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        if not index.isValid() or self.report is None:
            return None
        sample = self.samples[index.row()]
        truth, answer = self.report.labels[sample], self.report.runs[0].predicted[sample]
        meaning = f"Labelled {truth}, read as {answer}: {self.report.names[sample]}"
        match role:
            case Role.DisplayRole:
                return str(truth) if truth == answer else f"{truth} → {answer}"
            case Role.ToolTipRole:
                return tooltip(meaning)
            case Role.AccessibleTextRole:
                return meaning
        return None


class _TestTile(QStyledItemDelegate):
    def __init__(self, view: QListView, model: _TestModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return self._view.gridSize()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        report, colors = self._model.report, theme.colors()
        assert report and report.evidence
        tile = QRectF(option.rect.left(), option.rect.top(), option.rect.width() - 6, _SIDE)
        paint_thumbnail(painter, tile, report.evidence.images[self._model.samples[index.row()]])
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if selected:
            focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setPen(QPen(colors.text if focused else colors.accent, 2))
            painter.drawRoundedRect(tile.adjusted(1, 1, -1, -1), 6, 6)
        painter.setFont(theme.font(11, bold=selected))
        painter.setPen(colors.accent if selected else colors.muted)
        caption = QRectF(tile.left(), tile.bottom(), tile.width(), 17)
        paint_fitting(painter, caption, index.data())
        painter.restore()


class SamplesCard(Card):
    mistakes_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(spacing=6)
        self.title = label(role="heading")
        self.back = button("Show all mistakes", "segment")
        self.back.clicked.connect(self.mistakes_wanted)
        self._model = _TestModel(self)
        self.list = QListView()
        self.list.setAccessibleName("Test samples")
        self.list.setModel(self._model)
        self.list.setItemDelegate(_TestTile(self.list, self._model))
        self.list.setFlow(QListView.Flow.LeftToRight)
        self.list.setWrapping(True)
        self.list.setUniformItemSizes(True)
        self.list.setGridSize(_CELL)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setLayoutMode(QListView.LayoutMode.Batched)
        self.list.setBatchSize(1000)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setMinimumHeight(_CELL.height())
        self.list.selectionModel().currentChanged.connect(self._show_neighbors)
        self.sentence = label(role="muted")
        self.neighbors = NeighborStrip()
        self.neighbors.setAccessibleName("The sample’s nearest neighbours")
        for shrinking in (self.list, self.neighbors):
            shrinking.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for text in (self.title, self.sentence):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        heading = row(self.title, self.back)
        heading.setStretch(0, 1)
        heading.addStrut(self.back.sizeHint().height())
        self.body.setContentsMargins(16, 8, 16, 8)
        self.body.addLayout(heading)
        self.body.addWidget(self.list, 3)
        self.body.addWidget(rule())
        self.body.addWidget(self.sentence)
        self.body.addWidget(self.neighbors, 2)

    def show_mistakes(self, report: Report) -> None:
        mistakes = report.mistakes()
        self.back.hide()
        self._show(report, mistakes, counted(len(mistakes), "mistake"))

    def show_cell(self, report: Report, truth: Label, answer: Label) -> None:
        samples = report.samples_in(truth, answer)
        self.back.show()
        title = f"{counted(len(samples), 'sample')} labelled {truth} and read as {answer}"
        self._show(report, samples, title)

    def _show(self, report: Report, samples: list[int], title: str) -> None:
        self.title.setText(title)
        longest = max(len(str(name)) for name in report.classes)  # a caption names two
        self.list.setGridSize(_CELL.expandedTo(QSize(min(12 * longest + 22, 150), 0)))
        self._model.replace(report, samples)
        self.list.setCurrentIndex(self._model.index(0))
        self._show_neighbors(self.list.currentIndex())

    def _show_neighbors(self, index: ModelIndex) -> None:
        report = self._model.report
        if report is None or not index.isValid():
            self.sentence.setText("Choose a cell with a number in it to see its samples.")
            self.neighbors.show_neighbors([])
            return
        sample = self._model.samples[index.row()]
        answer = report.runs[0].predicted.item(sample)
        self.sentence.setText(
            f"Labelled {report.labels[sample]}, and these neighbours voted {answer}"
            f"  ·  {report.names[sample]}"
        )
        self.neighbors.show_neighbors(report.neighbors(sample), answer, query=report.query(sample))
