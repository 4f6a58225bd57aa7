"""The pictures and evidence of the page that is shown, and of the one that comes next."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from digitree.core.reading.results import Number
from digitree.core.sheets.sheet import Sheet
from digitree.core.workspace.jobs import Job
from digitree.core.workspace.page_reader import PageReader, PageView


class PageViews:
    def __init__(self, reader: PageReader, on_change: Callable[[], object]) -> None:
        self._reader, self._on_change = reader, on_change
        self._views: dict[Hashable, PageView | Exception] = {}
        self._jobs: dict[Hashable, Job] = {}

    def get(self, sheet: Sheet) -> PageView | Exception | None:
        return self._views.get(_key(sheet))

    def put(self, sheet: Sheet, view: PageView) -> None:
        self._views[_key(sheet)] = view

    def extend(self, sheet: Sheet, numbers: tuple[Number, ...]) -> None:
        if isinstance(view := self.get(sheet), PageView):
            self.put(sheet, view._replace(numbers=view.numbers + numbers))

    def want(self, sheets: Sequence[Sheet]) -> None:
        """Load these, and let go of the others."""
        wanted = {_key(sheet): sheet for sheet in sheets}
        self._views = {key: view for key, view in self._views.items() if key in wanted}
        for key in self._jobs.keys() - (wanted.keys() - self._views.keys()):
            self._jobs.pop(key).cancel()
        for key, sheet in wanted.items():
            if key not in self._views and key not in self._jobs:
                arrive = partial(self._arrive, key)
                self._jobs[key] = self._reader.read_again(
                    sheet, sheet.turns, sheet.region, arrive, arrive
                )

    def _arrive(self, key: Hashable, outcome: tuple[Sheet, PageView] | Exception) -> None:
        del self._jobs[key]
        self._views[key] = outcome if isinstance(outcome, Exception) else outcome[1]
        self._on_change()


def _key(sheet: Sheet) -> Hashable:
    return sheet.path, sheet.page, sheet.turns, sheet.region
