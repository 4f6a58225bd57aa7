"""Bitmaps written as lines of 0 and 1: one a file, or many with labels as in UCI's optdigits."""

import re
from codecs import BOM_UTF8
from dataclasses import replace

import numpy as np

from digitree.core.data.files import check_line_count
from digitree.core.data.labelled import LabelledSet, check_size, from_arrays
from digitree.core.errors import DataError
from digitree.core.features.ink import Bitmap

_ROW = re.compile(rb"(?:^|(?<=\r))[ \t]*[01]{4,}[ \t]*(?=[\r\n]|\Z)", re.MULTILINE)


def has_bitmap_rows(content: bytes) -> bool:
    return _ROW.search(content[:10_000].removeprefix(BOM_UTF8)) is not None


def read_bitmap(name: str, content: bytes) -> Bitmap:
    lines = _lines(name, content)
    if not (rows := list(filter(None, lines))):
        raise DataError(f"{name}: is empty")
    if len(set(map(len, rows))) > 1 or b"".join(rows).translate(None, b"01"):
        for number, line in enumerate(lines, 1):
            if line:
                _check_row(name, number, line, len(rows[0]))
    return _as_bits(rows).reshape(len(rows), -1)


def read_labelled_bitmaps(name: str, content: bytes) -> LabelledSet:
    """After a header of free text, each bitmap is followed by a line with its label."""
    lines = _lines(name, content)
    first = next((i for i, line in enumerate(lines) if _ROW.fullmatch(line)), 0)
    rows: list[bytes] = []
    labels: list[int] = []
    names: list[str] = []
    width, height, start = len(lines[first]), 0, 0
    for number, line in enumerate(lines[first:], first + 1):
        if len(line) == 1 and line.isdigit():
            height = height or len(rows)
            if (found := len(rows) - height * len(labels)) != height:
                raise DataError(
                    f"{name}, line {number}: this label follows {found} rows, "
                    f"but the first bitmap has {height}"
                )
            labels.append(int(line))
            names.append(f"line {start}")
            check_size(name, len(labels))
            start = 0
        elif line:
            _check_row(name, number, line, width)
            rows.append(line)
            start = start or number
    if start or not labels:
        raise DataError(f"{name}, line {start}: no label follows the bitmap that starts here")
    found_set = from_arrays(
        name, _as_bits(rows).reshape(-1, height, width), np.array(labels), names
    )
    declared = re.search(rb"ntot *= *(\d{1,9})", b"\n".join(lines[:first]))
    if declared and (count := int(declared[1])) != len(labels):
        note = f"{name}: its header counts {count:,} samples, but it holds {len(labels):,}"
        return replace(found_set, notes=(note,))
    return found_set


def _lines(name: str, content: bytes) -> list[bytes]:
    check_line_count(name, content)
    return list(map(bytes.strip, content.removeprefix(BOM_UTF8).splitlines()))


def _check_row(name: str, number: int, row: bytes, width: int) -> None:
    if row.strip(b"01"):
        raise DataError(f"{name}, line {number}: a bitmap's rows may hold only 0 and 1")
    if len(row) != width:
        raise DataError(f"{name}, line {number}: {len(row)} cells, but the first row has {width}")


def _as_bits(rows: list[bytes]) -> Bitmap:
    return np.frombuffer(b"".join(rows), np.uint8) & np.uint8(1)
