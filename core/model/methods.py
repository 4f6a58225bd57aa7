"""The steps from the textbook's method to Digitree's own."""

from dataclasses import dataclass, replace

from digitree.core.data.names import BUILTIN, SKLEARN_DIGITS
from digitree.core.model.settings import Settings


@dataclass(frozen=True)
class Method:
    name: str
    change: str  # from the step before
    settings: Settings

    def applied_to(self, settings: Settings) -> Settings:
        """k and p are no part of a method."""
        return replace(self.settings, k=settings.k, p=settings.p)


_TEXTBOOK = Settings(8, "raw", search="textbook", references=SKLEARN_DIGITS, vote="majority")
_NORMALISED = replace(_TEXTBOOK, features="pixels")
_MORE = replace(_NORMALISED, references=BUILTIN, search="kdtree")

METHODS = (
    Method(
        "Textbook",
        "The ink is only cropped and scaled to 8×8, and scikit-learn’s 1,797 digits vote.",
        _TEXTBOOK,
    ),
    Method(
        "Normalised",
        "Every digit is now centred, straightened and scaled by the spread of its ink.",
        _NORMALISED,
    ),
    Method(
        "More references",
        "40,000 digits in many styles now vote, and a faster tree finds the nearest.",
        _MORE,
    ),
    Method(
        "Stroke directions",
        "It now compares which way the edges run, on a finer grid, in place of the ink itself.",
        replace(_MORE, features="gradients", grid=32),
    ),
    Method(
        "Learned shape",
        "A small neural network describes the grid, and nearer neighbours count for more.",
        Settings(),
    ),
)


def method_of(settings: Settings) -> Method | None:
    """The searcher changes no answer, so any will do."""
    for method in METHODS:
        if replace(method.applied_to(settings), search=settings.search) == settings:
            return method
    return None
