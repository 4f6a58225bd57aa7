"""Searches as something to watch: their steps, sentences, diagrams and comparisons.

Importing these modules loads no Numba. Only the functions that run a search do.
"""
