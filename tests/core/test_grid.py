import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import ink_of, write

from digitree.core.data.builtin import builtin_mnist
from digitree.core.features.coordinates import Features
from digitree.core.features.examples import example_strokes
from digitree.core.features.grid import ink_to_grid
from digitree.core.features.strokes import resample
from digitree.core.model.references import builtin_references
from digitree.core.pages.picture import picture_ink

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
    images = [ink, 255 - ink, ink / 255, ink * 257.0, ink / 127 - 1]
    plain, *others = (ink_to_grid(picture_ink(image)) for image in images)
    assert plain.any()
    assert max(difference(plain, other) for other in others) < 0.5
    assert not picture_ink(np.full((9, 9), 7)).any()


@pytest.mark.parametrize("size", [8, 32])
def test_the_stored_descriptors_are_those_of_the_stored_grids(size):
    references = builtin_references(Features("shape", size))
    fresh = Features("shape", size).describe(references.images[::400])
    assert np.abs(fresh - references.points[::400]).max() < 0.07
    assert len(builtin_mnist(10_000).grids) == 10_000
    assert np.bincount(references.labels).min() > 0.07 * len(references)
