"""Digitree without the window: exact search, recognition and evaluation."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from digitree.core.errors import DigitreeError, StoreError
    from digitree.core.model.classifier import KNNClassifier
    from digitree.core.reading.recognizer import Recognizer
    from digitree.core.search import BruteForce, KDTree, TextbookTree
    from digitree.core.store.samples import SampleStore

__all__ = [
    "BruteForce",
    "DigitreeError",
    "KDTree",
    "KNNClassifier",
    "Recognizer",
    "SampleStore",
    "StoreError",
    "TextbookTree",
]

_MODULES = {
    "BruteForce": "search",
    "DigitreeError": "errors",
    "KDTree": "search",
    "KNNClassifier": "model.classifier",
    "Recognizer": "reading.recognizer",
    "SampleStore": "store.samples",
    "StoreError": "errors",
    "TextbookTree": "search",
}


def __getattr__(name: str) -> Any:
    # Numba and scikit-learn take a second to import, and the window must not wait for them.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
