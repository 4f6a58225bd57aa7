import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ink_of, write

from digitree.core.data.references import builtin_references
from digitree.core.ink.descriptor import describe
from digitree.core.ink.examples import example_strokes
from digitree.core.ink.grid import images_to_grids, ink_to_grid
from digitree.core.ink.paths import resample

labels = st.integers(0, 9)


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@given(labels, st.floats(-6, 6), st.floats(-1e4, 1e4), st.sampled_from([8, 32]))
def test_position_and_size_leave_no_trace(label, power, shift, size):
    strokes = tuple(example_strokes(label))
    moved = tuple((stroke + shift) * 10**power for stroke in strokes)
    assert difference(ink_to_grid(strokes, size), ink_to_grid(moved, size)) < 0.5


@given(labels, st.integers(0, 1000))
def test_speed_leaves_no_trace(label, seed):
    rng = np.random.default_rng(seed)
    even = [resample(stroke, 1) for stroke in example_strokes(label)]
    halting = [stroke.repeat(rng.integers(1, 30, len(stroke)), axis=0) for stroke in even]
    assert difference(ink_to_grid(tuple(even)), ink_to_grid(tuple(halting))) < 0.1


@pytest.mark.parametrize("pen", [1, 4, 14])
def test_thin_ink_in_a_picture_is_thickened_to_the_pen_of_a_drawing(pen):
    drawn = ink_to_grid(tuple(write("3")))
    pictured = ink_to_grid(np.asarray(ink_of(write("3"), 3, pen)))
    assert difference(drawn, pictured) < 12
    assert pictured.sum() == pytest.approx(drawn.sum(), rel=0.2)


def test_thick_ink_stays_thick():
    fat = ink_to_grid(np.asarray(ink_of(write("3"), 3, 50)))
    assert fat.sum() > 1.4 * ink_to_grid(tuple(write("3"))).sum()


def test_data_set_images_may_have_any_range_and_polarity():
    ink = np.asarray(ink_of(write("5"), 0.3, 3, 3))
    plain, *others = images_to_grids([ink, 255 - ink, ink / 255, ink * 257.0, ink / 127 - 1], 32)
    assert plain.any()
    assert max(difference(plain, other) for other in others) < 0.5
    assert not images_to_grids([np.full((9, 9), 7)], 8).any()


@pytest.mark.parametrize("size", [8, 32])
def test_the_stored_descriptors_are_those_of_the_stored_grids(size):
    references = builtin_references(size)
    fresh = describe(references.grids[::400], "shape")
    assert np.abs(fresh - references.descriptors[::400]).max() < 0.07
    assert len(references.mnist_indices) >= 10_000
    assert np.bincount(references.labels).min() > 0.07 * len(references)
