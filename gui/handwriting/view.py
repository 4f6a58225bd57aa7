"""The "My handwriting" dialog."""

import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFileDialog, QStackedLayout, QWidget

from digitree.core.labels import Label, as_label
from digitree.core.phrases import counted
from digitree.core.store.samples import EXPORT_SUFFIX, TaughtSample
from digitree.core.workspace.jobs import Job
from digitree.core.workspace.workspace import Workspace
from digitree.gui.actions import Key, make_action
from digitree.gui.commands import Commands
from digitree.gui.dialog import Dialog
from digitree.gui.handwriting.counts import Counts
from digitree.gui.handwriting.gallery import Gallery
from digitree.gui.inputs import DigitKeys, TextBox, typed_digit
from digitree.gui.notices import Banner, Toast
from digitree.gui.widgets import STRETCH, Card, button, column, label, row, rule, tool_button

_FILTER = f"Digitree handwriting (*{EXPORT_SUFFIX});;All files (*)"
_EMPTY = (
    "Nothing taught yet.\n\nWhen Digitree misreads a digit, press the right number key.\n"
    "It learns that sample at once, and keeps it here.\nCollect asks for a whole set."
)


class HandwritingView(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace, commands: Commands) -> None:
        super().__init__(parent, "My handwriting")
        self._compiler, self._checking = workspace.compiler, workspace.scheduler.queue("suspects")
        self._suspects: dict[int, Label] = {}
        self._collect = button(
            "Collect…", "primary", tip="Draw each label a few times, under a name"
        )
        self._collect.clicked.connect(commands.collect.trigger)
        self._handwriting, self._history = workspace.handwriting, workspace.history
        self._samples: list[TaughtSample] = []
        self._undo = make_action(self, "undo_sample", "Undo", Key.Undo, icon="undo")
        self._redo = make_action(self, "redo_sample", "Redo", "Ctrl+Shift+Z", Key.Redo, icon="redo")
        self._delete = make_action(
            self, "delete_sample", "Delete", "Del", "Backspace", icon="delete"
        )
        self._import = button("Import…", icon="import", tip="Add the samples of exported files")
        self._export = button("Export…", icon="export", tip="Save all your samples in one file")
        self._import.setObjectName("import")
        self._export.setObjectName("export")
        self._count = label(role="muted")
        self.counts = Counts()
        self._only_suspects = QCheckBox()
        self._only_suspects.setObjectName("only_suspects")
        self._label = TextBox("relabel_text", "Other label")
        self._writer = TextBox("writer_text", "Writer’s name")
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
        self.counts.changed.connect(self._show)
        self._only_suspects.toggled.connect(self._show)
        self._label.returnPressed.connect(self._relabel_as_typed)
        self._writer.returnPressed.connect(self._name_writer)
        self._keys.chosen.connect(self._relabel)
        self._undo.triggered.connect(self._history.undo)
        self._redo.triggered.connect(self._history.redo)
        self._delete.triggered.connect(self._delete_chosen)
        self._import.clicked.connect(self._import_file)
        self._export.clicked.connect(self._export_file)
        self._enable()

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
        self._keys.setFixedWidth(320)
        for box in (self._label, self._writer):
            box.setFixedWidth(116)
        titles = column(label("My handwriting", "title"), self._count, spacing=2)
        undoing = tool_button(self._undo), tool_button(self._redo)
        tools = row(self._only_suspects, STRETCH, *undoing)
        changing = self._keys, self._label, self._writer, tool_button(self._delete)
        editing = row(self._instruction, STRETCH, *changing)
        card = Card(self.counts, tools, self._pages, rule(), editing, spacing=6)
        card.body.setStretch(2, 1)
        heading = row(titles, STRETCH, self._import, self._export, self._collect)
        self.fill(heading, card, growing=1, size=(860, 600))

    def _reload(self) -> None:
        if self.isVisible():
            self._handwriting.load(self._adopt)
            self._checking.cancel()
            self._checking.submit(self._find_suspects, self._mark, lambda _: self._mark({}))

    def _find_suspects(self, job: Job) -> dict[int, Label]:
        """On a worker. Loading the samples reports whatever is wrong with their store."""
        self._compiler.compile(["kdtree"], job.check)
        from digitree.core.model.suspects import suspects

        return {} if (store := self._handwriting.store) is None else suspects(store)

    def _mark(self, suspects: dict[int, Label]) -> None:
        self._suspects = suspects
        self._show()

    def _adopt(self, samples: list[TaughtSample]) -> None:
        first = not self._samples
        self._samples = samples[::-1]
        self.counts.count(samples)
        self._show()
        if first and samples:
            self.gallery.setFocus()

    def _show(self) -> None:
        (writer, wanted), suspects = self.counts.chosen(), self._suspects
        shown = [
            s for s in self._samples if writer in (None, s.writer) and wanted in (None, s.label)
        ]
        if suspects and self._only_suspects.isChecked():
            shown = [sample for sample in shown if sample.id in suspects]
        self.gallery.show_samples(shown, suspects)
        self._only_suspects.setVisible(bool(suspects))
        verb = "looks" if len(suspects) == 1 else "look"
        self._only_suspects.setText(
            f"{counted(len(suspects), 'sample')} {verb} like another label: show only those"
        )
        self.counts.setVisible(bool(self._samples))
        self._empty.setText("No such samples." if self._samples else _EMPTY)
        self._pages.setCurrentIndex(bool(shown))
        self._count.setText(f"{counted(len(self._samples), 'sample')}, kept on this computer")
        self._enable()

    def _enable(self) -> None:
        count = len(self.gallery.chosen())
        self._instruction.setText(f"Relabel {count:,} as …" if count else "Select some")
        for control in (self._keys, self._label, self._writer, self._delete):
            control.setEnabled(count > 0)
        self._export.setEnabled(bool(self._samples))
        # The history is the window's. From here, a change to the canvas would go unseen.
        for action, steps in ((self._undo, self._history.done), (self._redo, self._history.undone)):
            action.setEnabled(bool(steps) and steps[-1].edits_samples)

    def _relabel(self, label: Label) -> None:
        if chosen := self.gallery.chosen():
            self._handwriting.relabel(chosen, label)

    def _relabel_as_typed(self) -> None:
        if text := self._label.text().strip():
            self._relabel(as_label(text))

    def _name_writer(self) -> None:
        if chosen := self.gallery.chosen():
            self._handwriting.name_writer(chosen, self._writer.text().strip())

    def _delete_chosen(self) -> None:
        if chosen := self.gallery.chosen():
            self._handwriting.delete(chosen)

    def _import_file(self) -> None:
        if paths := QFileDialog.getOpenFileNames(self, "Import handwriting", "", _FILTER)[0]:
            self._handwriting.import_from(*map(Path, paths))

    def _export_file(self) -> None:
        writers = {sample.writer for sample in self._samples} - {""}
        stem = re.sub(r"\W+", " ", writers.pop()).strip() if len(writers) == 1 else ""
        name = f"{stem or 'handwriting'}{EXPORT_SUFFIX}"
        if path := QFileDialog.getSaveFileName(self, "Export handwriting", name, _FILTER)[0]:
            self._handwriting.export(Path(path), lambda: self.toast.say(f"Exported to {path}"))
