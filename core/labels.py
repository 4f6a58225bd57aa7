"""What a sample is labelled with: a digit, or any short text."""

import unicodedata
from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from digitree.core.errors import InputError

Label: TypeAlias = int | str
Labels: TypeAlias = NDArray[Any]  # of uint8 if all are digits, and otherwise of objects

DIGITS = tuple(range(10))
MAX_TEXT = 40  # characters in a label or a writer's name

_BY_TEXT = {str(digit): digit for digit in DIGITS}


def as_label(label: object) -> Label:
    """The one form of a label: "7" is the digit 7."""
    if isinstance(label, Integral) and 0 <= int(label) <= 9:
        return int(label)
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"a label must be a digit from 0 to 9 or some text, not {label!r}")
    text = short_text(label, "a label")
    return _BY_TEXT.get(text, text)


def short_text(text: str, what: str) -> str:
    text = unicodedata.normalize("NFC", text.strip())
    if len(text) > MAX_TEXT or any(
        unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") for c in text
    ):
        raise InputError(
            f"{what} must be one line of at most {MAX_TEXT} characters, not {text[:60]!r}"
        )
    return text


def in_order(labels: Iterable[Label]) -> tuple[Label, ...]:
    """Each label once: the digits, and then text, with 10 before 100."""

    def key(label: Label) -> tuple[bool, int, str]:
        text = str(label)
        return not text.isdecimal(), len(text) * text.isdecimal(), text

    return tuple(sorted(set(labels), key=key))


def label_array(labels: Iterable[Label]) -> Labels:
    listed = list(labels)
    return np.array(listed, object if any(isinstance(x, str) for x in listed) else np.uint8)


def class_indices(labels: Labels, classes: Iterable[Label]) -> NDArray[np.intp]:
    """The place of each label among `classes`."""
    places = {label: place for place, label in enumerate(classes)}
    return np.fromiter(map(places.__getitem__, labels.tolist()), np.intp, len(labels))
