"""The tab's names for things."""

import re

from digitree.gui import inputs

ALL_SEARCHER_NAMES = inputs.SEARCHER_NAMES | {"sklearn": "scikit-learn"}
SPLIT_RULE_NAMES = {"variance": "Variance", "cycle": "In turn"}

PRESET_A = (
    "A: the classic",
    "scikit-learn’s 1,797 digits at 8×8, split 80:20. Raw values, and a plain vote of the five "
    "nearest. The known result is 354 of 360, or 98.33%.",
)
PRESET_B = (
    "B: the race",
    "The textbook tree races brute force, with k=3 and k=1. It uses your data if you have chosen "
    "any, and else 10,000 real MNIST digits from the built-in set, 8,000 of them as references.",
)
PRESET_METHODS = (
    "Methods",
    "The five methods of the Draw tab, from the textbook’s to the learned shape, on the test data "
    "that you have chosen. It is at its best on your own handwriting.",
)
PRESETS = PRESET_A, PRESET_B, PRESET_METHODS

FORM_TIPS = inputs.TIPS | {
    "data": "The labelled samples to read: exported handwriting, a folder or zip of it or of "
    "pictures, a table, MNIST IDX, optdigits or .npz.",
    "references": "The labelled samples that are searched for neighbours. "
    "For a fair score, they must not include the test samples.",
    "duplicates": "A test sample that is also a reference finds itself, which flatters the score.",
    "split": "This share of the shuffled data becomes the references; the rest is tested.",
    "seed": "The same seed gives the same shuffle, so that a result can be repeated.",
    "label_column": "The table’s column of labels: a name from its header, "
    "a number from 1, first or last.",
    "by_writer": "Split the writers, so that no test sample has a reference from the same hand.",
    "rescale": "Crop and scale each test sample to the references’ size and range.",
    "search": "Each one finds the neighbours by its own method, and is timed. "
    "All are exact, so all should find the same ones.",
    "split_rule": "How the textbook tree picks the axis to split on: "
    "the one whose values vary most, or each axis in turn.",
}


def percent(share: float) -> str:
    return f"{share:.2%}"


def breakable(text: str) -> str:
    """A label wraps only between words, and a long path is one word."""
    return re.sub(r"(\S{36})(?=\S)", "\\1\u200b", text)
