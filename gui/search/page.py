"""What the three pages share: a thread to search on."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from digitree.core.model.settings import SEARCHERS
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Callback, Job, JobQueue
from digitree.gui.search.player import Player

T = TypeVar("T")

COMPILING = "Compiling the other searchers for this computer. This takes a few seconds…"


class SearchPage(QWidget):
    title: str
    summary: str
    player: Player | None = None

    def __init__(self, jobs: JobQueue, compiler: Compiler) -> None:
        super().__init__()
        self.jobs, self._compiler = jobs, compiler

    def run(
        self, work: Callable[[Job], T], on_done: Callback, on_progress: Callback | None = None
    ) -> None:
        """Replace any earlier work."""

        def compile_and_work(job: Job) -> T:
            self._compiler.compile(SEARCHERS, lambda: job.report(COMPILING))
            job.check()
            return work(job)

        def report(progress: object) -> None:
            if progress is COMPILING:
                self._say(COMPILING)
            elif on_progress:
                on_progress(progress)

        self.jobs.cancel()
        self.jobs.submit(compile_and_work, on_done, self._fail, report)

    def _say(self, message: str) -> None:
        if self.player:
            self.player.clear(message)

    def _fail(self, error: Exception) -> None:
        self._say(f"The search failed: {error}")
        raise error  # the window shows and logs it
