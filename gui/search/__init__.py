"""The Search tab: replays of real searches."""

from digitree.gui.search.tab import SearchTab

__all__ = ["SearchTab"]
