"""Tables with a sample in each row, as UCI and Kaggle ship them and as spreadsheets save them."""

import csv
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO, StringIO, TextIOWrapper
from itertools import chain
from typing import Any

import numpy as np

from digitree.core.concurrency.process import Cancelled
from digitree.core.data.files import check_line_count
from digitree.core.data.labelled import LabelledSet, Values, check_size, from_arrays
from digitree.core.data.table_columns import (
    LABEL_NAMES,
    NUMBER,
    WRITER_NAME,
    Table,
    find_columns,
    names_rows,
    refuse_amounts,
)
from digitree.core.errors import DataError
from digitree.core.progress import Progress

MAX_LINE_LENGTH = 10_000_000

_MISSING = ("na", "n/a", "#n/a", "null", "none", "?", "-")
_MOST_TITLE_ROWS = 100
_CHARACTERS_A_BLOCK = 2_000_000
_HAS_CONTENT = re.compile(r'[^\s,;|"]')
_COMMA_IN_NUMBER = re.compile(r",(?=\d)")
# A comma that cannot be a thousands separator, as it could in 1,234.
_DECIMAL_COMMA = re.compile(r"(?<!\d)0?,\d|,(?!\d{3}(?!\d))")

_NumberedLine = tuple[int, str]


@dataclass(frozen=True)
class _TableFormat:
    name: str
    delimiter: str | None  # None for runs of spaces
    header: list[str]  # a lower-case name or "" for each column
    margin: int  # a sheet may have empty columns on the left
    wordy: frozenset[int]  # columns that are kept as text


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

    texts = {c: [text for _, cells in blocks for text in cells[c]] for c in form.wordy}
    values = np.concatenate([values for values, _ in blocks])
    return _as_set(Table(name, form.header, form.margin, values, texts, numbers), label_column)


def is_wide_text(content: bytes) -> bool:
    """Excel's "Unicode Text" is UTF-16, and so is what PowerShell writes."""
    return content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))


def sheet_as_text(name: str, content: bytes, progress: Progress) -> bytes:
    """A workbook's only sheet, as CSV with a line for each of its rows."""
    from openpyxl import load_workbook

    text, size = StringIO(), 0
    writer = csv.writer(text, lineterminator="\n")
    try:
        sheets = load_workbook(BytesIO(content), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs declare a wrong size
        filled = [sheet for sheet in sheets if any(any(row) for row in sheet.values)]
        if len(filled) > 1:
            raise DataError(f"{name}: has {len(filled)} sheets; save the one to read as CSV")
        for done, row in enumerate(filled[0].values if filled else ()):
            progress("Reading", done, 0)
            check_size(name, done, size := size + len(row))
            writer.writerow(" ".join(c.split()) if isinstance(c, str) else c for c in row)
    except (DataError, Cancelled, MemoryError):
        raise
    except Exception as error:  # openpyxl raises all kinds for a damaged file
        raise DataError(f"{name}: is damaged or cut off ({error})") from error
    return text.getvalue().encode()


def _as_set(table: Table, label_column: str | None) -> LabelledSet:
    name, header = table.name, table.header
    label, pixels = find_columns(table, label_column)
    names = [f"line {number}" for number in table.lines]
    run = range(pixels[0], pixels[-1] + 1)  # a slice copies faster than a selection
    values = (
        table.numbers[:, run.start : run.stop]
        if pixels == list(run)
        else table.numbers.take(pixels, axis=1)
    )
    labels = _labels(table, label, names) if label in table.texts else table.numbers[:, label]
    found = from_arrays(name, values, labels, names)
    writer = next((c for c in table.texts if header[c] == WRITER_NAME and c != label), None)
    unused = sorted(set(range(len(header))) - {label, writer, *pixels})
    places = [table.margin + column + 1 for column in unused[:5]]
    kind = "pixels" if found.stored(0).ndim == 2 else "measurements"
    if kind == "measurements":
        refuse_amounts(table, unused)
    return replace(
        found,
        notes=tuple(
            f"{name}: passed over column {place}, which holds no {kind}" for place in places
        ),
        writers=() if writer is None else table.texts[writer],
        columns=() if kind == "pixels" else tuple(header[column] for column in pixels),
    )


def _labels(table: Table, column: int, names: list[str]) -> Values:
    """Among numbers, a word that stands once is a slip, and a missing label is one anywhere."""
    texts = table.texts[column]
    counts = Counter(texts)
    words = [text for text in counts if not NUMBER.fullmatch(text)]
    is_numeric = 2 * sum(counts[word] for word in words) < len(texts)
    for word in words:
        if not word or (is_numeric and (counts[word] == 1 or word.lower() in _MISSING)):
            problem = f"holds {word[:30]!r}, not a number" if word else "is empty"
            place = table.margin + column + 1
            raise DataError(f"{table.name}, {names[texts.index(word)]}: column {place} {problem}")
    if words:
        return np.array(texts, object)
    numbers = np.array([float(text.replace(",", ".")) for text in texts])
    return numbers.astype(int) if np.isin(numbers, np.arange(1000)).all() else numbers


def _blocks(name: str, content: bytes, progress: Progress) -> Iterator[list[_NumberedLine]]:
    """The lines that are not empty rows, with their numbers, a few megabytes at a time."""
    block: list[_NumberedLine] = []
    size = 0
    encoding = "utf-16" if is_wide_text(content) else "utf-8-sig"
    with TextIOWrapper(BytesIO(content), encoding, errors="replace") as text:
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
    has_wordy_rows = bool(head) and _is_heading([*filter(None, _cells(head[-1], delimiter))])
    for index, text in enumerate(head):
        unmarked = text.removeprefix("#").lstrip(" ")  # as NumPy marks a header
        cells = _cells(unmarked.lower(), delimiter)
        filled = list(filter(None, cells))
        if 2 * len(filled) <= width and not all(map(NUMBER.fullmatch, filled)):
            continue  # a title
        is_headed = bool(names) and not any(map(NUMBER.fullmatch, names))
        is_sample = has_wordy_rows and is_headed and any(map(NUMBER.fullmatch, filled))
        if _is_heading(filled) and not is_sample:
            names = cells
            continue
        margin = cells.index(filled[0]) if filled else 0
        if any(names[margin + width :]):
            raise DataError(
                f"{name}, line {block[index][0]}: {width} values, but the header names more columns"
            )
        header = (names[margin:] + [""] * width)[:width]
        wordy = _wordy_columns(
            header, [_trimmed(row, delimiter) for row in head[index:]], delimiter
        )
        return _TableFormat(name, delimiter, header, margin, wordy), block[index:]
    advice = "; rows that are half words need a header" * any(map(NUMBER.fullmatch, names))
    raise DataError(f"{name}: holds no rows of numbers{advice}")


def _wordy_columns(header: list[str], rows: list[str], delimiter: str | None) -> frozenset[int]:
    """The columns headed as names or labels, and those that hold words in every one of `rows`."""
    wordy = set(range(len(header))) if len(rows) > 1 else set()
    for row in rows:
        if not wordy:
            break
        cells = _cells(row, delimiter)
        wordy = {i for i in wordy if i < len(cells) and cells[i] and not NUMBER.fullmatch(cells[i])}
    headed = {i for i, n in enumerate(header) if n in (*LABEL_NAMES, WRITER_NAME) or names_rows(n)}
    return frozenset(wordy | headed)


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
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell) or cell in _MISSING]
    if 2 * len(numbers) <= len(cells) or any(cell in LABEL_NAMES for cell in cells):
        return True
    # pandas names columns 0, 1, 2 and so on, and starts again at 0 for labels that were joined on.
    counting = [str(count) for count in range(len(numbers) + 1)]
    forms = (counting[:-1], counting[1:], [*counting[:-2], "0"], ["0", *counting[:-2]])
    return len(numbers) >= 16 and numbers in forms


def _parse(form: _TableFormat, block: list[_NumberedLine]) -> tuple[Values, dict[int, list[str]]]:
    """The numbers, and the cells of each column that is kept as text."""
    texts = [_trimmed(text, form.delimiter) for _, text in block]
    if form.delimiter != ",":
        texts = [_COMMA_IN_NUMBER.sub(".", text) for text in texts]
    cells: dict[int, list[str]] = {}

    def keep(column: int, cell: str) -> int:
        cells[column].append(cell.strip())
        return 0

    keepers: Any = {column: partial(keep, column) for column in form.wordy}

    def load(rows: list[str], dtype: type) -> Values | None:
        cells.update({column: [] for column in form.wordy})
        try:
            table: Values = np.loadtxt(
                rows, dtype, None, form.delimiter, keepers or None, ndmin=2, quotechar='"'
            )
        except ValueError:
            return None
        return table if table.shape == (len(rows), len(form.header)) else None

    # Bytes parse faster than floats, take an eighth of the memory, and are the usual case.
    for dtype in (np.uint8, np.float64):
        if (table := load(texts, dtype)) is not None:
            return table, cells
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
        if not cell or (
            column not in form.wordy and (misplaced_comma or not NUMBER.fullmatch(cell))
        ):
            problem = f"holds {cell[:30]!r}, not a number" if cell else "is empty"
            return f"column {form.margin + column + 1} {problem}"
    return "is no row of numbers"
