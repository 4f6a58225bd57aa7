"""What the user says about a number: its text, or where its digits part."""

from dataclasses import dataclass
from typing import Literal

from digitree.core.errors import InputError
from digitree.core.features.ink import Box

SIGNS = ".,-+×/:()%=$"
MAX_TYPED = 200

CorrectionKind = Literal["retype", "split", "join"]


@dataclass(frozen=True)
class Correction:
    box: Box  # of the number, as it was read
    kind: CorrectionKind
    text: str = ""  # for a retyping
    place: int = 0  # of the character to split, or to join with the next


def typed_number(text: str) -> str:
    """`text` as a number is written here. Raises InputError for anything else."""
    text = text.strip().translate(str.maketrans("xX*−–", "×××--"))
    if not set(text) <= set(SIGNS + "0123456789") or not any(map(str.isdigit, text)):
        raise InputError(f"A number is digits and any of the signs {' '.join(SIGNS)}")
    if len(text) > MAX_TYPED:
        raise InputError(f"A number may have {MAX_TYPED} characters.")
    return text
