"""The window's words for the workspace's errors, delays and edits."""

from pathlib import PurePath

from digitree.core.data.names import BUILTIN, BUILTIN_MNIST, SKLEARN_DIGITS, TAUGHT_ONLY
from digitree.core.errors import (
    ChildStoppedError,
    DigitreeError,
    LabelColumnError,
    RawSizeError,
    system_reason,
)
from digitree.core.model.settings import Settings
from digitree.core.phrases import counted, with_article
from digitree.core.store.samples import FILE_NAME
from digitree.core.workspace.handwriting import Edit, EditKind
from digitree.core.workspace.recognizers import Delay
from digitree.gui.inputs import FEATURE_NAMES, GRID_NAMES, VOTE_NAMES
from digitree.gui.log import log_fault

DATA_NAMES = {
    BUILTIN: "The built-in set",
    SKLEARN_DIGITS: "scikit-learn’s digits",
    BUILTIN_MNIST: "Built-in MNIST",
    TAUGHT_ONLY: "Only what I taught",
}
DELAYS = {
    Delay.LOADING: "Getting ready…",
    Delay.REFERENCES: "Loading the references…",
    Delay.FIRST_COMPILE: "First launch: compiling the search for this computer. "
    "This happens only once.",
    Delay.LATER_COMPILE: "Compiling this searcher. This happens only once.",
    Delay.UNCACHED_COMPILE: "Compiling the search. The result cannot be saved here, "
    "so each launch does this.",
}
_REMEDIES: dict[type, str] = {
    LabelColumnError: "say which under Label column",
    RawSizeError: "choose other references, or tick Rescale",
}


def explain(error: Exception) -> str:
    """A message for the user. An error that bad input cannot cause is also logged."""
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, ChildStoppedError):
        return "The evaluation stopped early, perhaps for lack of memory."
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {system_reason(error)}"
    if remedy := _REMEDIES.get(type(error)):
        return f"{error}; {remedy}"
    return str(error) if isinstance(error, DigitreeError | OSError) else log_fault(error)


def data_name(source: object) -> str:
    name = PurePath(str(source)).name
    return DATA_NAMES.get(str(source)) or {FILE_NAME: "My handwriting"}.get(
        name, name or str(source)
    )


def describe_settings(settings: Settings) -> str:
    grid = "" if settings.features == "raw" else f" at {GRID_NAMES[settings.grid]}"
    features = FEATURE_NAMES[settings.features] + grid
    return " · ".join([data_name(settings.references), features, VOTE_NAMES[settings.vote]])


def writer_name(writer: str) -> str:
    return writer or "No name"


def distance_text(distance: float) -> str:
    return f"{distance:,.0f}" if distance >= 100 else f"{distance:.{1 if distance >= 10 else 2}f}"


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
        case EditKind.RENAME, False if edit.after:
            return f"{samples} now under {writer_name(edit.after[0].writer)}"
        case _:
            return f"Deleted {samples}"
