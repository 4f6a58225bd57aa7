"""Choosing a data set: by its name, or as a file or a folder."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from digitree.gui import theme
from digitree.gui.inputs import Choice
from digitree.gui.widgets import row, tool_button, tooltip
from digitree.gui.wording import data_name

DATA_FILTER = (
    "All files (*);;"
    "Data sets (*.digitree *.zip *.csv *.tsv *.xlsx *.npz *.gz *ubyte *.tra *.tes *.windep)"
)


class SourceBox(QWidget):
    """Named choices, given as {value: text}, and the last path that the user picked."""

    changed = Signal()

    def __init__(self, title: str, choices: Mapping[str, str], tip: str) -> None:
        super().__init__()
        self._title = title
        self._named = len(choices)
        self.box = Choice(choices)
        self.box.setAccessibleName(title)
        self.box.setToolTip(tooltip(tip))
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.changed.connect(self.changed)

        self.open_file = QAction(theme.icon("file"), "Choose a file", self)
        self.open_folder = QAction(theme.icon("folder"), "Choose a folder", self)
        self.open_file.triggered.connect(self._ask_for_file)
        self.open_folder.triggered.connect(self._ask_for_folder)
        self.choosing = row(spacing=2)
        self.choosing.addWidget(self.box, 1)
        for action in (self.open_file, self.open_folder):
            opener = tool_button(action)
            opener.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            opener.setAccessibleName(f"{title}: {action.text().lower()}")
            self.choosing.addWidget(opener)
        self.lay_out()

    def lay_out(self) -> None:
        self.setLayout(self.choosing)

    def value(self) -> str:
        return str(self.box.value())

    def is_own(self) -> bool:
        """Whether it is the user's own data."""
        return Path(self.value()).is_absolute() or self.box.currentIndex() >= self._named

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
            self.box.set_value(value)

    def _ask_for_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, self._title, self._folder(), DATA_FILTER)[0]:
            self.set_value(path)

    def _ask_for_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, self._title, self._folder()):
            self.set_value(path)

    def _folder(self) -> str:
        last = self.box.itemData(self._named)
        return str(Path(last).parent) if last else ""
