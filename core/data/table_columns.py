"""What each column of a table is: the labels, values, or neither."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from digitree.core.data.labelled import MAX_CLASSES, Values
from digitree.core.errors import DataError, LabelColumnError

LABEL_NAMES = ("label", "labels", "class", "digit", "target")
WRITER_NAME = "writer"
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|-?inf", re.I | re.ASCII)

_ROW_NAME = re.compile(r"(.*[\W_])?(id|idx|index)|(image|sample|row)id|unnamed: 0")
_AMOUNT = re.compile(r"-?[$€£¥]? ?-?\d[\d.,]* ?([%$€£]|°?[^\W\d_][\w/]{0,4}|°)?")
_NUMBERED_NAME = re.compile(r"(\D*)(\d{1,9}(?:\D\d{1,9})?)")


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]  # a lower-case name or "" for each column
    margin: int  # a sheet may have empty columns on the left
    numbers: Values  # 0 in the columns of `texts`
    texts: Mapping[int, Sequence[str]]  # by column
    lines: Sequence[int]  # each row's place in the file


def names_rows(heading: str) -> bool:
    return _ROW_NAME.fullmatch(heading) is not None


def chosen_column(
    header: list[str], margin: int, columns: Sequence[int], chosen: str
) -> int | None:
    choices = {"first": columns[0], "last": columns[-1], "-1": columns[-1]} if columns else {}
    choices |= {str(margin + column + 1): column for column in range(len(header))}
    choices |= {name: column for column, name in enumerate(header) if name}
    return choices.get(chosen.strip().lower())


def find_columns(table: Table, chosen: str | None) -> tuple[int, list[int]]:
    """The column of the labels, and those of the values in their order."""
    header = table.header
    is_index = _only_numbers_the_rows(header, table.numbers)
    numeric = [c for c in range(is_index, len(header)) if c not in table.texts]
    classes = [c for c, texts in table.texts.items() if _names_classes(header[c], texts)]
    named = [header.index(name) for name in LABEL_NAMES if header.count(name) == 1]
    if len(numeric) + bool(classes or named or chosen) < 2 or not numeric:
        raise DataError(f"{table.name}, line {table.lines[0]}: a row needs values and a label")
    if chosen is None:
        label = named[0] if named else _likely_label(table, numeric, classes)
    else:
        usable = sorted({*numeric, *classes, *named})
        if (column := chosen_column(header, table.margin, usable, chosen)) is None:
            count = table.margin + len(header)
            raise LabelColumnError(f"{table.name}: has no column {chosen!r} among its {count}")
        label = column
    if not (values := [column for column in numeric if column != label]):
        raise DataError(f"{table.name}, line {table.lines[0]}: a row needs values and a label")
    return label, _pixel_columns(header, values)


def refuse_amounts(table: Table, columns: Sequence[int]) -> None:
    """A column such as "5.1 cm" is meant as values, so it is not passed over as words."""
    for column in columns:
        texts = table.texts.get(column, ())
        amounts = (_AMOUNT.fullmatch(text) and not NUMBER.fullmatch(text) for text in texts)
        if texts and not names_rows(table.header[column]) and all(amounts):
            raise DataError(
                f"{table.name}, line {table.lines[0]}: column {table.margin + column + 1} holds "
                f"{texts[0]!r}; save the numbers without their unit"
            )


def _names_classes(heading: str, texts: Sequence[str]) -> bool:
    """A few names, each used many times."""
    is_few = 2 <= len(set(texts)) <= min(len(texts) // 2, MAX_CLASSES)
    return is_few and not names_rows(heading) and heading != WRITER_NAME


def _likely_label(table: Table, numeric: list[int], classes: list[int]) -> int:
    name = table.name
    if _fill_a_picture(len(numeric)):
        if len(classes) == 1:
            return classes[0]
        side = isqrt(len(numeric))
        raise LabelColumnError(
            f"{name}: its {len(numeric)} columns fill a picture of {side}×{side}, "
            "so it may have no labels"
        )
    fitting, reasons = [], []
    for end, column in (("first", numeric[0]), ("last", numeric[-1])):
        values = table.numbers[:, column]
        if len(others := np.flatnonzero(~np.isin(values, np.arange(10)))):
            line = table.lines[others[0]]
            reasons.append(f"the {end} holds {values[others[0]]:g} in line {line}")
        elif values.min() == values.max():
            reasons.append(f"the {end} is always {values[0]:g}")
        else:
            fitting.append(column)
    if len(fitting) == 2:
        raise LabelColumnError(f"{name}: both the first and the last column could be the labels")
    fitting += [] if _fill_a_picture(len(numeric) - 1) else classes
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        places = " and ".join(str(table.margin + column + 1) for column in sorted(fitting)[:4])
        raise LabelColumnError(f"{name}: columns {places} could each be the labels")
    raise LabelColumnError(f"{name}: found no column of labels ({' and '.join(reasons)})")


def _fill_a_picture(count: int) -> bool:
    return count >= 64 and isqrt(count) ** 2 == count


def _only_numbers_the_rows(header: list[str], numbers: Values) -> bool:
    """Whether the first column is an index, such as pandas and R write, or a sample's number."""
    first = numbers[:, 0]
    if numbers.shape[1] <= 2 or header[0] in LABEL_NAMES or len(np.unique(first)) < len(first):
        return False
    counting = len(first) > 10 and np.array_equal(first, first[0] + np.arange(len(first)))
    before_picture = len(first) > 10 and _fill_a_picture(numbers.shape[1] - 2)
    return counting or before_picture or (any(header) and not header[0])


def _pixel_columns(header: list[str], columns: list[int]) -> list[int]:
    """Columns that a tool has sorted as pixel1, pixel10, pixel2 go back in their order.

    When such columns fill a square picture, others beside them, such as a fold, are no pixels.
    """
    matches = {c: match for c in columns if (match := _NUMBERED_NAME.fullmatch(header[c]))}
    stems = Counter(match[1] for match in matches.values()).most_common(1)
    named = {c: match[2] for c, match in matches.items() if match[1] == stems[0][0]}
    if not (_fill_a_picture(len(named)) or [*named] == columns):
        return columns
    return sorted(named, key=lambda column: [*map(int, re.split(r"\D", named[column]))])
