"""Getting the numbers out: to the clipboard, and to a file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from digitree.core.phrases import counted
from digitree.core.sheets.export import SUFFIXES, tab_separated
from digitree.core.sheets.sheet import Entry
from digitree.core.workspace.pages import Pages

_FILTERS = {"Excel workbook (*.xlsx)": ".xlsx", "Comma-separated text (*.csv)": ".csv"}


def copy_rows(rows: Sequence[Sequence[Entry]]) -> str:
    """Returns what to tell the user."""
    QGuiApplication.clipboard().setText(tab_separated(rows))
    unsure = sum(entry.state == "unsure" for row in rows for entry in row)
    return f"Copied {counted(len(rows), 'row')}" + (f" ({unsure:,} unsure)" if unsure else "")


class Saver:
    def __init__(self, owner: QWidget, pages: Pages, say: Callable[[str], object]) -> None:
        self._owner, self._pages, self._say = owner, pages, say
        self._last: Path | None = None

    def save(self) -> None:
        pages = self._pages
        if (path := self._ask(self._last or pages.suggested_file())) is None:
            return
        notes = [f"{count:,} unsure"] if (count := pages.unsure_count()) else []
        if waiting := len(pages.reader.waiting):
            notes.append(f"{counted(waiting, 'page')} not read yet")
        message = f"Saved {counted(len(pages.sheets), 'page')} as {path.name}"
        self._last = path
        pages.save(path, lambda: self._say(message + (f" ({', '.join(notes)})" if notes else "")))

    def _ask(self, start: Path) -> Path | None:
        filters = sorted(_FILTERS, key=lambda name: _FILTERS[name] != start.suffix.lower())
        name, chosen = QFileDialog.getSaveFileName(
            self._owner, "Save as a spreadsheet", str(start), ";;".join(filters)
        )
        if not name or name.lower().endswith(SUFFIXES):
            return Path(name) if name else None
        path = Path(name + _FILTERS.get(chosen, ".xlsx"))
        return self._ask(path) if path.exists() else path  # the dialog has not asked to replace it
