"""What the three pages share: a thread to search on, and a scale for large screens."""

from collections.abc import Callable
from threading import Event, Lock
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtWidgets import QWidget

from digitree.core import warmup
from digitree.core.settings import SEARCHERS
from digitree.gui.jobs import Callback, Cancelled, Job, JobThread

if TYPE_CHECKING:
    from digitree.gui.search.player import Player

T = TypeVar("T")

COMPILING = "Compiling the other searchers for this computer. This takes a few seconds…"

_ONE_COMPILER = Lock()  # the pages need the same code


def zoom(widget: QWidget) -> float:
    """How much to enlarge what a widget paints, so that it reads from the back of a room."""
    size = widget.window().size()
    return min(max(min(size.width() / 1280, size.height() / 720), 1.0), 2.0)


class Page(QWidget):
    title: str
    summary: str
    player: "Player | None" = None

    def __init__(self, name: str) -> None:
        super().__init__()
        self.jobs = JobThread(name, self)
        self._closing = Event()
        self._compiled = False

    def run(
        self, work: Callable[[Job], T], on_done: Callback, on_progress: Callback | None = None
    ) -> None:
        """Replace any earlier work."""

        def compile_and_work(job: Job) -> T:
            self._compile(job)
            job.check()
            return work(job)

        def report(progress: object) -> None:
            if progress is COMPILING:
                self._say(COMPILING)
            elif on_progress:
                on_progress(progress)

        self.jobs.cancel()
        self.jobs.submit(compile_and_work, on_done, self._fail, report)

    def close_down(self) -> None:
        self.jobs.cancel()
        self._closing.set()
        if self.player:
            self.player.pause()

    def _compile(self, job: Job) -> None:
        """Newer work needs this too, so only closing stops it."""
        if self._compiled or all(map(warmup.is_compiled, SEARCHERS)):
            self._compiled = True
            return
        job.report(COMPILING)
        with _ONE_COMPILER:
            for search in SEARCHERS:
                if self._closing.is_set():
                    raise Cancelled
                warmup.compile_in_child(search, self._closing.is_set)
        self._compiled = True

    def _say(self, message: str) -> None:
        if self.player:
            self.player.clear(message)

    def _fail(self, error: Exception) -> None:
        self._say(f"The search failed: {error}")
        raise error  # the window shows and logs it
