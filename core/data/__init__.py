"""Labelled sets and their formats, the built-in references, and taught samples."""
