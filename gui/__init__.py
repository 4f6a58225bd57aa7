"""Widgets that show the values of `digitree.core`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from digitree.gui.main_window import MainWindow

__all__ = ["MainWindow"]


def __getattr__(name: str) -> Any:
    # The `digitree` command must be able to explain why Qt does not load.
    if name != "MainWindow":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from digitree.gui.main_window import MainWindow

    return MainWindow
