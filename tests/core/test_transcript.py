"""From a line network's probabilities to texts."""

from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest

from digitree.core.pages.networks import ALPHABET
from digitree.core.reading.beam_search import beam_search
from digitree.core.reading.grammar import oddness
from digitree.core.reading.transcript import differences

BLANK = len(ALPHABET)


@pytest.mark.parametrize("seed", range(20))
def test_the_beam_search_sums_every_alignment(seed):
    columns, frames = [1, 7, BLANK], 2 + seed % 2
    probabilities = np.zeros((frames, BLANK + 1), np.float32)
    probabilities[:, columns] = np.random.default_rng(seed).dirichlet([4, 4, 4], frames)
    exact = defaultdict(float)
    for path in product(columns, repeat=frames):
        text = "".join(ALPHABET[column] for column, _ in groupby(path) if column != BLANK)
        exact[text] += probabilities[range(frames), path].prod()
    found = beam_search(probabilities)
    total = sum(hypothesis.probability for hypothesis in found.values())
    assert {text: h.probability / total for text, h in found.items()} == pytest.approx(
        {text: exact[text] / sum(exact[text] for text in found) for text in found}, 1e-4
    )
    assert set(found) == set(sorted(exact, key=exact.get)[-8:])
    assert all(len(h.frames) == len(text) for text, h in found.items())


@pytest.mark.parametrize(
    ("text", "other", "places"),
    [
        ("125", "175", {1: "7"}),
        ("12.5", "125", {2: ""}),
        ("125", "12.5", {1: "2."}),
        ("35", "-35", {0: "-3"}),
    ],
)
def test_a_rival_text_is_blamed_on_the_place_that_it_changes(text, other, places):
    assert dict(differences(text, other)) == places


@pytest.mark.parametrize("text", ["-3.5", "25/11/2002", "12:30", "(555)010-1234", "$1,200", "45%"])
def test_usual_numbers_are_not_odd(text):
    assert oddness(text) == 0 < oddness(f"/{text}")
