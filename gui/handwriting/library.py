"""The sample store, used from a thread of its own so that a slow disk never stops the pen."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from digitree.core.data.store import SampleStore, StoreError, TaughtSample
from digitree.core.home import home_folder
from digitree.core.ink.types import Ink
from digitree.gui.history import History, Step
from digitree.gui.jobs import Job, JobThread
from digitree.gui.log import explain
from digitree.gui.widgets import with_article

T = TypeVar("T")


class Library(QObject):
    changed = Signal()
    announced = Signal(str)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder = home_folder()
        self.store: SampleStore | None = None
        self.opened = False  # whether we know yet if there is a store
        self.writes = 0  # those under way; `changed` follows each
        self.jobs = JobThread("store", self)
        self.jobs.submit(lambda _: SampleStore(self.folder), self._adopt, self.do_without)

    def do_without(self, error: Exception) -> None:
        self.failed.emit(f"{_explain(error)} Digitree carries on without your handwriting.")
        self._adopt(None)

    def use(
        self,
        work: Callable[[SampleStore], T],
        on_done: Callable[[T], object],
        on_error: Callable[[str], object],
        writes: bool = True,
    ) -> None:
        """Run `work` on the store. A write is never dropped, and ends before the window closes."""

        def run(_: Job) -> tuple[SampleStore, T]:
            store = SampleStore(self.folder) if self.store is None else self.store
            return store, work(store)

        def done(outcome: tuple[SampleStore, T]) -> None:
            if writes:
                self.writes -= 1
                self._adopt(outcome[0])
            on_done(outcome[1])

        def fail(error: Exception) -> None:
            if writes:
                self.writes -= 1
                self.changed.emit()
            on_error(_explain(error))

        self.writes += writes
        self.jobs.submit(run, done, fail, essential=writes)

    def edit(
        self,
        history: History,
        name: str,
        do: Callable[[SampleStore], str],
        undo: Callable[[SampleStore], str],
        report: Callable[[str], object],
        fail: Callable[[str], object],
    ) -> None:
        """Perform an undoable write. `do` and `undo` return what to `report`."""

        def abandon(message: str) -> None:
            history.forget(step)
            fail(message)

        step = Step(
            name, lambda: self.use(do, report, abandon), lambda: self.use(undo, report, fail)
        )
        history.perform(step)

    def teach(self, history: History, ink: Ink, label: int) -> None:
        earlier: list[TaughtSample] = []

        def do(store: SampleStore) -> str:
            earlier[:] = filter(None, [store.find(ink)])
            store.add(ink, label)
            return f"Learned: this is {with_article(label)}"

        def undo(store: SampleStore) -> str:
            if earlier:
                store.restore(earlier)
                return f"This is {with_article(earlier[0].label)} again"
            if taught := store.find(ink):
                store.delete([taught.id])
            return f"Forgot that this is {with_article(label)}"

        self.edit(history, "Teaching", do, undo, self.announced.emit, self.failed.emit)

    def _adopt(self, store: SampleStore | None) -> None:
        self.store, self.opened = store, True
        self.changed.emit()


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, StoreError) else explain(error)
