"""The layout of a page: which marks form a line."""
