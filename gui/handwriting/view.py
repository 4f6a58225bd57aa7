"""The "My handwriting" dialog."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QFileDialog, QStackedLayout, QWidget

from digitree.core.phrases import counted
from digitree.core.store.samples import EXPORT_SUFFIX, TaughtSample
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.actions import Key, make_action
from digitree.gui.handwriting.gallery import Gallery
from digitree.gui.inputs import DigitKeys, Segmented, typed_digit
from digitree.gui.notices import Banner, Toast
from digitree.gui.widgets import STRETCH, Card, button, column, label, row, rule, tool_button

_FILTER = f"Digitree handwriting (*{EXPORT_SUFFIX});;All files (*)"
_EMPTY = (
    "Nothing taught yet.\n\nWhen Digitree misreads a digit, press the right number key.\n"
    "It learns that sample at once, and keeps it here."
)


class HandwritingView(QDialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self.setWindowTitle("My handwriting")
        self._handwriting, self._history = workspace.handwriting, workspace.history
        self._samples: list[TaughtSample] = []
        self._undo = make_action(self, "undo_sample", "Undo", Key.Undo, icon="undo")
        self._redo = make_action(self, "redo_sample", "Redo", "Ctrl+Shift+Z", Key.Redo, icon="redo")
        self._delete = make_action(
            self, "delete_sample", "Delete", "Del", "Backspace", icon="delete"
        )
        self._import = button("Import…", icon="import", tip="Add the samples of an exported file")
        self._export = button("Export…", icon="export", tip="Save all your samples in one file")
        self._import.setObjectName("import")
        self._export.setObjectName("export")
        self._count = label(role="muted")
        self._filter = Segmented({None: "All"} | {digit: str(digit) for digit in range(10)})
        self._filter.setAccessibleName("Show the samples of")
        self._keys = DigitKeys("relabel", "Relabel the selection as {}")
        self._instruction = label(role="heading")
        self._empty = label(role="muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedLayout()
        self.gallery = Gallery(workspace.scheduler.queue("thumbnails"))
        self._lay_out()
        self.toast = Toast(self, edge=-76)
        self.banner = Banner(self, top=12)

        self._handwriting.changed.add(self._reload)
        self._history.changed.add(self._enable)
        self.gallery.selectionModel().selectionChanged.connect(self._enable)
        self._filter.changed.connect(self._show)
        self._keys.chosen.connect(self._relabel)
        self._undo.triggered.connect(self._history.undo)
        self._redo.triggered.connect(self._history.redo)
        self._delete.triggered.connect(self._delete_chosen)
        self._import.clicked.connect(self._import_file)
        self._export.clicked.connect(self._export_file)
        self._enable()
        self.resize(816, min(580, parent.height()))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._reload()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (digit := typed_digit(event)) is None:
            super().keyPressEvent(event)
        else:
            self._relabel(digit)

    def _lay_out(self) -> None:
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.gallery)
        self._keys.setFixedWidth(360)
        titles = column(label("My handwriting", "title"), self._count, spacing=2)
        tools = row(self._filter, STRETCH, tool_button(self._undo), tool_button(self._redo))
        editing = row(self._instruction, STRETCH, self._keys, tool_button(self._delete), spacing=12)
        layout = column(
            row(titles, STRETCH, self._import, self._export),
            Card(tools, self._pages, rule(), editing, spacing=10),
            spacing=theme.GAP,
        )
        layout.setStretch(1, 1)
        layout.setContentsMargins(16, 14, 16, 16)
        self.setLayout(layout)

    def _reload(self) -> None:
        if self.isVisible():
            self._handwriting.load(self._adopt)

    def _adopt(self, samples: list[TaughtSample]) -> None:
        first = not self._samples
        self._samples = samples[::-1]
        self._show()
        if first and samples:
            self.gallery.setFocus()

    def _show(self) -> None:
        digit = self._filter.value()
        shown = [sample for sample in self._samples if digit in (None, sample.label)]
        self.gallery.show_samples(shown)
        self._empty.setText(f"No samples of {digit}." if self._samples else _EMPTY)
        self._pages.setCurrentIndex(bool(shown))
        self._count.setText(f"{counted(len(self._samples), 'sample')}, kept on this computer")
        self._enable()

    def _enable(self) -> None:
        count = len(self.gallery.chosen())
        self._instruction.setText(
            f"Relabel {counted(count, 'sample')} as …" if count else "Select samples to change them"
        )
        self._keys.setEnabled(count > 0)
        self._delete.setEnabled(count > 0)
        self._export.setEnabled(bool(self._samples))
        # The history is the window's. From here, a change to the canvas would go unseen.
        for action, steps in ((self._undo, self._history.done), (self._redo, self._history.undone)):
            action.setEnabled(bool(steps) and steps[-1].edits_samples)

    def _relabel(self, digit: int) -> None:
        if chosen := self.gallery.chosen():
            self._handwriting.relabel(chosen, digit)

    def _delete_chosen(self) -> None:
        if chosen := self.gallery.chosen():
            self._handwriting.delete(chosen)

    def _import_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Import handwriting", "", _FILTER)[0]:
            self._handwriting.import_from(Path(path))

    def _export_file(self) -> None:
        name = f"handwriting{EXPORT_SUFFIX}"
        if path := QFileDialog.getSaveFileName(self, "Export handwriting", name, _FILTER)[0]:
            self._handwriting.export(Path(path), lambda: self.toast.say(f"Exported to {path}"))
