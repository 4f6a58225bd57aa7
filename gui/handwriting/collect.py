"""The guided collection."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QStackedWidget, QWidget

from digitree.core.errors import InputError
from digitree.core.labels import DIGITS, MAX_TEXT
from digitree.core.phrases import counted
from digitree.core.workspace.collection import Collection
from digitree.core.workspace.workspace import Workspace
from digitree.gui.dialog import Dialog
from digitree.gui.handwriting.pad import Pad
from digitree.gui.inputs import CountBox, field
from digitree.gui.notices import Banner
from digitree.gui.widgets import STRETCH, Card, button, label, row, set_role

_INTRODUCTION = (
    "Digitree asks for each label in turn, and keeps what you draw under the writer’s name. "
    "Labels may be digits, letters, Chinese numerals or the names of shapes."
)


class CollectView(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Collect samples")
        self._handwriting = workspace.handwriting
        self._collection: Collection | None = None
        self.writer = QLineEdit(maxLength=MAX_TEXT, placeholderText="A name or a nickname")
        self.labels = QLineEdit(" ".join(map(str, DIGITS)))
        self.rounds = CountBox(20)
        self.rounds.setValue(3)
        self.message = label(wrap=True)
        self.start = button("Start", "primary")
        self.prompt, self._count = label(role="hero", wrap=True), label(role="muted")
        self.pad, self._progress = Pad(), QProgressBar()
        self.back = button("Back", tip="Draw the last one again")
        self.clear = button("Clear", tip="Empty the pad (Backspace)")
        self.skip = button("Skip")
        self.next = button("Next", "primary", tip="Keep it, and go on (Enter)")
        self._lay_out()
        self.banner = Banner(self, top=12)

        self.start.clicked.connect(self._start)
        self.pad.changed.connect(lambda: self.next.setEnabled(bool(self.pad.strokes())))
        self.clear.clicked.connect(self.pad.clear)
        self.back.clicked.connect(self._go_back)
        self.skip.clicked.connect(self.pad.clear)
        for onward in (self.skip, self.next):
            onward.clicked.connect(self._go_on)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self.next if self._collection else self.start).click()
        elif event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self.pad.clear()
        else:
            super().keyPressEvent(event)

    def reject(self) -> None:
        """The next visit may be another writer's."""
        self._finish()
        super().reject()

    def _lay_out(self) -> None:
        for box in (self.writer, self.labels):
            box.setMinimumWidth(380)
        form = Card(
            label(_INTRODUCTION, "muted", wrap=True),
            field("Writer", self.writer),
            field("Labels, parted by spaces", self.labels),
            field("Samples of each", self.rounds),
            self.message,
            STRETCH,
            row(STRETCH, self.start),
            spacing=14,
        )
        self._progress.setAccessibleName("Progress")
        heading = row(self.prompt, self._count)
        heading.setStretch(0, 1)
        buttons = row(self.back, self.skip, STRETCH, self.clear, self.next)
        drawing = Card(heading, self._progress, self.pad, buttons)
        drawing.body.setStretch(2, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(form)
        self._pages.addWidget(drawing)
        self.fill(label("Collect samples", "title"), self._pages, growing=1, size=(480, 520))

    def _start(self) -> None:
        try:
            self._collection = Collection(
                self._handwriting, self.writer.text(), self.labels.text(), self.rounds.value()
            )
        except InputError as error:
            self._say(f"{str(error)[0].upper()}{str(error)[1:]}.", "error")
            return
        self._pages.setCurrentIndex(1)
        self.pad.setFocus()
        self._ask()

    def _go_on(self) -> None:
        if self._collection:
            self._collection.add(self.pad.strokes())
            self._ask()

    def _go_back(self) -> None:
        if self._collection:
            self._collection.back()
            self._ask()

    def _ask(self) -> None:
        self.pad.clear()
        if (collection := self._collection) is None or collection.label is None:
            self._finish()
            return
        self.prompt.setText(f"Draw {collection.label}")
        self._count.setText(f"{collection.place + 1} of {collection.total}")
        self._progress.setMaximum(collection.total)
        self._progress.setValue(collection.place)
        self.back.setEnabled(collection.place > 0)

    def _finish(self) -> None:
        if collection := self._collection:
            samples = counted(collection.saved, "sample")
            self._say(f"{collection.writer} drew {samples}. Who is next?", "heading")
            self._collection = None
            self._pages.setCurrentIndex(0)
            self.writer.selectAll()
            self.writer.setFocus()

    def _say(self, text: str, role: str) -> None:
        self.message.setText(text)
        set_role(self.message, role)
