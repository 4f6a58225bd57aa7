"""Widgets that show the values of `digitree.core`."""
