"""Tables with a sample in each row, as UCI and Kaggle ship them and as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO, TextIOWrapper
from itertools import chain
from math import isqrt
from typing import Any

import numpy as np

from digitree.core.data.files import check_line_count
from digitree.core.data.labelled import LabelledSet, Values, check_size, from_arrays
from digitree.core.errors import DataError, LabelColumnError
from digitree.core.progress import Progress

MAX_LINE_LENGTH = 10_000_000

_LABEL_NAMES = ("label", "labels", "class", "digit", "target")
_ROW_NAMES = ("id", "index", "imageid", "unnamed: 0")
_MISSING = ("na", "n/a", "#n/a", "null", "none", "?", "-")
_MOST_TITLE_ROWS = 100
_CHARACTERS_A_BLOCK = 2_000_000
_HAS_CONTENT = re.compile(r'[^\s,;|"]')
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|-?inf", re.I | re.ASCII)
_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,9})")
_COMMA_IN_NUMBER = re.compile(r",\d")
# A comma that cannot be a thousands separator, as it could in 1,234.
_DECIMAL_COMMA = re.compile(r"(?<!\d)0?,\d|,(?!\d{3}(?!\d))")

_NumberedLine = tuple[int, str]


@dataclass(frozen=True)
class _TableFormat:
    name: str
    delimiter: str | None  # None for runs of spaces
    header: list[str]  # a lower-case name or "" for each column
    margin: int  # a sheet may have empty columns on the left
    ignored: frozenset[int]  # columns of names or remarks


def read_table(
    name: str, content: bytes, label_column: str | None, progress: Progress
) -> LabelledSet:
    check_line_count(name, content)
    unparsed = _blocks(name, content, progress)
    form, first_block = _find_format(name, next(unparsed, []))
    blocks, numbers = [], []
    unclear: _NumberedLine | None = None
    decimal_comma = False
    for block in chain([first_block], unparsed):
        numbers += [number for number, _ in block]
        check_size(name, len(numbers), len(numbers) * len(form.header))
        if form.delimiter != "," and (
            commas := [x for x in block if _COMMA_IN_NUMBER.search(x[1])]
        ):
            unclear = unclear or commas[0]
            decimal_comma = decimal_comma or any(_DECIMAL_COMMA.search(t) for _, t in commas)
        blocks.append(_parse(form, block))
    if unclear and not decimal_comma:
        cell = next(c for c in _cells(unclear[1], form.delimiter) if "," in c)
        raise DataError(
            f"{name}, line {unclear[0]}: the comma in {cell} may mark decimals or thousands; "
            "save the table with decimal points and no thousands separators"
        )

    table = np.concatenate(blocks)
    ignored = form.ignored | ({0} if _only_numbers_the_rows(form.header, table) else set())
    columns = [column for column in range(table.shape[1]) if column not in ignored]
    label = _label_index(form, table, columns, numbers, label_column)
    pixels = _pixel_columns(form.header, [column for column in columns if column != label])
    ignored |= set(columns) - {label, *pixels}
    names = [f"line {number}" for number in numbers]
    run = range(pixels[0], pixels[-1] + 1)  # a slice copies faster than a selection
    values = table[:, run.start : run.stop] if pixels == list(run) else table.take(pixels, axis=1)
    found = from_arrays(name, values, table[:, label], names)
    places = [form.margin + column + 1 for column in sorted(ignored)[:5]]
    notes = (f"{name}: passed over column {place}, which holds no pixels" for place in places)
    return replace(found, notes=tuple(notes))


def _blocks(name: str, content: bytes, progress: Progress) -> Iterator[list[_NumberedLine]]:
    """The lines that are not empty rows, with their numbers, a few megabytes at a time."""
    block: list[_NumberedLine] = []
    size = 0
    with TextIOWrapper(BytesIO(content), "utf-8-sig", errors="replace") as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH:
                raise DataError(
                    f"{name}, line {number}: is past the limit of {MAX_LINE_LENGTH:,} characters"
                )
            if _HAS_CONTENT.search(line):
                block.append((number, line.rstrip()))
                size += len(line)
            if size >= _CHARACTERS_A_BLOCK and len(block) > 2:
                progress("Reading", text.buffer.tell(), len(content))
                yield block
                block, size = [], 0
    if block:
        yield block


def _find_format(name: str, block: list[_NumberedLine]) -> tuple[_TableFormat, list[_NumberedLine]]:
    """Pass over titles and the header. Returns the lines from the first sample on."""
    head = [text for _, text in block[:_MOST_TITLE_ROWS]]
    # The table's shape is the one that the most figures stand in.
    shapes: Counter[tuple[str | None, int]] = Counter()
    for text in head:
        # Commas may be decimal ones, but then there is only one a cell.
        enough = max(text.count(",") // 2, 1)
        mark = next((mark for mark in "\t;|," if text.count(mark) >= enough), None)
        figures = sum(map(text.count, "0123456789"))
        shapes[mark, len(_trimmed(text, mark).split(mark))] += figures
    delimiter, width = max(shapes, key=shapes.__getitem__, default=(None, 0))

    names: list[str] = []
    for index, text in enumerate(head):
        cells = _cells(text.lower(), delimiter)
        filled = list(filter(None, cells))
        if 2 * len(filled) <= width and not all(map(_NUMBER.fullmatch, filled)):
            continue  # a title
        if _is_heading(filled):
            names = cells
            continue
        margin = cells.index(filled[0]) if filled else 0
        if any(names[margin + width :]):
            raise DataError(
                f"{name}, line {block[index][0]}: {width} values, but the header names more columns"
            )
        header = (names[margin:] + [""] * width)[:width]
        ignored = _wordy_columns(
            header, [_trimmed(row, delimiter) for row in head[index:]], delimiter
        )
        return _TableFormat(name, delimiter, header, margin, ignored), block[index:]
    raise DataError(f"{name}: holds no rows of numbers")


def _wordy_columns(header: list[str], rows: list[str], delimiter: str | None) -> frozenset[int]:
    """The columns headed as row names, and those that hold words in every one of `rows`."""
    wordy = {i for i, name in enumerate(header) if name not in _LABEL_NAMES and len(rows) > 1}
    for row in rows:
        if not wordy:
            break
        cells = _cells(row, delimiter)
        wordy = {
            i for i in wordy if i < len(cells) and cells[i] and not _NUMBER.fullmatch(cells[i])
        }
    return frozenset(wordy | {i for i, name in enumerate(header) if name in _ROW_NAMES})


def _trimmed(text: str, delimiter: str | None) -> str:
    """The row without the empty cells at its ends, which may be quoted."""
    margin = " " + (delimiter or "")
    text = text.strip(margin)
    if text.startswith('""') or text.endswith('""'):
        return text.replace('""', "").strip(margin)
    return text


def _cells(text: str, delimiter: str | None) -> list[str]:
    try:
        row = next(csv.reader([text], delimiter=delimiter or " ", skipinitialspace=True), [])
    except csv.Error:
        return [text]
    return [cell.strip() for cell in row]


def _is_heading(cells: list[str]) -> bool:
    """A sample with a typing slip must not pass for a heading, or it would vanish."""
    numbers = [cell for cell in cells if _NUMBER.fullmatch(cell) or cell in _MISSING]
    if 2 * len(numbers) <= len(cells) or any(cell in _LABEL_NAMES for cell in cells):
        return True
    # pandas names columns 0, 1, 2 and so on, and starts again at 0 for labels that were joined on.
    counting = [str(count) for count in range(len(numbers) + 1)]
    forms = (counting[:-1], counting[1:], [*counting[:-2], "0"], ["0", *counting[:-2]])
    return len(numbers) >= 16 and numbers in forms


def _parse(form: _TableFormat, block: list[_NumberedLine]) -> Values:
    texts = [_trimmed(text, form.delimiter) for _, text in block]
    if form.delimiter != ",":
        texts = [text.replace(",", ".") for text in texts]
    ignored: Any = dict.fromkeys(form.ignored, lambda _: 0)

    def load(rows: list[str], dtype: type) -> Values | None:
        try:
            table: Values = np.loadtxt(
                rows, dtype, None, form.delimiter, ignored or None, ndmin=2, quotechar='"'
            )
        except ValueError:
            return None
        return table if table.shape == (len(rows), len(form.header)) else None

    # Bytes parse faster than floats, take an eighth of the memory, and are the usual case.
    for dtype in (np.uint8, np.float64):
        if (table := load(texts, dtype)) is not None:
            return table
    culprit = next((i for i, text in enumerate(texts) if load([text], np.float64) is None), 0)
    raise DataError(
        f"{form.name}, line {block[culprit][0]}: {_what_is_wrong(form, block[culprit][1])}"
    )


def _what_is_wrong(form: _TableFormat, text: str) -> str:
    width = len(form.header)
    cells = _cells(text, form.delimiter)[form.margin :]
    if len(cells) < width or any(cells[width:]):
        count = len(_cells(_trimmed(text, form.delimiter), form.delimiter))
        return f"{count} value{'s' * (count != 1)}, but the other rows have {width}"
    for column, cell in enumerate(cells[:width]):
        misplaced_comma = form.delimiter == "," and "," in cell
        if column not in form.ignored and (misplaced_comma or not _NUMBER.fullmatch(cell)):
            problem = f"holds {cell[:30]!r}, not a number" if cell else "is empty"
            return f"column {form.margin + column + 1} {problem}"
    return "is no row of numbers"


def _only_numbers_the_rows(header: list[str], table: Values) -> bool:
    """Whether the first column is an index, such as pandas and R write without a name."""
    first = table[:, 0]
    unnamed = any(header) and not header[0] and len(np.unique(first)) == len(first)
    counting = len(first) > 10 and np.array_equal(first, first[0] + np.arange(len(first)))
    return table.shape[1] > 2 and header[0] not in _LABEL_NAMES and (unnamed or counting)


def _pixel_columns(header: list[str], columns: list[int]) -> list[int]:
    """Columns that a tool has sorted as pixel1, pixel10, pixel2 go back in their order.

    When such columns fill a square picture, others beside them, such as a writer, are no pixels.
    """
    named = {c: match for c in columns if (match := _NUMBERED_NAME.fullmatch(header[c]))}
    square = len(named) >= 64 and isqrt(len(named)) ** 2 == len(named)
    if len({match[1] for match in named.values()}) != 1 or not (square or [*named] == columns):
        return columns
    return sorted(named, key=lambda column: int(named[column][2]))


def _label_index(
    form: _TableFormat, table: Values, columns: list[int], numbers: list[int], chosen: str | None
) -> int:
    name, header = form.name, form.header
    if len(columns) < 2:
        raise DataError(f"{name}, line {numbers[0]}: a row needs values and a label")
    if chosen is not None:
        choices = {"first": columns[0], "last": columns[-1], "-1": columns[-1]}
        choices |= {str(form.margin + column + 1): column for column in columns}
        choices |= {header[column]: column for column in columns if header[column]}
        if (column := choices.get(chosen.strip().lower())) is None:
            raise LabelColumnError(
                f"{name}: has no column {chosen!r} among its {form.margin + len(header)}"
            )
        return column
    for label_name in _LABEL_NAMES:
        if header.count(label_name) == 1:
            return header.index(label_name)

    side = isqrt(len(columns))
    if side >= 8 and side * side == len(columns):
        raise LabelColumnError(
            f"{name}: its {len(columns)} columns fill a picture of {side}×{side}, "
            "so it may have no labels"
        )
    fitting, reasons = [], []
    for end, column in (("first", columns[0]), ("last", columns[-1])):
        values = table[:, column]
        if len(others := np.flatnonzero(~np.isin(values, np.arange(10)))):
            reasons.append(f"the {end} holds {values[others[0]]:g} in line {numbers[others[0]]}")
        elif values.min() == values.max():
            reasons.append(f"the {end} is always {values[0]:g}")
        else:
            fitting.append(column)
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise LabelColumnError(f"{name}: both the first and the last column could be the labels")
    raise LabelColumnError(
        f"{name}: found no column of labels from 0 to 9 ({' and '.join(reasons)})"
    )
