"""The confusion matrix, as a table whose cells can be chosen."""

from collections.abc import Sequence
from math import sqrt

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from digitree.core.labels import Label
from digitree.core.phrases import counted
from digitree.gui import theme
from digitree.gui.neighbors import ModelIndex, Role
from digitree.gui.widgets import paint_fitting, tooltip

_STRENGTH = Role.UserRole


class _Cell(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colors = theme.colors()
        strength = index.data(_STRENGTH) or 0.0
        right = index.row() == index.column()
        area = QRectF(option.rect).adjusted(1, 1, -1, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(colors.text, 2))
        elif option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            painter.setPen(QPen(colors.faint, 1))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
        tint = colors.accent if right else colors.danger
        painter.setBrush(theme.translucent(tint, 0.1 + 0.3 * strength) if strength else colors.well)
        painter.drawRoundedRect(area, 4, 4)
        if strength:
            text = index.data()
            size = min(15, int(0.62 * area.height()), int(1.45 * area.width() / len(text)))
            painter.setFont(theme.font(max(size, 7), bold=not right))
            painter.setPen(colors.text)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
        painter.restore()


class _LabelHeader(QHeaderView):
    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        painter.setFont(theme.font(12))
        painter.setPen(theme.colors().muted)
        paint_fitting(
            painter, QRectF(rect), self.model().headerData(logicalIndex, self.orientation())
        )


class ConfusionTable(QTableWidget):
    chosen = Signal(object, object)  # the true label, and what it was read as

    def __init__(self) -> None:
        super().__init__()
        self._classes: Sequence[Label] = ()
        self.setAccessibleName("Confusion matrix")
        self.setItemDelegate(_Cell(self))
        self.setHorizontalHeader(_LabelHeader(Qt.Orientation.Horizontal))
        self.setVerticalHeader(_LabelHeader(Qt.Orientation.Vertical))
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setMinimumSectionSize(12)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setFixedHeight(20)
        for corner in self.findChildren(QAbstractButton):
            corner.setMaximumSize(0, 0)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setMinimumSize(260, 190)
        self.itemSelectionChanged.connect(self._on_selected)

    def show_counts(self, confusion: list[list[int]], classes: Sequence[Label]) -> None:
        self.clearContents()
        self._classes, names = classes, list(map(str, classes))
        widest = max(map(QFontMetrics(theme.font(12)).horizontalAdvance, names))
        self.verticalHeader().setFixedWidth(min(widest + 10, 80))
        self.setRowCount(len(names))
        self.setColumnCount(len(names))
        self.setHorizontalHeaderLabels(names)
        self.setVerticalHeaderLabels(names)
        cells = [(r, c, count) for r, row in enumerate(confusion) for c, count in enumerate(row)]
        # Mistakes have their own scale, or the diagonal would wash them all out.
        most = {
            right: max((n for r, c, n in cells if (r == c) == right), default=0)
            for right in (True, False)
        }
        for truth, answer, count in cells:
            item = QTableWidgetItem(str(count))
            item.setData(_STRENGTH, count and sqrt(count / most[truth == answer]))
            samples = counted(count, "sample")
            meaning = f"{samples} labelled {names[truth]} and read as {names[answer]}"
            item.setToolTip(tooltip(meaning))
            item.setData(Role.AccessibleTextRole, meaning)
            self.setItem(truth, answer, item)

    def _on_selected(self) -> None:
        for item in self.selectedItems():
            self.chosen.emit(self._classes[item.row()], self._classes[item.column()])
