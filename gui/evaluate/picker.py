"""Choosing the references or the test data, and a glimpse of what it holds."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QSizePolicy, QWidget

from digitree.core.evaluation.preview import SetPreview
from digitree.core.features.ink import Bitmap
from digitree.core.phrases import counted
from digitree.gui import theme
from digitree.gui.evaluate.texts import data_name
from digitree.gui.images import paint_thumbnail
from digitree.gui.widgets import STRETCH, column, label, row, tool_button, tooltip

_FILTER = "All files (*);;Data sets (*.zip *.csv *.tsv *.npz *.gz *ubyte *.tra *.tes *.windep)"
_TILES = 10


class _Thumbnails(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bitmaps: tuple[Bitmap, ...] = ()
        self.setFixedHeight(28)

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self.height()
        step = (self.width() - side) / (_TILES - 1)
        with QPainter(self) as painter:
            for place in range(_TILES):
                bitmap = self.bitmaps[place] if place < len(self.bitmaps) else None
                paint_thumbnail(painter, QRectF(round(place * step), 0, side, side), bitmap)


class DataPicker(QWidget):
    """Named choices, given as {value: text}, and the last path that the user picked."""

    changed = Signal()

    def __init__(self, title: str, choices: Mapping[str, str], tip: str) -> None:
        super().__init__()
        self._title = title
        self._named = len(choices)
        self.box = QComboBox()
        self.box.setAccessibleName(title)
        self.box.setToolTip(tooltip(tip))
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for value, text in choices.items():
            self.box.addItem(text, value)
        self.box.currentIndexChanged.connect(self.changed)

        self.open_file = QAction(theme.icon("file"), "Choose a file", self)
        self.open_folder = QAction(theme.icon("folder"), "Choose a folder", self)
        self.open_file.triggered.connect(self._ask_for_file)
        self.open_folder.triggered.connect(self._ask_for_folder)
        choosing = row(spacing=2)
        choosing.addWidget(self.box, 1)
        for action in (self.open_file, self.open_folder):
            opener = tool_button(action)
            opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            opener.setAccessibleName(f"{title}: {action.text().lower()}")
            choosing.addWidget(opener)

        self.facts = label(role="caption")
        self._thumbnails = _Thumbnails()
        heading = row(label(title, "heading"), STRETCH, self.facts)
        self.setLayout(column(heading, choosing, self._thumbnails, spacing=5))

    def value(self) -> str:
        return str(self.box.currentData())

    def is_path(self) -> bool:
        return self.box.currentIndex() >= self._named

    def set_value(self, value: str) -> None:
        """Select a named choice, or any path."""
        if self.box.findData(value) < 0:
            if self.box.count() == self._named:
                self.box.addItem("")
            self.box.setItemText(self._named, data_name(value))
            self.box.setItemData(self._named, value)
            self.box.setItemData(self._named, tooltip(value), Qt.ItemDataRole.ToolTipRole)
        if self.value() == value:
            self.changed.emit()  # a new path in the same place, or a file that may have changed
        else:
            self.box.setCurrentIndex(self.box.findData(value))

    def show_preview(self, shown: SetPreview | None, otherwise: str = "") -> None:
        self.facts.setText(
            f"{counted(shown.count, 'sample')} · {shown.size}" if shown else otherwise
        )
        self._thumbnails.bitmaps = shown.thumbnails if shown else ()
        self._thumbnails.setVisible(bool(shown or otherwise))
        self._thumbnails.update()

    def _ask_for_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, self._title, self._folder(), _FILTER)[0]:
            self.set_value(path)

    def _ask_for_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, self._title, self._folder()):
            self.set_value(path)

    def _folder(self) -> str:
        last = self.box.itemData(self._named)
        return str(Path(last).parent) if last else ""
