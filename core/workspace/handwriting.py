"""The taught samples, used from a thread of their own so that a slow disk never stops the pen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from digitree.core.features.ink import Ink
from digitree.core.labels import Label
from digitree.core.store.samples import SampleStore, TaughtSample
from digitree.core.workspace.history import History, UndoStep
from digitree.core.workspace.jobs import Job, JobQueue
from digitree.core.workspace.observers import Observers

Samples = Sequence[TaughtSample]


class EditKind(Enum):
    """Each value names the step in the history."""

    TEACH = "Teaching"
    RELABEL = "Relabelling"
    RENAME = "Naming the Writer"
    DELETE = "Delete Samples"
    IMPORT = "Import"


@dataclass(frozen=True)
class Edit:
    """The samples that a write replaced, and those that it left in their place."""

    kind: EditKind
    before: Samples
    after: Samples
    undone: bool = False

    def reversed(self) -> "Edit":
        return Edit(self.kind, self.after, self.before, not self.undone)

    def apply(self, store: SampleStore) -> "Edit":
        if self.after:
            store.restore(self.after)
        elif self.before:
            store.delete(sample.id for sample in self.before)
        return self


class Handwriting:
    def __init__(self, folder: Path, jobs: JobQueue, history: History) -> None:
        self.changed: Observers[[]] = Observers()  # the store was opened or written to
        self.edited: Observers[[Edit]] = Observers()
        self.failed: Observers[[Exception]] = Observers()
        self.unavailable: Observers[[Exception]] = Observers()  # reading goes on without it
        self.store: SampleStore | None = None
        self._folder, self._jobs, self._history = folder, jobs, history
        self.opened = False  # whether we know yet if there is a store
        self.writes = 0  # those under way; `changed` follows each
        jobs.submit(lambda _: SampleStore(folder), self._adopt, self.do_without)

    def do_without(self, error: Exception) -> None:
        self.unavailable.notify(error)
        self._adopt(None)

    def load(self, on_done: Callable[[list[TaughtSample]], object]) -> None:
        self._jobs.submit(lambda _: self._store().samples(), on_done, self.failed.notify)

    def export(self, path: Path, on_done: Callable[[], object]) -> None:
        self._jobs.submit(
            lambda _: self._store().export(path),
            lambda _: on_done(),
            self.failed.notify,
            essential=True,
        )

    def teach(self, ink: Ink, label: Label, writer: str = "") -> None:
        def write(store: SampleStore) -> tuple[Samples, Samples]:
            earlier = store.find(ink)
            return [earlier] if earlier else [], [store.add(ink, label, writer)]

        self._edit(EditKind.TEACH, write)

    def forget(self, ink: Ink) -> None:
        def write(store: SampleStore) -> tuple[Samples, Samples]:
            found = list(filter(None, [store.find(ink)]))
            store.delete(sample.id for sample in found)
            return found, []

        self._edit(EditKind.DELETE, write)

    def relabel(self, samples: Samples, label: Label) -> None:
        self._change(EditKind.RELABEL, samples, lambda sample: replace(sample, label=label))

    def name_writer(self, samples: Samples, writer: str) -> None:
        self._change(EditKind.RENAME, samples, lambda sample: replace(sample, writer=writer))

    def delete(self, samples: Samples) -> None:
        def write(store: SampleStore) -> tuple[Samples, Samples]:
            before = _as_stored(store, samples)
            store.delete(sample.id for sample in before)
            return before, []

        self._edit(EditKind.DELETE, write)

    def import_from(self, *paths: Path) -> None:
        self._edit(EditKind.IMPORT, lambda store: ([], store.import_samples(*paths)))

    def _change(
        self, kind: EditKind, samples: Samples, change: Callable[[TaughtSample], TaughtSample]
    ) -> None:
        def write(store: SampleStore) -> tuple[Samples, Samples]:
            before = _as_stored(store, samples)
            store.restore(after := list(map(change, before)))
            return before, after

        self._edit(kind, write)

    def _edit(
        self, kind: EditKind, write: Callable[[SampleStore], tuple[Samples, Samples]]
    ) -> None:
        """The step joins the history at once, so that it keeps its place among later ones."""
        made: list[Edit] = []  # filled on the store's thread, ahead of any undo or redo

        def first(store: SampleStore) -> Edit:
            made.append(Edit(kind, *write(store)))
            return made[0]

        def again(undo: bool) -> None:
            self._write(
                lambda store: (
                    (made[0].reversed() if undo else made[0]).apply(store) if made else None
                )
            )

        step = UndoStep(kind.value, lambda: again(False), lambda: again(True), edits_samples=True)
        self._history.record(step)
        self._write(first, lambda: self._history.forget(step))

    def _write(
        self,
        work: Callable[[SampleStore], Edit | None],
        on_no_change: Callable[[], object] = lambda: None,
    ) -> None:
        """A write is never dropped, and ends before the workspace closes."""

        def run(_: Job) -> tuple[SampleStore, Edit | None]:
            store = self._store()
            return store, work(store)

        def done(outcome: tuple[SampleStore, Edit | None]) -> None:
            store, edit = outcome
            if edit and not (edit.before or edit.after):
                on_no_change()
            self.writes -= 1
            self._adopt(store)
            if edit:
                self.edited.notify(edit)

        def fail(error: Exception) -> None:
            on_no_change()
            self.writes -= 1
            self.changed.notify()
            self.failed.notify(error)

        self.writes += 1
        self._jobs.submit(run, done, fail, essential=True)

    def _store(self) -> SampleStore:
        """One that could not be opened is tried again, since the user may have mended it."""
        return SampleStore(self._folder) if self.store is None else self.store

    def _adopt(self, store: SampleStore | None) -> None:
        self.store, self.opened = store, True
        self.changed.notify()


def _as_stored(store: SampleStore, samples: Samples) -> Samples:
    """A view's samples may be older than the writes that were queued before this one."""
    ids = {sample.id for sample in samples}
    return [sample for sample in store.samples() if sample.id in ids]
