"""Making a recogniser ready on a worker's thread."""

from enum import Enum, auto
from typing import TYPE_CHECKING

from digitree.core.features.examples import example_strokes
from digitree.core.model.settings import Settings
from digitree.core.store.samples import SampleStore
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Job

if TYPE_CHECKING:
    from digitree.core.reading.recognizer import Recognizer


class Delay(Enum):
    """Why an answer may take seconds."""

    LOADING = auto()
    REFERENCES = auto()
    FIRST_COMPILE = auto()
    LATER_COMPILE = auto()
    UNCACHED_COMPILE = auto()


class Recognizers:
    """Keeps the last one. Each thread that reads has its own."""

    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._recognizer: Recognizer | None = None

    def release(self) -> None:
        self._recognizer = None  # a closed window may live on, and its searchers need not

    def get(self, settings: Settings, store: SampleStore | None, job: Job) -> "Recognizer":
        last = self._recognizer
        if last and (last.settings, last.store) == (settings, store):
            return last
        # The default tree segments numbers, whichever searcher is chosen.
        searchers = dict.fromkeys([Settings().search, settings.search])
        delay = Delay.LATER_COMPILE if last else Delay.FIRST_COMPILE
        if not self._compiler.compile(searchers, lambda: job.report(delay)):
            job.report(Delay.UNCACHED_COMPILE)
        elif last is None:
            job.report(Delay.LOADING)
        job.check()
        from digitree.core.model.building import fixed_references
        from digitree.core.reading.recognizer import Recognizer

        # Unlike the recogniser's own loading, this can be cancelled.
        fixed_references(
            settings, lambda _, done, __: job.check() if done else job.report(Delay.REFERENCES)
        )
        recognizer = Recognizer.from_settings(settings, store)
        job.check()
        recognizer.read_strokes(example_strokes(2))  # so that the user's first stroke is quick
        self._recognizer = recognizer
        return recognizer
