"""How many samples there are of each label by each writer. Choosing a count shows its samples."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from digitree.core.labels import Label, in_order
from digitree.core.store.samples import TaughtSample
from digitree.gui import theme
from digitree.gui.neighbors import ModelIndex, Role
from digitree.gui.wording import writer_name

_ROW, _MOST_ROWS = 24, 5

Group = tuple[str | None, Label | None]  # a writer and a label; None is all of them


class _CountModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.writers: list[str | None] = [None]
        self.labels: list[Label | None] = [None]
        self._counts: Counter[Group] = Counter()

    def count(self, samples: Sequence[TaughtSample]) -> None:
        self.beginResetModel()
        writers = sorted({sample.writer for sample in samples})
        self.writers = [None, *(writers if any(writers) else ())]
        self.labels = [None, *in_order(sample.label for sample in samples)]
        self._counts = Counter(
            g for s in samples for g in product((None, s.writer), (None, s.label))
        )
        self.endResetModel()

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.writers)

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return len(self.labels)

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        count = self._counts[self.writers[index.row()], self.labels[index.column()]]
        match role:
            case Role.DisplayRole:
                return f"{count:,}" if count else "–"
            case Role.TextAlignmentRole:
                return Qt.AlignmentFlag.AlignCenter
            case Role.ForegroundRole if not count:
                return theme.colors().warning
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return "All" if section == 0 else str(self.labels[section])
        writer = self.writers[section]
        return "Everyone" if writer is None else writer_name(writer)


class Counts(QTableView):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _CountModel(self)
        self.setModel(self._model)
        self.setObjectName("counts")
        self.setAccessibleName("Samples by writer and label")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(_ROW)
        self.verticalHeader().setDefaultSectionSize(_ROW)
        self.horizontalHeader().setMinimumSectionSize(46)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
        self.horizontalHeader().sectionClicked.connect(lambda column: self._go_to(0, column))
        self.verticalHeader().sectionClicked.connect(lambda row: self._go_to(row, 0))
        self.selectionModel().currentChanged.connect(self.changed)

    def chosen(self) -> Group:
        index = self.currentIndex()
        return self._model.writers[max(index.row(), 0)], self._model.labels[max(index.column(), 0)]

    def choose(self, writer: str | None, label: Label | None) -> None:
        """One that has no samples left gives way to all."""
        writers, labels = self._model.writers, self._model.labels
        self._go_to(
            writers.index(writer) if writer in writers else 0,
            labels.index(label) if label in labels else 0,
        )

    def count(self, samples: Sequence[TaughtSample]) -> None:
        chosen = self.chosen()
        self._model.count(samples)
        self.setFixedHeight(round(_ROW * (1.5 + min(len(self._model.writers), _MOST_ROWS))))
        self.choose(*chosen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isdigit():  # number keys relabel, so they must reach the dialog
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _go_to(self, row: int, column: int) -> None:
        self.setCurrentIndex(self._model.index(row, column))
