"""The window's words for the workspace's errors, delays and edits."""

from digitree.core.errors import (
    ChildStoppedError,
    DigitreeError,
    LabelColumnError,
    RawSizeError,
)
from digitree.core.phrases import counted, with_article
from digitree.core.workspace.handwriting import Edit, EditKind
from digitree.core.workspace.recognizers import Delay
from digitree.gui.log import log_fault

DELAYS = {
    Delay.LOADING: "Getting ready…",
    Delay.FIRST_COMPILE: "First launch: compiling the search for this computer. "
    "This happens only once.",
    Delay.LATER_COMPILE: "Compiling this searcher. This happens only once.",
    Delay.UNCACHED_COMPILE: "Compiling the search. The result cannot be saved here, "
    "so each launch does this.",
}
_REMEDIES: dict[type, str] = {
    LabelColumnError: "say which under Label column",
    RawSizeError: "choose a split or other data under References",
}


def explain(error: Exception) -> str:
    """A message for the user. An error that bad input cannot cause is also logged."""
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, ChildStoppedError):
        return "The evaluation stopped early, perhaps for lack of memory."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror.lower()}"
    if remedy := _REMEDIES.get(type(error)):
        return f"{error}; {remedy}"
    return str(error) if isinstance(error, DigitreeError | OSError) else log_fault(error)


def how_confident(confidence: float) -> str:
    return "over 99% confident" if confidence > 0.99 else f"{confidence:.0%} confident"


def name_of(character: str) -> str:
    names = {".": "point", ",": "comma", "-": "dash", ":": "colon"}
    return character if character.isdigit() else names.get(character, f"“{character}”")


def describe_edit(edit: Edit) -> str:
    count = max(len(edit.before), len(edit.after))
    samples = counted(count, "sample")
    match edit.kind, edit.undone:
        case EditKind.TEACH, False:
            return f"Learned: this is {with_article(edit.after[0].label)}"
        case EditKind.TEACH, True if edit.after:
            return f"This is {with_article(edit.after[0].label)} again"
        case EditKind.TEACH, True:
            return f"Forgot that this is {with_article(edit.before[0].label)}"
        case EditKind.IMPORT, False:
            return f"Imported {counted(count, 'new sample')}"
        case EditKind.IMPORT, True:
            return f"Removed {counted(count, 'imported sample')}"
        case _, True:
            return f"Restored {samples}"
        case EditKind.RELABEL, False if edit.after:
            return f"Relabelled {samples} as {edit.after[0].label}"
        case _:
            return f"Deleted {samples}"
