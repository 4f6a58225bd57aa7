"""What the window does, without Qt: the document, selection, pending work and undo."""
