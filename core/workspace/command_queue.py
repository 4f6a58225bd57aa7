"""Commands that need an answer wait for it here, and run in the order given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from digitree.core.workspace.jobs import Job

if TYPE_CHECKING:
    from digitree.core.pages.picture import Picture


@dataclass(eq=False)
class Opening:
    """A picture on its way. It stays in the queue until it has been read."""

    load: Callable[[], "Picture"]
    name: str
    path: Path | None
    job: Job | None = None


class CommandQueue:
    """A picture takes its turn, so what is asked for after it acts on it, or is dropped with it."""

    def __init__(
        self,
        is_waiting: Callable[[], bool],
        start: Callable[[Opening], object],
        on_dropped: Callable[[], object],
    ) -> None:
        self.entries: list[Callable[[], object] | Opening] = []
        self._is_waiting, self._start, self._on_dropped = is_waiting, start, on_dropped

    @property
    def has_opening(self) -> bool:
        return any(isinstance(entry, Opening) for entry in self.entries)

    def add(self, entry: Callable[[], object] | Opening) -> None:
        self.entries.append(entry)
        self.run()

    def run(self) -> None:
        while self.entries:
            entry = self.entries[0]
            if isinstance(entry, Opening):
                if entry.job is None:
                    self._start(entry)
                return
            if self._is_waiting():
                return
            del self.entries[0]
            entry()

    def clear(self) -> None:
        self.drop_opening()
        self.entries.clear()

    def drop_opening(self) -> None:
        for place, entry in enumerate(self.entries):
            if isinstance(entry, Opening):
                if entry.job:
                    entry.job.cancel()
                del self.entries[place:]
                self._on_dropped()
