import csv
import json
import os
import shlex
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pictures import ink_of, photograph, write
from PIL import Image, ImageDraw, ImageOps
from sklearn.datasets import load_digits

from digitree.core.concurrency.process import Cancelled, ChildProcess
from digitree.core.data import normalising
from digitree.core.data.datasets import DataError, from_arrays, load_data
from digitree.core.errors import ChildStoppedError
from digitree.core.evaluation import Experiment, evaluate, export, timing
from digitree.core.evaluation.experiment import EVALUATED_SEARCHERS, preset_a, preset_b
from digitree.core.evaluation.peer import SklearnSearcher
from digitree.core.evaluation.preview import preview
from digitree.core.features.coordinates import Features
from digitree.core.reading.recognizer import Recognizer
from digitree.core.search import BruteForce, KDTree, TextbookTree

DIGITS = load_digits()
CLASSIC = Experiment("sklearn-digits", split=0.8, features="raw")


def digits(start, stop):
    return from_arrays("digits", DIGITS.images[start:stop], DIGITS.target[start:stop])


def line(name, places, labels, names=None):
    return from_arrays(name, [[place, 0] for place in places], labels, names)


def test_preset_a_gives_the_known_result_four_times():
    (report,) = map(evaluate, preset_a())
    assert [(r.search, r.correct, r.total, r.agrees) for r in report.runs] == [
        (name, 354, 360, True) for name in EVALUATED_SEARCHERS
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
    found = SklearnSearcher(points, p).query_in_our_order(queries, k, p)
    expected = BruteForce(points).query(queries, k, p)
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
def test_duplicates_of_the_builtin_references_are_counted(grid):
    duplicates = load_data("builtin-mnist").take(np.arange(30))
    unrounded = replace(
        duplicates, samples=np.where(duplicates.samples == 17, np.uint8(22), duplicates.samples)
    )
    assert evaluate(Experiment(unrounded, grid=grid)).duplicates == 30
    turned = replace(duplicates, samples=duplicates.samples[:, ::-1])
    assert evaluate(Experiment(turned, grid=grid)).duplicates == 0


def test_a_source_with_its_own_split(tmp_path):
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
        (Experiment(digits(0, 9), split=0.1), "leaves the train or the test set empty"),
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
    shared = normalising.images_of(
        data.take(np.arange(10)), Features("pixels", 32), lambda *_: None
    )
    assert np.array_equal(shared, digits(0, 10).grids(32))
    with pytest.raises(DataError, match="9_broken"):
        normalising.images_of(data, Features("pixels", 32), lambda *_: None)


def test_a_child_answers_reports_errors_and_is_replaced_after_a_kill(tmp_path):
    stages = []
    with closing(ChildProcess()) as child:
        with pytest.raises(DataError, match="no such file"):
            child.call(partial(evaluate, Experiment(tmp_path / "x")))
        with pytest.raises(Cancelled):
            child.call(partial(evaluate, preset_b()[0]), cancelled=lambda: True)
        with pytest.raises(ChildStoppedError):
            child.call(partial(evaluate, preset_b()[0]), lambda *_: child._child.kill())
        report = child.call(partial(evaluate, CLASSIC), lambda stage, *_: stages.append(stage))
    assert report.runs[0].correct == 354
    assert "Searching with the kd-tree" in stages


def test_a_child_that_has_only_just_started_can_be_cancelled():
    for _ in range(10):
        with closing(ChildProcess()) as child, pytest.raises(Cancelled):
            child.call(partial(evaluate, CLASSIC), cancelled=lambda: True)


def framed(ink):
    page = Image.new("L", (400, 400), 255)
    ImageDraw.Draw(page).rectangle((30, 30, 370, 370), outline=0, width=3)
    page.paste(ImageOps.invert(ink), (130, 110))
    return page


def on_grey_paper(ink):
    small = np.asarray(ink.resize((28, 28), Image.Resampling.BOX)) * 0.9
    grain = np.random.default_rng(0).integers(7, 14, small.shape)
    return Image.fromarray((small + grain).astype(np.uint8))


@pytest.mark.parametrize("scene", [framed, on_grey_paper, lambda ink: photograph(ink, "shadow")])
@pytest.mark.parametrize("suffix", ["png", "bmp", "npz"])
def test_evaluating_sees_the_ink_that_reading_sees_in_any_format(tmp_path, scene, suffix):
    pictures = [scene(ink_of(write(str(n)), 1.5, 10, 20)).convert("L") for n in range(10)]
    if suffix == "npz":
        pictures = [picture.resize(pictures[0].size) for picture in pictures]
        np.savez(tmp_path / "a.npz", images=np.array(pictures), labels=np.arange(10))
    else:
        for n, picture in enumerate(pictures):
            picture.save(tmp_path / f"{n}_a.{suffix}")
    report = evaluate(Experiment(tmp_path), evidence=True)
    assert report.runs[0].correct == 10
    read = [Recognizer().read_image(picture).digits[0].grid for picture in pictures]
    assert np.abs(load_data(tmp_path).grids(32) - np.array(read, int)).mean() < 0.5


@pytest.mark.parametrize("saved", [lambda x: x, lambda x: 255 - x, lambda x: x / 255])
def test_a_score_on_the_networks_training_data_is_no_test(saved):
    known = load_data("builtin-mnist").take(np.arange(30))
    images = np.concatenate([known.values(), known.values()[:20, ::-1]])
    data = from_arrays("mixed", saved(images), np.arange(50) % 10)
    report = evaluate(Experiment(data, digits(0, 50)))
    assert report.trained_on == 30
    assert report.notes[0].startswith("Not a fair test")
    assert json.loads(export.json_text(report))["trained_on"] == 30
    assert evaluate(Experiment(data, digits(0, 50), features="pixels")).notes == ()


def test_unseen_data_gets_no_warning_and_builtin_mnist_always_gets_a_note():
    assert evaluate(Experiment("sklearn-digits")).notes == ()
    assert "easier than MNIST" in preview(preset_b()[0]).notes[0]


def test_every_searcher_is_timed_on_the_same_batches_and_scikit_learn_on_its_own_work(monkeypatch):
    asked, clock = {}, [0]

    def watch(kind, name):
        query = getattr(kind, name)

        def watched(searcher, queries, k, p):
            asked.setdefault((kind, name), []).append((len(queries), k))
            clock[0] += 1
            return query(searcher, queries, k, p)

        monkeypatch.setattr(kind, name, watched)

    for kind in (KDTree, TextbookTree, BruteForce, SklearnSearcher):
        watch(kind, "query")
    watch(SklearnSearcher, "query_in_our_order")
    monkeypatch.setattr(timing, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(timing, "_QUERY_BATCH", 200)
    (report,) = map(evaluate, preset_a())
    assert [calls[-2:] for calls in asked.values()] == [[(200, 5), (160, 5)]] * 5
    assert [run.query_seconds for run in report.runs] == [2] * 4
