import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ink_of, write

from digitree.core import Recognizer, SampleStore
from digitree.core.features.examples import example_strokes


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer()


@pytest.mark.parametrize("features", ["shape", "pixels"])
@pytest.mark.parametrize("grid", [8, 32])
def test_reads_each_digit_by_the_vote_of_its_true_neighbours(grid, features):
    recognizer = Recognizer(grid, features)
    points = recognizer.model.references().points
    for label in range(10):
        (digit,) = recognizer.read_strokes(example_strokes(label)).digits
        assert (digit.label, digit.sure, digit.grid.shape) == (label, True, (grid, grid))
        assert digit.calibrated == (features == "shape")
        assert digit.votes[label] == pytest.approx(
            sum(n.weight for n in digit.neighbors if n.label == label)
        )
    distances = np.concatenate(
        [
            np.linalg.norm(part.astype(float) - digit.coordinates, axis=1)
            for part in np.array_split(points, 20)
        ]
    )
    assert [n.distance for n in digit.neighbors] == pytest.approx(np.sort(distances)[:5])
    assert np.array_equal(
        digit.neighbors[0].image, recognizer.model.references().images[distances.argmin()]
    )


def test_the_tree_compares_few_of_the_references(recognizer):
    reading = recognizer.read_strokes(write("0123456789"))
    compared = np.mean([digit.points_compared for digit in reading.digits])
    assert 0 < compared < 0.05 * reading.reference_count
    assert all(0 < digit.nodes_visited < reading.node_count for digit in reading.digits)


@pytest.mark.parametrize(("k", "p"), [(1, 1), (9, 3), (25, math.inf)])
def test_searchers_agree_and_other_settings_report_the_vote_share(k, p):
    first, *others = (
        Recognizer(k=k, p=p, search=search).read_strokes(write("4")).digits[0]
        for search in ("kdtree", "textbook", "brute")
    )
    assert not first.calibrated
    assert first.confidence == pytest.approx(first.votes[first.label])
    for other in others:
        assert [n.distance for n in other.neighbors] == [n.distance for n in first.neighbors]


@pytest.mark.parametrize("strokes", [[], [[]], [[], []]])
def test_no_ink_reads_as_nothing(recognizer, strokes):
    reading = recognizer.read_strokes(strokes)
    assert (reading.text, reading.digits) == ("", ())


@pytest.mark.parametrize("settings", [{}, {"grid": 8}, {"features": "pixels"}, {"k": 1}])
def test_dots_dashes_and_scribbles_are_never_sure(settings):
    recognizer, rng = Recognizer(**settings), np.random.default_rng(0)
    dots = [[(5, 5)], [(5, 5), (5, 5)]]
    dashes = [[(0, 0), (100, rise)] for rise in (-15, 0, 1, 15)]
    scribbles = [rng.uniform(0, 100, (count, 2)) for count in range(15, 75, 2)]
    turns = np.linspace(0, 30, 200)
    loops = [np.c_[np.sin(turns * pace), np.cos(turns)] for pace in (1, 1.02, 2)]
    for stroke in dots + dashes + scribbles + loops:
        assert [digit.sure for digit in recognizer.read_strokes([stroke]).digits] == [False]


def test_a_shape_between_two_digits_names_both(recognizer):
    doubtful = [
        digit
        for drop in range(60)
        for digit in recognizer.read_strokes([[(0, drop), (40, 0), (30, 100)]]).digits
        if not digit.sure
    ]
    assert doubtful
    assert all({digit.label, digit.runner_up} == {1, 7} for digit in doubtful)


def test_a_slipped_click_is_never_sure(recognizer):
    for slip in [(0, 1), (1, 1), (0, 2)]:
        (digit,) = recognizer.read_strokes([[(200, 200), (200 + slip[0], 200 + slip[1])]], 8).digits
        assert not digit.sure


@given(st.lists(st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), max_size=6), max_size=7))
def test_any_drawing_has_a_consistent_reading(recognizer, strokes):
    reading = recognizer.read_strokes(strokes)
    assert [c for c in reading.text if c.isdigit()] == [str(d.label) for d in reading.digits]
    assert bool(reading.digits or reading.unread) == any(strokes)
    assert all(strokes[index] for digit in reading.digits for index in digit.stroke_indices)
    assert all(0 <= number.confidence <= 1 for number in reading.numbers)
    assert all(0 <= digit.confidence <= 1 for digit in reading.digits)


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        ([[(0, 0), (1, math.nan)]], "stroke 1 .* not finite"),
        ([[(0, 0)], [(1, 2, 3)]], "stroke 2 is not"),
        ([(0, 0), (1, 1)], "stroke 1 is not"),
        ([[(0, 0), (1,)]], "stroke 1 is not"),
        ([[(0, 0)]] * 5001, "5,000 strokes"),
    ],
)
def test_bad_strokes_are_refused(recognizer, strokes, cause):
    with pytest.raises(ValueError, match=cause):
        recognizer.read_strokes(strokes)


@pytest.mark.parametrize(
    "settings",
    [
        {"grid": 16},
        {"features": "ink"},
        {"vote": "secret"},
        {"k": 0},
        {"k": 10**6},
        {"k": 2.5},
        {"p": 0.5},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=f"^{next(iter(settings))} "):
        Recognizer(**settings)


def test_one_recognizer_serves_many_threads(recognizer):
    texts = [str(number) for number in range(100, 160)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda t: recognizer.read_strokes(write(t)).text, texts)) == texts


def test_reading_strokes_imports_neither_qt_nor_scikit_learn():
    code = (
        "import sys; from digitree.core import Recognizer;"
        "Recognizer().read_strokes([[(0, 0), (0, 9)]]);"
        "print([name for name in ('PySide6', 'sklearn', 'torch') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(
    "settings", [{}, {"k": 1}, {"k": 200}, {"grid": 8}, {"features": "pixels"}]
)
def test_a_taught_drawing_reads_as_taught_at_once_and_after_a_restart(tmp_path, settings):
    teacher = Recognizer(store=SampleStore(tmp_path))
    other = Recognizer(store=SampleStore(tmp_path), **settings)
    teacher.teach(teacher.read_strokes(write("7")).digits[0], 2)
    for reader in (teacher, other, Recognizer(store=SampleStore(tmp_path), **settings)):
        reading = reader.read_strokes(write("174"))
        assert reading.text == "124"
        assert reading.digits[1].sure
        assert reading.digits[1].neighbors[0].taught
    assert Recognizer().read_strokes(write("7")).text == "7"


def test_teaching_again_replaces_the_label_and_deleting_forgets_it(tmp_path):
    store = SampleStore(tmp_path)
    recognizer, picture = Recognizer(store=store), ink_of(write("6"))
    for label in (0, 5):
        sample = recognizer.teach(recognizer.read_image(picture).digits[0], label)
        assert (recognizer.read_image(picture).text, len(store)) == (str(label), 1)
    store.delete([sample.id])
    assert recognizer.read_image(picture).text == "6"


def test_the_latest_label_holds_for_ink_with_the_same_grid(tmp_path):
    recognizer = Recognizer(store=SampleStore(tmp_path))
    for x, label in [(0, 6), (10, 6), (20, 6), (30, 4)]:
        line = [[(x, 0), (x, 100)]]
        recognizer.teach(recognizer.read_strokes(line).digits[0], label)
        assert recognizer.read_strokes(line).text == str(label)


def test_similar_drawings_follow_a_taught_sign(tmp_path):
    recognizer, rng = Recognizer(store=SampleStore(tmp_path)), np.random.default_rng(0)
    sign = np.array([(0, 0), (35, 100), (70, 0)])  # the Eastern Arabic seven
    recognizer.teach(recognizer.read_strokes([sign]).digits[0], 7)
    assert {recognizer.read_strokes([sign + rng.normal(0, 3, (3, 2))]).text for _ in range(9)} == {
        "7"
    }
    assert recognizer.read_strokes(write("0123456789")).text == "0123456789"


def test_teaching_needs_a_store(recognizer):
    with pytest.raises(ValueError, match="needs a store"):
        recognizer.teach(recognizer.read_strokes(write("7")).digits[0], 1)
