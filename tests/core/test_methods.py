import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ink_of, write
from sklearn.datasets import load_digits

from digitree.core import Recognizer, SampleStore
from digitree.core.cli import main
from digitree.core.data.datasets import DataError, from_arrays
from digitree.core.evaluation import Experiment, evaluate
from digitree.core.evaluation.methods import preset_methods
from digitree.core.features import gradients, network
from digitree.core.features.axes import GRADIENT_AXES, distance_shares
from digitree.core.features.examples import example_strokes
from digitree.core.model.methods import METHODS, method_of
from digitree.core.model.settings import FEATURES, VOTES, Settings
from digitree.core.replay.race import RaceRunner

DIGITS = load_digits()


@pytest.mark.parametrize("vote", VOTES)
@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize("references", ["builtin", "sklearn-digits", "none"])
def test_any_mix_answers_by_the_vote_of_true_neighbours(home, references, features, vote):
    store = SampleStore(home)
    for label in range(10):
        store.add(example_strokes(label), label)
    recognizer = Recognizer(8, features, store=store, references=references, vote=vote)
    (digit,) = recognizer.read_strokes([s * (1.1, 1) for s in example_strokes(0)]).digits
    points = recognizer.model.references().points.astype(float)
    nearest = np.sort(np.linalg.norm(points - digit.coordinates, axis=1))[:5]
    assert [n.distance for n in digit.neighbors] == pytest.approx(nearest, abs=1e-4)
    assert digit.label == 0
    weights = [n.weight for n in digit.neighbors]
    assert (len(set(weights)) == 1) == (vote == "majority")
    assert digit.votes[0] == pytest.approx(sum(n.weight for n in digit.neighbors if n.label == 0))


def test_the_textbook_searches_the_stored_values():
    recognizer = Recognizer.from_settings(METHODS[0].settings)
    assert np.array_equal(recognizer.model.references().points, DIGITS.data)
    for reading in (recognizer.read_strokes(write("0")), recognizer.read_image(ink_of(write("0")))):
        point = reading.digits[0].coordinates.reshape(8, 8)
        assert (reading.text, reading.node_count) == ("0", 1797)
        assert (point.min(), point[0].any(), point[-1].any()) == (0, True, True)
        assert 8 < point.max() <= 16


def test_raw_follows_the_references_polarity_and_range():
    negatives = from_arrays("negatives", 1 - DIGITS.images / 16, DIGITS.target)
    (digit,) = Recognizer(features="raw", references=negatives).read_strokes(write("0")).digits
    assert (digit.label, digit.coordinates[0], digit.grid[0, 0]) == (0, 1, 0)


def test_rows_that_are_no_pictures_cannot_read_a_drawing():
    with pytest.raises(DataError, match="no square pictures"):
        Recognizer(features="raw", references=from_arrays("rows", np.eye(6), np.arange(6)))


def test_references_are_loaded_again_once_their_file_changes(tmp_path):
    for count in (20, 30):
        np.savez(tmp_path / "a.npz", images=DIGITS.images[:count], labels=DIGITS.target[:count])
        assert Recognizer(references=tmp_path / "a.npz").model.reference_count == count


def test_gradients_label_a_digit_with_no_network(monkeypatch):
    model = Recognizer(features="gradients").model
    monkeypatch.setattr(network, "_session", None)
    assert [model.predict(tuple(example_strokes(n))).label for n in range(10)] == [*range(10)]


def test_an_axis_of_gradients_is_named_for_the_edge_that_it_measures():
    grid = np.zeros((1, 32, 32), np.uint8)
    grid[0, :, 14:19] = 255
    point = gradients.stroke_directions(grid)[0]
    strongest = [GRADIENT_AXES.name(axis) for axis in np.argsort(point)[-8:]]
    assert {(name.split()[0], name[-1]) for name in strongest} == {("left", "3"), ("right", "4")}
    assert not gradients.stroke_directions(0 * grid).any()


@given(st.integers(0, 99), st.sampled_from([1, 2, 3.5, 90, math.inf]))
def test_shares_make_up_the_distance(seed, p):
    query, point = np.random.default_rng(seed).integers(256, size=(2, 30), dtype=np.uint8)
    shares, gaps = distance_shares(query, point, p), query - point.astype(float)
    assert np.abs(shares).sum() == pytest.approx(1)
    assert (shares * gaps >= 0).all()
    largest = np.abs(gaps).max() / np.abs(shares).max() ** (1 / p)
    assert largest == pytest.approx(np.linalg.norm(gaps, p))


def test_a_splits_direction_parts_the_references_as_the_tree_does():
    recognizer = Recognizer.from_settings(METHODS[1].settings)
    race = RaceRunner().race(recognizer.model, recognizer.read_strokes(write("3")).digits[0])
    points = recognizer.model.references().points
    replay = race.narrators["textbook"].replay
    assert np.median(points @ race.direction(replay, 0)) == replay.outline.splits[0]
    spread = (points @ race.direction(race.narrators["kdtree"].replay, 0)).var()
    assert spread == pytest.approx(np.linalg.eigvalsh(np.cov(points.T))[-1], rel=0.05)


def test_methods_keep_k_and_p_and_end_at_the_defaults():
    assert method_of(Settings()) is METHODS[-1]
    assert method_of(Settings(grid=8)) is None
    for method in METHODS:
        settings = method.applied_to(Settings(k=9, p=1))
        assert (settings.k, settings.p, method_of(settings)) == (9, 1, method)


def test_the_methods_are_scored_on_the_same_samples(capsys):
    experiments = preset_methods(Experiment("sklearn-digits"))
    reports = list(map(evaluate, experiments))
    assert len({tuple(report.names) for report in reports}) == 1
    assert [r.reference_count for r in reports] == [1437, 1437, 40_000, 40_000, 40_000]
    assert reports[0].runs[0].correct == 354
    assert main(["evaluate", *experiments[3].arguments(), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["runs"][0]["correct"] == reports[3].runs[0].correct


def test_raw_rescales_other_sizes_only_when_asked():
    large = from_arrays("large", DIGITS.images[:40].repeat(4, 1).repeat(4, 2), DIGITS.target[:40])
    with pytest.raises(DataError, match="need one size"):
        evaluate(Experiment(large, "sklearn-digits", features="raw"))
    report = evaluate(Experiment(large, "sklearn-digits", features="raw", rescale=True))
    assert (report.dimensions, report.runs[0].accuracy > 0.7) == (64, True)
