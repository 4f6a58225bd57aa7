"""The recogniser as the worker thread holds it. Nothing here runs on the GUI thread."""

from dataclasses import dataclass
from threading import Event
from typing import TYPE_CHECKING

from digitree.core import warmup
from digitree.core.data.store import SampleStore
from digitree.core.ink.examples import example_strokes
from digitree.core.ink.types import Stroke
from digitree.core.reading import Reading
from digitree.core.settings import Settings
from digitree.gui.draw.sketch import PEN_WIDTH, Sketch
from digitree.gui.jobs import Job

if TYPE_CHECKING:
    from digitree.core.recognizer import Recognizer

LOADING = "Getting ready…"
COMPILING = "First launch: compiling the search for this computer. This happens only once."
COMPILING_ANOTHER = "Compiling this searcher. This happens only once."
COMPILING_UNCACHED = (
    "Compiling the search. The result cannot be saved here, so each launch does this."
)


@dataclass(frozen=True, eq=False)
class Request:
    sketch: Sketch
    unfinished: Stroke | None
    settings: Settings
    store: SampleStore | None


class Reader:
    def __init__(self) -> None:
        self.closing = Event()
        self._compiled: set[str] = set()
        self._recognizer: Recognizer | None = None
        self._made_for: tuple[Settings, SampleStore | None] | None = None

    def read(self, request: Request, job: Job) -> Reading:
        recognizer = self._prepared(request, job)
        sketch = request.sketch
        if sketch.photo:
            return recognizer.read_picture(sketch.photo.picture, sketch.erased)
        strokes = [stroke.points for stroke in sketch.strokes]
        if request.unfinished is not None:
            strokes.append(request.unfinished)
        return recognizer.read_strokes(strokes, pen_width=PEN_WIDTH)

    def _prepared(self, request: Request, job: Job) -> "Recognizer":
        wanted = request.settings, request.store
        if self._recognizer is None or wanted != self._made_for:
            self._compile(request.settings.search, job)
            from digitree.core.recognizer import Recognizer

            job.check()
            recognizer = Recognizer.from_settings(*wanted)
            job.check()
            recognizer.read_strokes(example_strokes(2))  # so that the user's first stroke is quick
            self._recognizer, self._made_for = recognizer, wanted
        return self._recognizer

    def _compile(self, search: str, job: Job) -> None:
        # The default tree splits numbers into digits, whichever searcher is chosen.
        for name in dict.fromkeys([Settings().search, search]):
            if name in self._compiled or warmup.is_compiled(name):
                continue
            job.report(COMPILING if self._recognizer is None else COMPILING_ANOTHER)
            cached = warmup.compile_in_child(name, self.closing.is_set)  # Clear must not restart it
            self._compiled.add(name)
            job.report(LOADING if cached else COMPILING_UNCACHED)
