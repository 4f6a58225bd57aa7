"""The searchers side by side."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from digitree.core.evaluation import Report
from digitree.gui import theme
from digitree.gui.evaluate.texts import ALL_SEARCHER_NAMES, percent
from digitree.gui.neighbors import ModelIndex, Role
from digitree.gui.widgets import tooltip

_COLUMNS = {
    "Searcher": "The method that found the neighbours.",
    "Right": "The share of the test samples that the neighbours’ vote got right.",
    "Nodes": "The tree nodes entered for one test sample, on average. Brute force has none.",
    "Compared": "The references compared with one test sample, on average.",
    "Build, ms": "The time taken to prepare the references.",
    "Search, ms": "The time taken to find the neighbours of all the test samples.",
}
_BAR = Role.UserRole
_TIME_TEXT_WIDTH = 46


class _Padded(QStyledItemDelegate):
    """Lines a cell's text up with its heading's."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        option.rect = option.rect.adjusted(5, 0, -5, 0)
        super().paint(painter, option, index)

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(10, 0)


class _TimeBar(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colors = theme.colors()
        cell = QRectF(option.rect.intersected(option.widget.rect()))
        text = QRectF(cell.left(), cell.top(), _TIME_TEXT_WIDTH, cell.height())
        length = max(3.0, (cell.right() - text.right() - 8) * index.data(_BAR))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(bold=True))
        painter.setPen(colors.text)
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(text, right, index.data())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colors.accent)
        painter.drawRoundedRect(QRectF(text.right() + 8, cell.center().y() - 4, length, 8), 2, 2)
        painter.restore()


class RunsTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, len(_COLUMNS))
        self.setAccessibleName("Searchers side by side")
        for place, (name, tip) in enumerate(_COLUMNS.items()):
            heading = QTableWidgetItem(name)
            heading.setToolTip(tooltip(tip))
            heading.setTextAlignment(_alignment(0 < place < len(_COLUMNS) - 1))
            self.setHorizontalHeaderItem(place, heading)
        self.setItemDelegate(_Padded(self))
        self.setItemDelegateForColumn(len(_COLUMNS) - 1, _TimeBar(self))
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        header.setSectionsClickable(False)
        header.setFixedHeight(24)
        rows = self.verticalHeader()
        rows.hide()
        rows.setMinimumSectionSize(18)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def show_reports(self, reports: Sequence[Report]) -> None:
        """Several reports are those of one preset, which differ in k."""
        runs = [(report.experiment.k, run) for report in reports for run in report.runs]
        slowest = max(run.query_seconds for _, run in runs)
        self.setRowCount(len(runs))
        self.setMinimumHeight(26 + 18 * len(runs))
        self.setMaximumHeight(26 + 40 * len(runs))
        for place, (k, run) in enumerate(runs):
            texts = [
                ALL_SEARCHER_NAMES[run.search] + (f", k={k}" if len(reports) > 1 else ""),
                percent(run.accuracy),
                f"{run.mean_nodes_visited:,.0f}" if run.mean_nodes_visited else "–",
                f"{run.mean_points_compared:,.0f}",
                _milliseconds(run.build_seconds),
                _milliseconds(run.query_seconds),
            ]
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setTextAlignment(_alignment(column > 0))
                item.setData(_BAR, run.query_seconds / slowest)
                self.setItem(place, column, item)


def _milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.{1 if seconds < 0.01 else 0}f}"


def _alignment(right: bool) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
