"""From strokes or a picture to separate digits, their grids and their descriptors."""
