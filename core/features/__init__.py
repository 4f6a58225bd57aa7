"""One digit's ink to its grid, and a grid to the coordinates that are searched."""
