"""The pages that are being checked: their sheets, the selection, and the commands on them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from digitree.core.features.ink import Bitmap, Box
from digitree.core.reading.results import Number, Reading
from digitree.core.sheets import export
from digitree.core.sheets.saved import PageName
from digitree.core.sheets.sheet import Entry, Place, Sheet
from digitree.core.workspace.history import History, UndoStep
from digitree.core.workspace.jobs import JobQueue
from digitree.core.workspace.keeper import Keeper
from digitree.core.workspace.observers import Observers
from digitree.core.workspace.page_reader import PageReader, PageView
from digitree.core.workspace.page_views import PageViews

if TYPE_CHECKING:
    from digitree.core.pages.picture import Picture


class Pages:
    """A sheet's key says where it stands among the others, and names its file on disk."""

    def __init__(self, home: Path, reader: PageReader, writes: JobQueue, history: History) -> None:
        self.changed: Observers[[]] = Observers()
        self.asked: Observers[[]] = Observers()  # for files, which the user expects to see
        self.failed: Observers[[Exception]] = Observers()
        self.reader, self.keeper = reader, Keeper(home, writes)
        self.views = PageViews(reader, self.changed.notify)
        self.sheets: dict[int, Sheet] = {}
        self.key, self.place = -1, (0, 0)
        self.problems: list[Exception] = []  # why files are missing from `sheets`
        self.rereading = False
        self._home, self._writes, self._history = home, writes, history
        self._next_key = 0
        self._unsure: dict[int, list[Place]] = {}
        self._show_next = False
        reader.page_read.add(self._on_read)
        reader.failed.add(self._on_problem)
        reader.progressed.add(self._on_progress)
        self.keeper.failed.add(self.failed.notify)

    @property
    def sheet(self) -> Sheet | None:
        return self.sheets.get(self.key)

    @property
    def entry(self) -> Entry | None:
        return self.sheet[self.place] if self.sheet else None

    @property
    def view(self) -> PageView | Exception | None:
        """None while it is on its way."""
        return self.views.get(self.sheet) if self.sheet else None

    @property
    def numbers(self) -> list[Number]:
        """Those that were read where the selected entry is."""
        view, box = self.view, self.entry and self.entry.box
        if not (isinstance(view, PageView) and box):
            return []
        return [number for number in view.numbers if box.holds_middle_of(number.box)]

    def unsure_count(self, key: int | None = None) -> int:
        return sum(map(len, self._unsure.values())) if key is None else len(self._unsure[key])

    def all_rows(self) -> list[tuple[Entry, ...]]:
        return [row for sheet in self.sheets.values() for row in sheet.rows]

    def suggested_file(self) -> Path:
        """Beside the first page, unless that was pasted and is in Digitree's own folder."""
        first = Path(next(iter(self.sheets.values())).path)
        if first.is_relative_to(self._home.absolute() / "pages"):
            return Path.home() / "numbers.xlsx"
        return first.with_suffix(".xlsx")

    def open(self, paths: Iterable[Path]) -> None:
        """Files and folders join the pages that are open."""
        self._open(list(paths).copy)

    def open_known(self, path: Path, picture: "Picture", reading: Reading) -> None:
        """A file of one page, which has just been read."""
        if self._key_of(page := (str(path.absolute()), 0)) is None:
            self.reader.known[page] = picture, reading
        self.open([path])

    def open_pixels(self, pixels: Callable[[], Bitmap]) -> None:
        self._open(self.keeper.picture_saver(pixels))

    def resume(self) -> None:
        if self.keeper.unfinished and not (self.sheets or self.reader.busy):
            sheets, waiting, problems = self.keeper.resume()
            self._history.forget_all(lambda step: step.edits_pages)
            self._next_key, self.problems = max(sheets, default=0) + 1, [*problems]
            self._set(sheets)
            self.select(min(sheets, default=-1), (0, 0))
            self.go_to_unsure(including_this=True)
            self.reader.add_pages(page for page in waiting if self._key_of(page) is None)
            self.asked.notify()

    def select(self, key: int, place: Place) -> None:
        if key not in self.sheets:
            key = min(self.sheets, key=lambda other: abs(other - key), default=-1)
        rows, columns = self.sheets[key].shape if self.sheets else (1, 1)
        self.key, self.place = key, (min(place[0], rows - 1), min(place[1], columns - 1))
        later = (s for k, s in self.sheets.items() if k > key and self._unsure[k])
        self.views.want(list(filter(None, [self.sheet, next(later, None)])))
        self.changed.notify()

    def show_page(self, key: int) -> None:
        self.select(key, next(iter(self._unsure[key]), (0, 0)))

    def turn_page(self, steps: int) -> None:
        if keys := list(self.sheets):
            self.show_page(keys[min(max(keys.index(self.key) + steps, 0), len(keys) - 1)])

    def go_to_unsure(self, including_this: bool = False) -> None:
        """The next one, across pages, and from the start again after the last."""
        left, here = [(k, p) for k in self.sheets for p in self._unsure[k]], (self.key, self.place)
        if left:
            self.select(
                *next((at for at in left if at > here or (including_this and at == here)), left[0])
            )

    def accept(self) -> None:
        if self.entry and self.entry.state == "unsure":
            checked = {self.place: replace(self.entry, state="checked")}
            self.edit("Accept", lambda sheet: sheet.with_entries(checked))
        self.go_to_unsure()

    def retype(self, places: Iterable[Place], text: str) -> None:
        """That teaches nothing. Empty text drops what was read."""
        self.edit(
            "Typing" if text else "Delete",
            lambda sheet: sheet.with_entries({place: sheet[place].typed(text) for place in places}),
        )

    def edit(self, name: str, change: Callable[[Sheet], Sheet], place: Place | None = None) -> None:
        if self.sheet and (sheet := change(self.sheet)).rows != self.sheet.rows:
            self._perform(name, {self.key: sheet}, self.key, place or self.place)

    def insert_row(self, before: int) -> None:
        self.edit("Insert Row", lambda sheet: sheet.with_row(before), (before, self.place[1]))

    def insert_column(self, before: int) -> None:
        self.edit("Insert Column", lambda sheet: sheet.with_column(before), (self.place[0], before))

    def delete_rows(self, places: Iterable[Place]) -> None:
        self.edit("Delete Rows", lambda sheet: sheet.without_rows({row for row, _ in places}))

    def delete_columns(self, places: Iterable[Place]) -> None:
        self.edit("Delete Columns", lambda sheet: sheet.without_columns({c for _, c in places}))

    def dismiss_problems(self) -> None:
        self.problems = []
        self.changed.notify()

    def remove(self, keys: Iterable[int]) -> None:
        if gone := dict.fromkeys(keys):
            self._perform("Close Pages" if len(gone) > 1 else "Close Page", gone, self.key, (0, 0))

    def close_all(self) -> None:
        self.problems = []
        self.reader.cancel()
        self.remove(self.sheets)

    def rotate(self, turns: int) -> None:
        if self.sheet:
            self._read_again("Rotate", (self.sheet.turns + turns) % 4, None)

    def read_region(self, region: Box | None) -> None:
        """None is the whole page."""
        if self.sheet:
            self._read_again("Read Region", self.sheet.turns, region)

    def add_number(self, box: Box) -> None:
        """Read ink that was missed: into the blank cell there, or else into a row of its own."""
        key = self.key

        def add(found: Sheet, view: PageView) -> None:
            sheet = self.sheets[key]
            self.views.extend(sheet, view.numbers)
            entry = Entry(" ".join(number.text for number in view.numbers), box, "unsure")
            sheet, place = sheet.with_entry_at(entry, box)
            self._perform("Add Number", {key: sheet}, key, place)

        if self.sheet:
            self._reread(self.sheet.turns, box, add)

    def save(self, path: Path, on_done: Callable[[], object]) -> None:
        sheets = list(self.sheets.values())
        self._writes.submit(
            lambda _: export.save(sheets, path),
            lambda _: on_done(),
            self.failed.notify,
            essential=True,
        )

    def _open(self, find: Callable[[], Iterable[Path]]) -> None:
        def is_new(page: PageName) -> bool:
            if (key := self._key_of(page)) is not None and self._show_next:
                self._show_next = False
                self.show_page(key)
            return key is None

        self._show_next = True
        self.asked.notify()
        self.reader.add_files(find, is_new)

    def _key_of(self, page: PageName) -> int | None:
        return next((key for key, s in self.sheets.items() if (s.path, s.page) == page), None)

    def _on_read(self, sheet: Sheet, view: PageView) -> None:
        key, self._next_key = self._next_key, self._next_key + 1
        self._set({key: sheet})
        self.keeper.write({key: sheet})
        self.views.put(sheet, view)
        if self._show_next or self.sheet is None:
            self._show_next = False
            self.show_page(key)
        else:
            self.select(self.key, self.place)

    def _on_problem(self, error: Exception) -> None:
        self.problems.append(error)
        self.changed.notify()

    def _on_progress(self) -> None:
        self.keeper.write_waiting(tuple(self.reader.waiting))
        self.changed.notify()

    def _read_again(self, name: str, turns: int, region: Box | None) -> None:
        key = self.key

        def show(sheet: Sheet, view: PageView) -> None:
            self.views.put(sheet, view)
            sheet = replace(sheet.with_checks_of(self.sheets[key]), corrected=True)
            self._perform(name, {key: sheet}, key, next(iter(sheet.unsure()), (0, 0)))

        self._reread(turns, region, show)

    def _reread(
        self, turns: int, region: Box | None, then: Callable[[Sheet, PageView], None]
    ) -> None:
        if self.rereading:
            return
        key, sheet, self.rereading = self.key, self.sheets[self.key], True

        def done(read: tuple[Sheet, PageView]) -> None:
            self.rereading = False
            if key in self.sheets and self.sheets[key].turns == sheet.turns:
                then(*read)
            self.changed.notify()

        def fail(error: Exception) -> None:
            self.rereading = False
            self.changed.notify()
            self.failed.notify(error)

        self.reader.read_again(sheet, turns, region, done, fail)
        self.changed.notify()

    def _perform(
        self, name: str, after: Mapping[int, Sheet | None], key: int, place: Place
    ) -> None:
        before, was = {changed: self.sheets[changed] for changed in after}, self.place

        def apply(sheets: Mapping[int, Sheet | None], place: Place) -> None:
            self._set(sheets)
            self.keeper.write(sheets)
            self.select(key, place)

        self._history.perform(
            UndoStep(
                name, lambda: apply(after, place), lambda: apply(before, was), edits_pages=True
            )
        )

    def _set(self, changes: Mapping[int, Sheet | None]) -> None:
        merged = sorted({**self.sheets, **changes}.items())
        self.sheets = {key: sheet for key, sheet in merged if sheet}
        self._unsure |= {key: sheet.unsure() if sheet else [] for key, sheet in changes.items()}
