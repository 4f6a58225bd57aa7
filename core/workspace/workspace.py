"""The document, the settings, the answer for both, and the commands that change them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from digitree.core.data.names import BUILTIN
from digitree.core.errors import DataError, NoReferencesError, SeveralPagesError, StoreError
from digitree.core.features.ink import Ink
from digitree.core.features.strokes import as_drawn
from digitree.core.labels import Label
from digitree.core.model.settings import Settings
from digitree.core.reading.corrections import Correction, CorrectionKind, typed_number
from digitree.core.reading.results import Character, Digit, Number, Reading
from digitree.core.workspace.command_queue import CommandQueue, Opening
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.document import PEN_WIDTH, Document, PenStroke
from digitree.core.workspace.handwriting import Handwriting
from digitree.core.workspace.history import CAPACITY, History, UndoStep
from digitree.core.workspace.jobs import Post, Scheduler
from digitree.core.workspace.observers import Observers
from digitree.core.workspace.page_reader import PageReader
from digitree.core.workspace.pages import Pages
from digitree.core.workspace.reader import Answer, Reader, Request
from digitree.core.workspace.recognizers import Delay
from digitree.core.workspace.selection import first_selection
from digitree.core.workspace.session import Session

if TYPE_CHECKING:
    from digitree.core.model.model import Model
    from digitree.core.pages.picture import Picture

_PICTURE_COST = CAPACITY // 6


class Workspace:
    """`reading` is for this document, or for the ink so far, or it is None."""

    def __init__(self, settings: Settings, folder: Path, post: Post) -> None:
        self.document_changed: Observers[[]] = Observers()
        self.pen_moved: Observers[[]] = Observers()
        self.answer_changed: Observers[[]] = Observers()  # the reading or the selection
        self.status_changed: Observers[[]] = Observers()  # `delay` or `opening`
        self.settings_changed: Observers[[]] = Observers()
        self.picture_asked: Observers[[]] = Observers()
        self.failed: Observers[[Exception]] = Observers()

        self.settings = settings
        session = Session.load(folder)
        self.document, self.scene = session.document, session.scene  # the playground's
        self.pen: PenStroke | None = None  # the stroke being drawn
        self.reading: Reading | None = None
        self.model: Model | None = None  # that made `reading`
        self.lacks_references = False  # only taught samples are to vote, and there are none
        self.selected = 0
        self.delay: Delay | None = Delay.LOADING
        self.history = History()
        self.scheduler = Scheduler(post)
        self.compiler = Compiler(self.scheduler)
        self.handwriting = Handwriting(folder, self.scheduler.queue("store"), self.history)
        self.handwriting.changed.add(self._read_afresh)
        self._reader = Reader(
            self.scheduler.queue("reader"),
            self.compiler,
            self._on_answer,
            self._on_error,
            self._on_delay,
        )
        page_reader = PageReader(
            self.scheduler.queue("pages"),
            self.compiler,
            lambda: self.handwriting.store,
        )
        self.pages = Pages(folder, page_reader, self.scheduler.queue("saving"), self.history)
        self._chosen: int | None = None  # the user's own selection
        self._covered: Document | None = None  # the picture that the current stroke replaced
        self._queue = CommandQueue(
            lambda: self.waiting, self._start_opening, self.status_changed.notify
        )
        self._changes = 0

    @property
    def character(self) -> Character | None:
        """The selected digit or sign."""
        return (
            self.reading.characters[self.selected] if self.reading and self.reading.lines else None
        )

    @property
    def digit(self) -> Digit | None:
        return character if isinstance(character := self.character, Digit) else None

    @property
    def number(self) -> Number | None:
        """The one that holds the selection."""
        character, numbers = self.character, self.reading.numbers if self.reading else ()
        return next((number for number in numbers if character in number.characters), None)

    @property
    def blank(self) -> bool:
        return not (self.document or self.pen)

    @property
    def waiting(self) -> bool:
        """Whether a newer answer for this document is on its way."""
        return self._reader.busy or bool(self.handwriting.writes) or not self.handwriting.opened

    @property
    def opening(self) -> bool:
        return self._queue.has_opening

    def close(self) -> None:
        """Finish the writes, and stop everything else."""
        self.pages.keeper.close()
        self.scheduler.shutdown()
        self.pages.reader.close()
        self._reader.close()
        self.model = None

    def begin_stroke(self, x: float, y: float) -> None:
        """Start a stroke. On a picture, it starts a new drawing."""
        self.end_stroke()
        self._queue.clear()
        self.pen, self._chosen = PenStroke(x, y), None
        if self.document.picture:
            self._covered = self.document
            self._show(Document())
        else:
            self.document_changed.notify()
            self._read()

    def extend_stroke(self, x: float, y: float) -> None:
        if self.pen and self.pen.add(x, y):
            self._read()
            self.pen_moved.notify()

    def end_stroke(self) -> None:
        if not (stroke := self.pen):
            return
        covered, self.pen, self._covered = self._covered, None, None
        corrections, self.document = self.document.corrections, self.document.with_stroke(stroke)
        # Keeping the whole document for each stroke would grow with the square of their number.
        step = UndoStep(
            "Stroke",
            lambda: self._show(self.document.with_stroke(stroke)),
            lambda: self._show(Document(self.document.strokes[:-1], corrections=corrections)),
        )
        self.history.record(self._step("Stroke", covered, self.document) if covered else step)
        self.document_changed.notify()
        self._read()

    def replace_document(self, name: str, document: Document) -> None:
        self.end_stroke()
        self._queue.clear()
        if document or self.document:
            self.history.perform(self._step(name, self.document, document))

    def erase_at(self, x: float, y: float) -> None:
        if (document := self.document.erased_at(x, y)) is not self.document:
            self.replace_document("Erase", document)

    def clear(self) -> None:
        self.replace_document("Clear", Document())

    def open_picture(
        self, load: Callable[[], "Picture"], name: str, path: Path | None = None
    ) -> None:
        """It replaces the document only once it has been read, so that a failure loses nothing.

        If it turns out to be a page, or several, it goes to `pages` instead.
        """
        self._queue.drop_opening()
        self.picture_asked.notify()
        self._queue.add(Opening(load, name, path))
        self.status_changed.notify()

    def undo(self) -> None:
        """Take back the last thing asked for, even if it has yet to happen."""
        if self._queue.entries and isinstance(self._queue.entries[-1], Opening):
            self._queue.drop_opening()
        else:
            self._in_turn(self.history.undo)

    def redo(self) -> None:
        self._queue.drop_opening()
        self._in_turn(self.history.redo)

    def set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            self.settings_changed.notify()
            self._read_afresh()

    def select(self, index: int) -> None:
        if self.reading and self.reading.lines:
            self._chosen = self.selected = index % len(self.reading.characters)
            self.answer_changed.notify()

    def move_selection(self, steps: int) -> None:
        self.when_answered(lambda: self.select(self.selected + steps))

    def when_answered(self, command: Callable[[], object]) -> None:
        """Act on the answer for all that has been drawn or opened, which may be a moment away."""
        self.end_stroke()
        if self.opening or not self.blank:
            self._queue.add(command)

    def teach(self, label: Label, whole: bool = False) -> None:
        """Teach the selected character or, as one symbol, the whole drawing."""
        self.when_answered(lambda: self.teach_now(label, whole))

    def teach_now(self, label: Label, whole: bool = False) -> None:
        """For a command whose turn has come."""
        strokes, character = self.document.strokes, self.character
        ink: Ink | None = character.ink if character else None
        if strokes and (whole or not character):
            ink = tuple(as_drawn(stroke.points, PEN_WIDTH) for stroke in strokes)
        if ink is not None:
            self._chosen = self.selected
            self.handwriting.teach(ink, label)

    def delete_character(self) -> None:
        def delete_selected() -> None:
            if self.reading and self.character:
                self._change_at_selection(
                    "Delete Digit", self.document.without(self.character, self.reading)
                )

        self.when_answered(delete_selected)

    def retype(self, text: str) -> None:
        """Give the selected number's text. That teaches nothing."""
        text = typed_number(text)
        self.when_answered(lambda: self._correct("Retype", "retype", text))

    def split(self) -> None:
        """Take the selected character for two digits."""
        self.when_answered(lambda: self._correct("Split", "split"))

    def join(self) -> None:
        """Take the selected character and the next for one digit; the last joins the one before."""
        self.when_answered(lambda: self._correct("Join", "join"))

    def _correct(self, name: str, kind: CorrectionKind, text: str = "") -> None:
        if (number := self.number) is None:
            return
        place = number.characters.index(self.character)
        if kind == "join" and place == len(number.characters) - 1:
            if not place:
                return
            place, self.selected = place - 1, self.selected - 1
        corrections = (*self.document.corrections, Correction(number.box, kind, text, place))
        self._change_at_selection(name, replace(self.document, corrections=corrections))

    def _change_at_selection(self, name: str, document: Document) -> None:
        place = self.selected
        self.history.perform(self._step(name, self.document, document))
        self._chosen = place

    def _in_turn(self, command: Callable[[], object]) -> None:
        self.end_stroke()
        if self._queue.entries:
            self._queue.entries.append(command)
        else:
            command()

    def _start_opening(self, opening: Opening) -> None:
        if not self.handwriting.opened:
            return
        changes = self._changes

        def show(document: Document, answer: Answer) -> None:
            if answer.reading.is_page and (picture := document.picture):
                self._queue.drop_opening()
                if opening.path and self.settings == Settings():
                    self.pages.open_known(opening.path, picture, answer.reading)
                elif opening.path:
                    self.pages.open([opening.path])
                else:
                    self.pages.open_pixels(picture.pixels)
                return
            self._queue.entries.remove(opening)
            self.end_stroke()
            self.history.record(self._step(opening.name, self.document, document))
            self._show(document, answer if changes == self._changes else None)
            self._queue.run()

        def fail(error: Exception) -> None:
            if isinstance(error, StoreError):
                opening.job = None  # the next answer starts it again
                self.handwriting.do_without(error)
            elif isinstance(error, SeveralPagesError) and opening.path:
                self._queue.drop_opening()
                self.pages.open([opening.path])
            else:
                self._queue.drop_opening()
                self.failed.notify(error)

        opening.job = self._reader.request_picture(opening.load, self._request(), show, fail)

    def _step(self, name: str, before: Document, after: Document) -> UndoStep:
        holds_picture = before.picture not in (None, after.picture)
        cost = _PICTURE_COST if holds_picture else 1
        return UndoStep(name, lambda: self._show(after), lambda: self._show(before), cost)

    def _show(self, document: Document, known: Answer | None = None) -> None:
        self.document, self._chosen = document, None
        self.document_changed.notify()
        self._read_afresh(known)

    def _request(self) -> Request:
        unfinished = self.pen.points if self.pen else None
        return Request(self.document, unfinished, self.settings, self.handwriting.store)

    def _read(self) -> None:
        if self.handwriting.opened:
            self._reader.request(self._request())

    def _read_afresh(self, known: Answer | None = None) -> None:
        """Any change but new ink takes the answer away until its successor arrives."""
        self._changes += 1
        self._reader.cancel()
        if known is None:
            self._read()
        self._set_answer(known)

    def _on_answer(self, answer: Answer) -> None:
        self._set_answer(answer)
        self._queue.run()

    def _on_error(self, error: Exception) -> None:
        if isinstance(error, StoreError):
            self.handwriting.do_without(error)
            return
        self.delay, self.lacks_references = None, isinstance(error, NoReferencesError)
        self._set_answer(None)
        if not self.lacks_references:
            self.failed.notify(error)
        if isinstance(error, DataError):  # the references cannot be read
            self.set_settings(replace(self.settings, references=BUILTIN))
        self._queue.run()

    def _on_delay(self, delay: Delay) -> None:
        self.delay = delay
        self.status_changed.notify()

    def _set_answer(self, answer: Answer | None) -> None:
        self.reading, self.model = answer or (None, None)
        if answer:
            self.delay, self.lacks_references = None, False
        if answer and (characters := answer.reading.characters):
            first = first_selection(characters) if self._chosen is None else self._chosen
            self.selected = min(first, len(characters) - 1)
        self.answer_changed.notify()
