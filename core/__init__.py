"""Digitree without the window: exact search, recognition and evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from digitree.core.classifier import KNNClassifier
    from digitree.core.data.store import SampleStore
    from digitree.core.recognizer import Recognizer
    from digitree.core.search import BruteForce, KDTree, TextbookTree

__all__ = ["BruteForce", "KDTree", "KNNClassifier", "Recognizer", "SampleStore", "TextbookTree"]

_HOMES = {
    "BruteForce": "search",
    "KDTree": "search",
    "KNNClassifier": "classifier",
    "Recognizer": "recognizer",
    "SampleStore": "data.store",
    "TextbookTree": "search",
}


def __getattr__(name: str) -> Any:
    # Numba and scikit-learn take a second to import, and the window must not wait for them.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
