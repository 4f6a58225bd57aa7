"""Reading documents on a thread of its own."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from digitree.core.features.ink import Stroke
from digitree.core.model.settings import Settings
from digitree.core.reading.results import Reading
from digitree.core.store.samples import SampleStore
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.document import PEN_WIDTH, Document
from digitree.core.workspace.jobs import Job, JobQueue
from digitree.core.workspace.recognizers import Delay, Recognizers

if TYPE_CHECKING:
    from digitree.core.model.model import Model
    from digitree.core.pages.picture import Picture


@dataclass(frozen=True, eq=False)
class Request:
    document: Document
    unfinished: Stroke | None
    settings: Settings
    store: SampleStore | None


class Answer(NamedTuple):
    reading: Reading
    model: "Model"  # that made it


class Reader:
    """One reading runs and one waits. A further request replaces the one that waits."""

    def __init__(
        self,
        jobs: JobQueue,
        compiler: Compiler,
        on_answer: Callable[[Answer], object],
        on_error: Callable[[Exception], object],
        on_delay: Callable[[Delay], object],
    ) -> None:
        self._jobs, self._recognizers = jobs, Recognizers(compiler)
        self._on_answer, self._on_error, self._on_delay = on_answer, on_error, on_delay
        self._pending: list[Job] = []
        self._waiting: list[Request] = []  # replaceable until the worker pops it

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def request(self, request: Request) -> None:
        with suppress(IndexError):
            self._waiting[0] = request
            return
        waiting = self._waiting = [request]

        def done(answer: Answer) -> None:
            self._pending.remove(job)
            self._on_answer(answer)

        def fail(error: Exception) -> None:
            self._pending.remove(job)
            self._on_error(error)

        job = self._jobs.submit(
            lambda job: self.read(waiting.pop(), job), done, fail, self._on_delay
        )
        self._pending.append(job)

    def request_picture(
        self,
        load: Callable[[], "Picture"],
        request: Request,
        on_done: Callable[[Document, Answer], object],
        on_error: Callable[[Exception], object],
    ) -> Job:
        """Load a picture and read it, in place of the request's document."""

        def work(job: Job) -> tuple[Document, Answer]:
            picture = load()
            recognizer = self._recognizers.get(request.settings, request.store, job)
            document = Document(picture=recognizer.upright(picture))
            job.check()
            return document, self.read(replace(request, document=document), job)

        return self._jobs.submit(work, lambda loaded: on_done(*loaded), on_error, self._on_delay)

    def cancel(self) -> None:
        """Drop the requests, but not a picture."""
        for job in self._pending:
            job.cancel()
        self._pending, self._waiting = [], []

    def close(self) -> None:
        self._recognizers.release()

    def read(self, request: Request, job: Job) -> Answer:
        recognizer = self._recognizers.get(request.settings, request.store, job)
        document = request.document
        if document.picture:
            reading = recognizer.read_picture(document.picture, document.erased)
        else:
            strokes = [stroke.points for stroke in document.strokes]
            if request.unfinished is not None:
                strokes.append(request.unfinished)
            pen_down = request.unfinished is not None
            reading = recognizer.read_strokes(strokes, pen_width=PEN_WIDTH, pen_down=pen_down)
        from digitree.core.reading.recutting import corrected

        models = recognizer.models
        return Answer(corrected(reading, document.corrections, models), models.chosen)
