"""Keeping the pages' corrections on disk as they are made, and finding them at the next launch."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from digitree.core.features.ink import Bitmap
from digitree.core.sheets.saved import Contents, PageName, SavedPages
from digitree.core.sheets.sheet import Sheet
from digitree.core.workspace.jobs import JobQueue
from digitree.core.workspace.observers import Observers


class Unfinished(NamedTuple):
    saved: SavedPages
    contents: Contents


class Keeper:
    def __init__(self, home: Path, jobs: JobQueue) -> None:
        self.found: Observers[[]] = Observers()  # `unfinished` has changed
        self.failed: Observers[[Exception]] = Observers()
        self.unfinished: Unfinished | None = None  # from an earlier launch
        self._home, self._jobs, self._saved = home, jobs, SavedPages.new(home)
        self._waiting: Sequence[PageName] = ()
        self._is_new = True
        self._look()

    def write(self, sheets: Mapping[int, Sheet | None]) -> None:
        saved = self._saved
        self._run(lambda: saved.write(sheets))
        if self._is_new and (earlier := self.unfinished):
            self._run(lambda: _discard_unless_corrected(earlier.saved))
            self._look()
        self._is_new = False

    def write_waiting(self, pages: Sequence[PageName]) -> None:
        """Pages that have been read since may stay listed."""
        if not pages or not set(pages) <= set(self._waiting):
            saved, changed, self._waiting = self._saved, pages != self._waiting, pages
            if changed:
                self._run(lambda: saved.write_waiting(pages))

    def picture_saver(self, pixels: Callable[[], Bitmap]) -> Callable[[], list[Path]]:
        """For a picture that has no file. The function is slow, and so is for a worker."""
        folder = self._saved.folder

        def save() -> list[Path]:
            from PIL import Image

            folder.mkdir(0o700, parents=True, exist_ok=True)
            path = folder / f"Pasted {len(list(folder.glob('*.png'))) + 1}.png"
            Image.fromarray(pixels()).save(path, compress_level=1)
            return [path]

        return save

    def resume(self) -> Contents:
        assert self.unfinished
        (self._saved, contents), self._is_new = self.unfinished, False
        self._waiting = tuple(contents.waiting)
        self._set(None)
        return contents

    def discard(self) -> None:
        if self.unfinished:
            self._run(self.unfinished.saved.discard)
            self._set(None)
            self._look()

    def close(self) -> None:
        """With no sheet left, pasted pictures go too."""
        saved = self._saved
        self._run(lambda: None if any(saved.folder.glob("*.json")) else saved.discard())

    def _look(self) -> None:
        own = self._saved.folder

        def newest() -> Unfinished | None:
            others = (saved for saved in SavedPages.all(self._home) if saved.folder != own)
            return next((Unfinished(saved, saved.load()) for saved in others), None)

        self._jobs.submit(lambda _: newest(), self._set, self.failed.notify)

    def _set(self, unfinished: Unfinished | None) -> None:
        self.unfinished = unfinished
        self.found.notify()

    def _run(self, write: Callable[[], object]) -> None:
        self._jobs.submit(lambda _: write(), on_error=self.failed.notify, essential=True)


def _discard_unless_corrected(saved: SavedPages) -> None:
    """Reading can be done again, so only corrections are kept once newer work begins."""
    sheets, _, problems = saved.load()  # another window may have written to it since the launch
    if not (
        problems or any(s.corrected for s in sheets.values()) or any(saved.folder.glob("*.png"))
    ):
        saved.discard()
