"""The Draw tab: the canvas, the answer and its evidence."""
