"""What was read from pages, as grids that can be corrected, kept and exported."""
