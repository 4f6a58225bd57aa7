"""Reading pages on a thread of their own, one at a time."""

from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from digitree.core.errors import PictureError
from digitree.core.features.ink import Bitmap, Box
from digitree.core.model.settings import Settings
from digitree.core.reading.results import Number, Reading
from digitree.core.sheets.saved import PageName
from digitree.core.sheets.sheet import Sheet
from digitree.core.store.samples import SampleStore
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Job, JobQueue
from digitree.core.workspace.observers import Observers
from digitree.core.workspace.recognizers import Recognizers

if TYPE_CHECKING:
    from digitree.core.pages.picture import Picture
    from digitree.core.reading.recognizer import Recognizer

T = TypeVar("T")


class PageView(NamedTuple):
    """What is shown beside a sheet. It is made again when needed, and never stored."""

    preview: Bitmap
    size: tuple[int, int]  # in the units of the sheet's boxes
    numbers: tuple[Number, ...]


class PageReader:
    """Pages wait here, not in the job queue, so that what the user asks for goes ahead of them."""

    def __init__(
        self, jobs: JobQueue, compiler: Compiler, store: Callable[[], SampleStore | None]
    ) -> None:
        self.page_read: Observers[[Sheet, PageView]] = Observers()
        self.failed: Observers[[Exception]] = Observers()
        self.progressed: Observers[[]] = Observers()
        self.waiting: deque[PageName] = deque()
        self.known: dict[PageName, tuple[Picture, Reading]] = {}  # these need no second reading
        self.done = 0  # since nothing was waiting
        self._jobs, self._store, self._recognizers = jobs, store, Recognizers(compiler)
        self._listing: list[Job] = []
        self._reading: Job | None = None

    @property
    def busy(self) -> bool:
        return bool(self._listing or self.waiting)

    def close(self) -> None:
        self._recognizers.release()

    def add_files(
        self, find: Callable[[], Iterable[Path]], is_new: Callable[[PageName], bool]
    ) -> None:
        def work(job: Job) -> list[PageName]:
            from digitree.core.pictures.page_files import list_pages

            pages = list_pages((str(path.absolute()) for path in find()), job.report)
            return [page for page in pages if not job.cancelled]

        def done(pages: list[PageName]) -> None:
            self._listing.remove(job)
            self.add_pages(filter(is_new, pages))

        def fail(error: Exception) -> None:
            done([])
            self.failed.notify(error)

        self._listing.append(job := self._jobs.submit(work, done, fail, self.failed.notify))
        self.progressed.notify()

    def add_pages(self, pages: Iterable[PageName]) -> None:
        self.waiting = deque(dict.fromkeys([*self.waiting, *pages]))
        self._read_next()

    def cancel(self) -> None:
        for job in filter(None, [*self._listing, self._reading]):
            job.cancel()
        self._listing, self._reading, self.waiting, self.known = [], None, deque(), {}
        self._read_next()

    def read_again(
        self,
        sheet: Sheet,
        turns: int,
        region: Box | None,
        on_done: Callable[[tuple[Sheet, PageView]], object],
        on_error: Callable[[Exception], object],
    ) -> Job:
        def work(recognizer: "Recognizer") -> tuple[Sheet, PageView]:
            if Path(sheet.path).stat().st_size != sheet.file_size:
                raise PictureError(f"{sheet.path}: the file has changed since it was read")
            return _read(recognizer, (sheet.path, sheet.page), turns, region)

        return self._submit(work, on_done, on_error)

    def _submit(
        self,
        work: Callable[["Recognizer"], T],
        on_done: Callable[[T], object],
        on_error: Callable[[Exception], object],
    ) -> Job:
        settings, store = Settings(), self._store()  # a lesson in Draw must not spoil a page
        return self._jobs.submit(
            lambda job: work(self._recognizers.get(settings, store, job)), on_done, on_error
        )

    def _read_next(self) -> None:
        def finish(tell: Callable[[], object]) -> None:
            self.waiting.popleft()
            self.done, self._reading = self.done + 1, None
            tell()
            self._read_next()

        if not self.waiting:
            self.done = 0
        elif self._reading is None:
            known = self.known.pop(page := self.waiting[0], None)
            self._reading = self._submit(
                lambda recognizer: _shown(page, *known) if known else _read(recognizer, page),
                lambda read: finish(lambda: self.page_read.notify(*read)),
                lambda error: finish(lambda: self.failed.notify(error)),
            )
        self.progressed.notify()


def _read(
    recognizer: "Recognizer", page: PageName, turns: int | None = None, region: Box | None = None
) -> tuple[Sheet, PageView]:
    from digitree.core.sheets.filling import read_page

    return _shown(page, *read_page(recognizer, *page, turns, region), region)


def _shown(
    page: PageName, picture: "Picture", reading: Reading, region: Box | None = None
) -> tuple[Sheet, PageView]:
    from digitree.core.sheets.filling import ReadPage, fill_sheet

    view = PageView(picture.preview, picture.size, reading.numbers)
    return fill_sheet(*page, ReadPage(picture, reading), region), view
