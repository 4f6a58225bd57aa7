import csv
import json
import os
import shlex
import threading
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.datasets import load_digits

from digitree.core.data.datasets import DataError, from_arrays, load_data
from digitree.core.evaluation import Experiment, evaluate, export, normalising
from digitree.core.evaluation.experiment import SEARCHERS, preset_a, preset_b
from digitree.core.evaluation.peer import SklearnSearcher
from digitree.core.evaluation.preview import preview
from digitree.core.evaluation.process import Stopped, Worker
from digitree.core.recognizer import Recognizer
from digitree.core.search import BruteForce

DIGITS = load_digits()
CLASSIC = Experiment("sklearn-digits", split=0.8, features="raw")


def digits(start, stop):
    return from_arrays("digits", DIGITS.images[start:stop], DIGITS.target[start:stop])


def line(name, places, labels, names=None):
    return from_arrays(name, [[place, 0] for place in places], labels, names)


def test_preset_a_gives_the_known_result_four_times():
    (report,) = map(evaluate, preset_a())
    assert [(r.search, r.correct, r.total, r.agrees) for r in report.runs] == [
        (name, 354, 360, True) for name in SEARCHERS
    ]
    order = np.random.RandomState(0).permutation(1797)
    assert np.array_equal(report.labels, DIGITS.target[order[1437:]])
    assert [run.mean_nodes_visited > 0 for run in report.runs] == [True, True, False, False]


def test_preset_b_races_on_real_mnist_grids():
    three, one = preset_b()
    assert (three.k, one.k, one.features, one.split_rule) == (3, 1, "raw", "cycle")
    shown = preview(one)
    assert (shown.references.count, shown.test.count, shown.test.size) == (8000, 2000, "32×32")


@settings(max_examples=25)
@given(st.integers(0, 99), st.integers(1, 12), st.sampled_from([1, 2, 3, np.inf]))
def test_scikit_learn_breaks_ties_as_we_do(seed, k, p):
    points, queries = np.split(
        np.random.default_rng(seed).integers(0, 2, (130, 4), np.uint8), [120]
    )
    found, expected = (kind(points).query(queries, k, p) for kind in (SklearnSearcher, BruteForce))
    assert np.array_equal(found.indices, expected.indices)
    assert np.allclose(found.distances, expected.distances)


def test_the_split_rule_reaches_the_textbook_tree():
    variance, cycle = (
        evaluate(replace(CLASSIC, search="textbook", split_rule=rule)).runs[0]
        for rule in ("variance", "cycle")
    )
    assert variance.mean_nodes_visited < cycle.mean_nodes_visited
    assert variance.correct == cycle.correct


def test_raw_takes_a_plain_majority_and_confusion_is_true_by_predicted():
    train, test = line("train", [0, 50, 51], [1, 2, 2]), line("test", [1, 50], [1, 2])
    report = evaluate(Experiment(test, train, features="raw", k=3), evidence=True)
    assert np.argwhere(report.runs[0].confusion).tolist() == [[1, 2], [2, 2]]
    assert (report.mistakes(), report.samples_in(2, 2), report.duplicates) == ([0], [1], 1)
    assert [(n.label, n.distance, n.source) for n in report.neighbors(0)] == [
        (1, 1, "sample 1"),
        (2, 49, "sample 2"),
        (2, 50, "sample 3"),
    ]


@pytest.mark.parametrize("features", ["shape", "pixels"])
def test_normalised_features_take_the_weighted_vote(features):
    images = DIGITS.images[[0, 1, 11, 0]]
    train, test = from_arrays("a", images[:3], [0, 1, 1]), from_arrays("b", images[3:], [0])
    report = evaluate(Experiment(test, train, features=features, k=3))
    assert (report.runs[0].correct, report.duplicates) == (1, 1)


@pytest.mark.parametrize("features", ["raw", "pixels"])
def test_the_sweep_equals_separate_runs(features):
    small = Experiment(digits(200, 300), digits(0, 60), features=features, k=2)
    separate = [evaluate(replace(small, k=k)).runs[0].accuracy for k in range(1, 7)]
    assert list(evaluate(replace(small, sweep=6)).accuracy_by_k) == separate
    assert len(set(separate)) > 1


def test_pictures_against_the_builtin_references_read_as_the_recogniser_does(tmp_path):
    paths = []
    for n, image in enumerate(DIGITS.images[:10]):
        picture = Image.fromarray((255 - image * 15).astype(np.uint8))
        paths.append(tmp_path / f"{n}_a.png")
        picture.resize((60 + n, 80), Image.Resampling.BICUBIC).save(paths[-1])
    report = evaluate(Experiment(tmp_path), evidence=True)
    assert report.runs[0].correct >= 8
    assert report.reference_count == Recognizer().read_image(paths[0]).reference_count
    assert report.evidence.images.shape == (10, 32, 32)
    assert preview(Experiment(tmp_path)).test.size == "mixed sizes"


@pytest.mark.parametrize("grid", [8, 32])
def test_twins_of_the_builtin_references_are_counted(grid):
    twins = load_data("builtin-mnist").take(np.arange(30))
    unrounded = replace(twins, samples=np.where(twins.samples == 17, np.uint8(22), twins.samples))
    assert evaluate(Experiment(unrounded, grid=grid)).duplicates == 30
    turned = replace(twins, samples=twins.samples[:, ::-1])
    assert evaluate(Experiment(turned, grid=grid)).duplicates == 0


def test_the_sides_of_a_two_sided_source(tmp_path):
    path = tmp_path / "both.npz"
    images, labels = DIGITS.images, DIGITS.target
    np.savez(
        path, x_train=images[:30], y_train=labels[:30], x_test=images[30:40], y_test=labels[:10]
    )

    def counts(**options):
        shown = preview(Experiment(path, **options))
        return shown.references.count, shown.test.count, len(shown.notes)

    assert counts() == (30, 10, 0)
    assert counts(split=0.5) == (20, 20, 1)
    assert counts(train=digits(0, 7)) == (7, 10, 1)
    assert counts(train="builtin")[0] > 10_000


@pytest.mark.parametrize(
    ("experiment", "cause"),
    [
        (Experiment(digits(0, 9), features="raw"), "not the built-in ones"),
        (Experiment(digits(0, 9), split=0.1), "leaves one side empty"),
        (Experiment(digits(0, 9), digits(0, 4)), "k=5 needs as many references, but there are 4"),
        (Experiment(line("rows", [1], [1]), digits(0, 9), features="raw"), "2 values but .* 8×8"),
        (Experiment(line("rows", [1], [1])), "no square pictures"),
    ],
)
def test_impossible_experiments_name_the_cause(experiment, cause):
    with pytest.raises(DataError, match=cause):
        evaluate(experiment)


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"p": 0.5}, {"split": 1}, {"split": np.nan}, {"seed": -1}, {"search": "kdtree,x"}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Experiment("any", **options)


@pytest.mark.skipif(os.name == "nt", reason="POSIX quoting")
def test_the_command_survives_a_shell():
    command = Experiment("-my $data", "a'b", p=np.inf, grid=8).command()
    assert shlex.split(command)[2:] == [
        *("./-my $data", "--train", "a'b", "--grid", "8", "--features", "shape"),
        *("-k", "5", "-p", "inf", "--search", "kdtree"),
    ]


def test_exports_keep_names_as_text(tmp_path):
    names = ["=1+1", " @SUM(A1)", 'я,"b"\n=c', "-2"]
    test = line("test", [0, 1, 2, 9], [1, 1, 1, 1], names)
    report = evaluate(Experiment(test, line("train", [0, 9], [1, 2]), features="raw", k=1))
    export.save_csv(report, tmp_path / "a.csv")
    export.save_json(report, tmp_path / "a.json")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["sample", "label", "kdtree"],
            ["'=1+1", "1", "1"],
            ["' @SUM(A1)", "1", "1"],
            [names[2], "1", "1"],
            ["'-2", "1", "2"],
        ]
    saved = json.loads((tmp_path / "a.json").read_text())
    assert (saved["runs"][0]["correct"], saved["duplicates"]) == (3, 2)


def test_processes_share_the_normalising_of_a_large_set(tmp_path, monkeypatch):
    monkeypatch.setattr(normalising, "_SAMPLES_WORTH_A_PROCESS", 5)
    monkeypatch.setattr(normalising, "_PART", 3)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for n, image in enumerate(DIGITS.images[:10].astype(np.uint8)):
            with archive.open(f"{n}_a.png", "w") as file:
                Image.fromarray(image).save(file, "PNG")
        archive.writestr("9_broken.png", "no picture")
    data = load_data(tmp_path / "a.zip")
    shared = normalising.grids_of(data.take(np.arange(10)), 32, lambda *_: None)
    assert np.array_equal(shared, digits(0, 10).grids(32))
    with pytest.raises(DataError, match="9_broken"):
        normalising.grids_of(data, 32, lambda *_: None)


def test_a_worker_answers_reports_errors_and_outlives_a_kill(tmp_path):
    worker, stages = Worker(), []
    run = partial(evaluate, CLASSIC)
    try:
        with pytest.raises(DataError, match="no such file"):
            worker.call(partial(evaluate, Experiment(tmp_path / "x")), lambda *_: None)

        def interrupt(stage, done, total):
            if stage == "Reading":
                killer = threading.Thread(target=worker.interrupt)
                killer.start()
                killer.join()

        with pytest.raises(Stopped):
            worker.call(partial(evaluate, preset_b()[0]), interrupt)
        assert worker.call(run, lambda stage, *_: stages.append(stage)).runs[0].correct == 354
        assert "Searching with the kd-tree" in stages
    finally:
        worker.close()
