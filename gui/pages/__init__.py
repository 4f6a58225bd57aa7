"""The Pages tab: a page beside the grid of what was read, to be checked and saved."""
