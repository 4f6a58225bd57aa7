"""Sheets as a workbook, as CSV and as text for the clipboard. No text becomes a formula."""

import csv
import errno
import re
from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

from digitree.core.data.spreadsheets import as_text
from digitree.core.errors import InputError
from digitree.core.saving import replacing
from digitree.core.sheets.sheet import Entry, Sheet

SUFFIXES = (".xlsx", ".csv")
UNSURE_COLOUR = "#FFE699"

_MOST_DIGITS = 11  # before the point; a spreadsheet shows a longer number as a power of ten
_EXACT_DIGITS = 15
_PLAIN = re.compile(
    r"-?(?:(?:0|[1-9]\d*)?\.\d+|0|[1-9]\d*"
    r"|[1-9]\d{0,2}(?:(?:,\d{3}){2,}(?:\.\d+)?|,\d{3}\.\d+))",
    re.ASCII,
)
_DECIMAL_COMMA = re.compile(r"-?(?:0,\d+|[1-9]\d*,(?:\d{1,2}|\d{4,})|[1-9]\d{3,},\d+)", re.ASCII)
_ROW_PIXELS, _COLUMN_PIXELS, _CHARACTER_PIXELS = 28, 64, 8
_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384


def check_target(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name must end in .xlsx or .csv")
    if not path.parent.is_dir():
        raise OSError(errno.ENOENT, "There is no such folder", str(path.parent))


def save(sheets: Sequence[Sheet], path: Path) -> None:
    """Each row starts with its file and page. A failure leaves an older file as it was."""
    check_target(path)
    content = _workbook(sheets) if path.suffix.lower() == ".xlsx" else _csv(sheets)
    try:
        with replacing(path) as scratch:
            scratch.write_bytes(content)
    except OSError as error:  # it would name the scratch file
        raise OSError(error.errno, error.strerror, str(path)) from error


def tab_separated(rows: Iterable[Iterable[Entry]]) -> str:
    return _delimited(([entry.text for entry in row] for row in rows), "\t", "\n")


def plain_number(text: str) -> str | None:
    """With a decimal point and no groups, if the text can mean only that one quantity."""
    if _DECIMAL_COMMA.fullmatch(text):
        plain = text.replace(",", ".")
    elif _PLAIN.fullmatch(text):
        plain = text.replace(",", "")
    else:
        return None
    whole, _, fraction = plain.lstrip("-").partition(".")
    fits = len(whole) <= _MOST_DIGITS and len(whole + fraction) <= _EXACT_DIGITS
    return plain if fits and (float(plain) or plain[0] != "-") else None


def _inert(text: str) -> str:
    """A negative number starts like a formula, but is to stay a number."""
    return text if re.fullmatch(r"-[0-9]*[.,]?[0-9]+", text) else as_text(text)


def _delimited(rows: Iterable[Iterable[str]], delimiter: str, ending: str) -> str:
    file = StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator=ending)
    writer.writerows(
        texts if any(texts := [*map(_inert, row)]) or texts[1:] else [] for row in rows
    )
    return file.getvalue()


def _named_rows(sheets: Sequence[Sheet]) -> Iterator[tuple[str, int, tuple[Entry, ...]]]:
    """Files are named without their folders, unless two would then be alike."""
    paths = {sheet.path for sheet in sheets}
    brief = len({Path(path).name for path in paths}) == len(paths)
    for sheet in sheets:
        name = (Path(sheet.path).name if brief else sheet.path).encode(errors="replace").decode()
        yield from ((name, sheet.page + 1, row) for row in sheet.rows)


def _csv(sheets: Sequence[Sheet]) -> bytes:
    width = max((sheet.shape[1] for sheet in sheets), default=0)
    rows = (
        [name, str(page), *(entry.text for entry in row), *[""] * (width - len(row))]
        for name, page, row in _named_rows(sheets)
    )
    return _delimited(rows, ",", "\r\n").encode("utf-8-sig")  # Excel needs the mark


def _workbook(sheets: Sequence[Sheet]) -> bytes:
    from xlsxwriter import Workbook

    rows = list(_named_rows(sheets))
    if len(rows) > _MOST_ROWS or any(len(row) + 2 > _MOST_COLUMNS for *_, row in rows):
        raise InputError("That is more than a workbook can hold. Save it as .csv.")
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        writer = _Worksheet(book)
        for row, (name, page, entries) in enumerate(rows):
            writer.write(row, 0, Entry(name), source=True)
            writer.write(row, 1, Entry(str(page)), source=True)
            for column, entry in enumerate(entries, 2):
                writer.write(row, column, entry)
        writer.finish()
    return file.getvalue()


class _Worksheet:
    def __init__(self, book: Any) -> None:
        self._book, self._sheet = book, book.add_worksheet("Numbers")
        self._styles: dict[tuple[str, bool, bool], Any] = {}
        self._widths: dict[int, int] = {1: 36}
        self._pictures: list[tuple[int, int, bytes, float]] = []

    def write(self, row: int, column: int, entry: Entry, source: bool = False) -> None:
        unsure, width = entry.state == "unsure", _CHARACTER_PIXELS * (len(entry.text) + 1)
        if (plain := plain_number(entry.text)) is not None:
            decimals = len(plain.partition(".")[2])
            pattern = "0." + "0" * decimals if decimals else "General"
            self._sheet.write_number(
                row, column, float(plain), self._style(pattern, unsure, source)
            )
        elif entry.text:
            self._sheet.write_string(row, column, entry.text, self._style("@", unsure, source))
        elif unsure:
            self._sheet.write_blank(row, column, None, self._style("General", unsure, source))
        if entry.words:
            from PIL import Image

            across, down = Image.open(BytesIO(entry.words)).size
            scale = min((_ROW_PIXELS - 4) / down, 236 / across)
            self._pictures.append((row, column, entry.words, scale))
            self._sheet.set_row_pixels(row, _ROW_PIXELS)
            width = int(across * scale) + 6
        self._widths[column] = max(self._widths.get(column, _COLUMN_PIXELS), min(width, 320))

    def finish(self) -> None:
        for column, width in self._widths.items():
            self._sheet.set_column_pixels(column, column, width)
        for row, column, png, scale in self._pictures:
            size = {"x_scale": scale, "y_scale": scale, "x_offset": 3, "y_offset": 2}
            about = {"description": "Writing that was not read", "object_position": 1}
            self._sheet.insert_image(
                row, column, "words.png", {"image_data": BytesIO(png), **size, **about}
            )

    def _style(self, pattern: str, unsure: bool, source: bool) -> Any:
        if (key := (pattern, unsure, source)) not in self._styles:
            style = {"num_format": pattern, "valign": "vcenter", "align": "right"}
            style |= {"bg_color": UNSURE_COLOUR} if unsure else {}
            style |= {"font_color": "#6B7280", "align": "left"} if source else {}
            self._styles[key] = self._book.add_format(style)
        return self._styles[key]
