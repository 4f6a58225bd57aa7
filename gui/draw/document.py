"""The drawing, the settings, and the answer that belongs to both."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, QPointF, QRectF, Signal

from digitree.core.data.store import StoreError
from digitree.core.reading import Digit, Reading
from digitree.core.settings import Settings
from digitree.gui.draw.reader import LOADING, Reader, Request
from digitree.gui.draw.sketch import PenStroke, Sketch
from digitree.gui.draw.sources import Source, load_photo
from digitree.gui.handwriting.library import Library
from digitree.gui.history import CAPACITY, History, Step
from digitree.gui.jobs import Job, JobThread
from digitree.gui.log import explain

_PICTURE_COST = CAPACITY // 6


class Document(QObject):
    """Holds `reading` to one rule: it is for this sketch, or for the ink so far, or it is None.

    One reading runs and one waits. New ink replaces the waiting one; any other change also
    cancels the running one, and takes the answer away until its successor arrives.
    """

    sketch_changed = Signal()
    pen_moved = Signal()
    answer_changed = Signal()  # the reading or the selection
    status_changed = Signal()
    picture_asked = Signal()
    failed = Signal(str)

    def __init__(self, settings: Settings, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings
        self.library = library
        self.history = History(self)
        self.sketch = Sketch()
        self.pen: PenStroke | None = None  # the stroke being drawn
        self.reading: Reading | None = None
        self.selected = 0
        self.status = LOADING  # why there may be a wait; empty when there is no reason
        self._chosen: int | None = None  # the user's own selection
        self._covered: Sketch | None = None  # the picture that the current stroke replaced
        self._reader = Reader()
        self._jobs = JobThread("reader", self)
        self._changes = 0
        self._pending: list[Job] = []
        self._untaken: list[Request] = []  # replaceable until the worker pops it
        self._opening: Job | None = None
        self._deferred: list[Callable[[], object]] = []
        library.changed.connect(self._start_over)

    @property
    def digit(self) -> Digit | None:
        """The selected digit."""
        return self.reading.digits[self.selected] if self.reading and self.reading.digits else None

    @property
    def blank(self) -> bool:
        return not (self.sketch or self.pen)

    @property
    def waiting(self) -> bool:
        """Whether a newer answer is on its way."""
        return bool(self._pending or self.library.writes) or not self.library.opened

    @property
    def opening(self) -> bool:
        return self._opening is not None

    def shutdown(self) -> None:
        self._jobs.cancel()
        self._reader.closing.set()
        self._jobs.shutdown()
        self._reader = Reader()  # a closed window may live on, and its searchers need not

    def begin_stroke(self, point: QPointF, page: QRectF) -> None:
        """Start a stroke. On a picture, it starts a new drawing."""
        self.end_stroke()
        self._stop_opening()
        self.pen = PenStroke(point, page)
        self._chosen = None
        self._deferred.clear()
        if self.sketch.photo:
            self._covered = self.sketch
            self._show(Sketch())
        else:
            self.sketch_changed.emit()
            self._read()

    def extend_stroke(self, point: QPointF) -> None:
        if self.pen and self.pen.add(point):
            self._read()
            self.pen_moved.emit()

    def end_stroke(self) -> None:
        if self.pen:
            stroke, self.pen = self.pen, None
            stroke.finish()
            self.sketch = Sketch((*self.sketch.strokes, stroke))
            covered, self._covered = self._covered, None
            self.history.record(
                self._step("Stroke", covered, self.sketch) if covered else self._stroke_step(stroke)
            )
            self.sketch_changed.emit()

    def replace_sketch(self, name: str, sketch: Sketch) -> None:
        self._stop_opening()
        self.end_stroke()
        self.history.perform(self._step(name, self.sketch, sketch))

    def clear(self) -> None:
        self._stop_opening()
        if not self.blank:
            self.replace_sketch("Clear", Sketch())

    def undo(self) -> None:
        """Take back the last thing asked for, even if it has yet to happen."""
        if self.opening:
            self._stop_opening()
        else:
            self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            self._start_over()

    def select(self, index: int) -> None:
        if self.reading and self.reading.digits:
            self._chosen = self.selected = index % len(self.reading.digits)
            self.answer_changed.emit()

    def move_selection(self, steps: int) -> None:
        self.when_answered(lambda: self.select(self.selected + steps))

    def when_answered(self, action: Callable[[], object]) -> None:
        """Act on the answer for all of the ink, which may be a moment away."""
        self.end_stroke()
        if self.waiting and not self.blank:
            self._deferred.append(action)
        else:
            action()

    def teach(self, label: int) -> None:
        def teach_selected() -> None:
            if self.digit:
                self._chosen = self.selected
                self.library.teach(self.history, self.digit.ink, label)

        self.when_answered(teach_selected)

    def delete_digit(self) -> None:
        self.when_answered(self._delete_selected)

    def open_picture(self, source: Source, name: str) -> None:
        """The picture replaces the sketch only once it has been read, so failure loses nothing."""
        self._stop_opening()
        self.picture_asked.emit()
        self._open(source, name)

    def _travel(self, through_history: Callable[[], None]) -> None:
        self._stop_opening()
        self.end_stroke()
        if self._deferred:
            self._deferred.append(through_history)
        else:
            through_history()

    def _run_deferred(self) -> None:
        while self._deferred and not self.waiting:
            (action, *later), self._deferred = self._deferred, []
            action()
            self._deferred = later  # they were asked for after it, so its changes keep them

    def _open(self, source: Source, name: str) -> None:
        if not self.library.opened:
            self._opening = self.library.jobs.submit(
                lambda _: None, lambda _: self._open(source, name)
            )
            return
        request, changes = self._request(), self._changes

        def load(job: Job) -> tuple[Sketch, Reading]:
            sketch = Sketch(photo=load_photo(source))
            job.check()
            return sketch, self._reader.read(replace(request, sketch=sketch, unfinished=None), job)

        def show(loaded: tuple[Sketch, Reading]) -> None:
            self._stop_opening()
            self.end_stroke()
            sketch, reading = loaded
            self.history.record(self._step(name, self.sketch, sketch))
            self._show(sketch, reading if changes == self._changes else None)

        def fail(error: Exception) -> None:
            self._stop_opening()
            if isinstance(error, StoreError):
                self.library.do_without(error)
                self._open(source, name)
            else:
                self.failed.emit(explain(error))

        self._opening = self._jobs.submit(load, show, fail, self._set_status)
        self.status_changed.emit()

    def _stop_opening(self) -> None:
        if self._opening:
            self._opening.cancel()
            self._opening = None
            self.status_changed.emit()

    def _delete_selected(self) -> None:
        if (digit := self.digit) is None:
            return
        gone, place = set(digit.stroke_indices), self.selected
        strokes = tuple(s for index, s in enumerate(self.sketch.strokes) if index not in gone)
        erased = (*self.sketch.erased, digit.box) if self.sketch.photo else ()
        rest = Sketch(strokes, self.sketch.photo, erased)
        self.history.perform(self._step("Delete Digit", self.sketch, rest))
        self._chosen = place

    def _step(self, name: str, before: Sketch, after: Sketch) -> Step:
        holds_picture = before.photo is not after.photo and before.photo is not None
        cost = _PICTURE_COST if holds_picture else 1
        return Step(name, lambda: self._show(after), lambda: self._show(before), cost)

    def _stroke_step(self, stroke: PenStroke) -> Step:
        # Keeping the whole sketch for each stroke would grow with the square of their number.
        return Step(
            "Stroke",
            lambda: self._show(Sketch((*self.sketch.strokes, stroke))),
            lambda: self._show(Sketch(self.sketch.strokes[:-1])),
        )

    def _show(self, sketch: Sketch, reading: Reading | None = None) -> None:
        self.sketch, self._chosen = sketch, None
        self._deferred.clear()
        self.sketch_changed.emit()
        self._start_over(reading)

    def _request(self) -> Request:
        unfinished = self.pen.points if self.pen else None
        return Request(self.sketch, unfinished, self.settings, self.library.store)

    def _start_over(self, known: Reading | None = None) -> None:
        self._changes += 1
        for job in self._pending:
            job.cancel()
        self._pending.clear()
        self._untaken = []
        if known is None:
            self._read()
        self._set_reading(known)

    def _read(self) -> None:
        if not self.library.opened:
            return
        with suppress(IndexError):
            self._untaken[0] = self._request()
            return
        untaken = self._untaken = [self._request()]

        def done(reading: Reading) -> None:
            self._pending.remove(job)
            self._set_reading(reading)
            self._run_deferred()

        def fail(error: Exception) -> None:
            self._pending.remove(job)
            self._on_error(error)

        job = self._jobs.submit(
            lambda job: self._reader.read(untaken.pop(), job), done, fail, self._set_status
        )
        self._pending.append(job)

    def _on_error(self, error: Exception) -> None:
        if isinstance(error, StoreError):
            self.library.do_without(error)
            return
        self.status = ""
        self._deferred.clear()
        self._set_reading(None)
        self.failed.emit(explain(error))

    def _set_status(self, status: str) -> None:
        self.status = status
        self.status_changed.emit()

    def _set_reading(self, reading: Reading | None) -> None:
        self.reading = reading
        if reading:
            self.status = ""
        if reading and (digits := reading.digits):
            if self._chosen is not None:
                self.selected = min(self._chosen, len(digits) - 1)
            elif self.sketch.photo:
                self.selected = next((i for i, digit in enumerate(digits) if not digit.sure), 0)
            else:
                newest = [max(digit.stroke_indices) for digit in digits]
                self.selected = newest.index(max(newest))
        self.answer_changed.emit()
