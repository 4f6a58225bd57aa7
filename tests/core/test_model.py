import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from digitree.core import BruteForce, KDTree, Recognizer
from digitree.core.features.coordinates import Features
from digitree.core.features.examples import example_strokes
from digitree.core.features.grid import ink_to_grid
from digitree.core.model.index import Index
from digitree.core.model.model import Model
from digitree.core.model.references import References

PIXELS = Features("pixels", 8)


def index_of(labels, points, images=None):
    images = np.asarray(points if images is None else images)
    references = References.of(np.array(labels), images, points, ["a"] * len(labels))
    return Index(references, KDTree(points))


def test_labels_come_from_the_references():
    inks = [tuple(example_strokes(digit)) for digit in (0, 7, 4)]
    grids = np.array([ink_to_grid(ink, 8) for ink in inks])
    points = PIXELS.describe(grids)
    indexes = index_of(["ring", "七"], points[:2], grids[:2]), index_of([4], points[2:], grids[2:])
    model = Model(PIXELS, indexes, k=2, p=2)
    assert model.classes == (4, "ring", "七")
    assert [model.predict(ink).label for ink in inks] == ["ring", "七", 4]
    assert model.predict(inks[1]).votes == (0, 0, 1)


@given(st.integers(0, 99), st.integers(1, 39), st.integers(1, 12), st.sampled_from([1, 2]))
def test_several_indexes_are_searched_as_one_set(seed, cut, k, p):
    random = np.random.default_rng(seed)
    points, labels = random.integers(3, size=(45, 3)), random.integers(2, 6, 40)
    parts = index_of(labels[:cut], points[:cut]), index_of(labels[cut:], points[cut:40])
    model = Model(PIXELS, parts, k, p, "majority")
    found, expected = model.search(points[40:]), BruteForce(points[:40]).query(points[40:], k, p)
    assert np.array_equal(found.indices, expected.indices)
    assert [model.neighbor(n, 0, 0).label for n in found.indices[0]] == [*labels[found.indices[0]]]
    winners, _ = model.count_votes(found.indices, model.weights(found.distances))
    for winner, voters in zip(winners, labels[found.indices].tolist(), strict=True):
        assert model.classes[winner] == max(voters, key=voters.count)


@pytest.mark.skipif(sys.platform == "win32", reason="its clock counts elapsed time")
def test_the_search_time_leaves_out_waiting(monkeypatch):
    model, query, wait = Recognizer().model, KDTree.query, 0.5
    monkeypatch.setattr(KDTree, "query", lambda *a: (threading.Event().wait(wait), query(*a))[1])
    assert 0 < model.predict(tuple(example_strokes(3))).search_seconds < wait
