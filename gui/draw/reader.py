"""The recogniser as the worker thread holds it. Nothing here runs on the GUI thread."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from digitree.core.data.store import SampleStore
from digitree.core.ink.types import Stroke
from digitree.core.reading import Reading
from digitree.core.settings import Settings
from digitree.gui.draw.sketch import Sketch
from digitree.gui.jobs import Job

if TYPE_CHECKING:
    from digitree.core.recognizer import Recognizer

LOADING = "Getting ready…"
COMPILING = "First launch: compiling the search for this computer. This happens only once."


@dataclass(frozen=True, eq=False)
class Request:
    sketch: Sketch
    unfinished: Stroke | None
    settings: Settings
    store: SampleStore | None


class Reader:
    def __init__(self) -> None:
        self._recognizer: Recognizer | None = None
        self._made_for: tuple[Settings, SampleStore | None] | None = None

    def read(self, request: Request, job: Job) -> Reading:
        recognizer = self._prepared(request, job)
        sketch = request.sketch
        if request.unfinished is not None:
            return recognizer.read_strokes(
                [*(s.points for s in sketch.strokes), request.unfinished]
            )
        if sketch.photo:
            return recognizer.read_picture(sketch.photo.picture, sketch.erased)
        return recognizer.read_strokes([stroke.points for stroke in sketch.strokes])

    def _prepared(self, request: Request, job: Job) -> "Recognizer":
        wanted = request.settings, request.store
        if self._recognizer is None or wanted != self._made_for:
            from digitree.core import warmup

            if not warmup.is_compiled():
                job.report(COMPILING)
                warmup.compile_in_child(job.stop)
                job.report(LOADING)

            from digitree.core.ink.examples import example_strokes
            from digitree.core.recognizer import Recognizer

            job.check()
            recognizer = Recognizer.from_settings(*wanted)
            job.check()
            recognizer.read_strokes(example_strokes(2))  # so that the user's first stroke is quick
            self._recognizer, self._made_for = recognizer, wanted
        return self._recognizer
