"""Labelled sets and their file formats."""
