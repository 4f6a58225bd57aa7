import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import turned, write

from digitree.core import Recognizer


@pytest.fixture(scope="module")
def read():
    return Recognizer().read_strokes


@pytest.mark.parametrize(
    "text",
    [
        *("2027", "11", "111", "14", "41", "51", "57", "1,000", "3.5", "7.1", "4.4", "0,5", ".5"),
        *("-1", "-7", "-3.5", "555-0142", "12 34", "1 22 3", "1, 2", "4 -2"),
        *("1\n1", "0\n0", "12\n345\n6", "2\n5\n8\n3\n6\n1\n4", "-1.5\n-2,25"),
    ],
)
def test_reads_whole_numbers(read, text):
    reading = read(write(text))
    assert reading.text == text
    assert len(reading.digits) == sum(character.isdigit() for character in text)


@given(
    st.from_regex(r"-?[0-9]{1,4}([.,][0-9]{1,2})?(\n[0-9]{1,5})?", fullmatch=True),
    st.floats(-10, 10),
    st.randoms(),
)
def test_neither_slant_nor_the_order_of_strokes_matters(read, text, degrees, random):
    strokes = turned(write(text), degrees)
    random.shuffle(strokes)
    assert read(strokes).text == text


def test_long_slanting_lines_stay_apart(read):
    text = "1234567890123\n987\n5550142555014"
    assert read(turned(write(text), -14)).text == read(turned(write(text), 14)).text == text


def test_even_wide_spacing_is_no_space(read):
    assert read(write("2027", step=150)).text == "2027"


BOWL = [(12, 14), (8, 48), (34, 42), (52, 60), (46, 88), (22, 98), (0, 86)]
RING = np.array([(np.cos(t), np.sin(t)) for t in np.linspace(0, 2 * np.pi, 30)])


@pytest.mark.parametrize(
    ("label", "strokes"),
    [
        ("5", [BOWL, [(24, 2), (70, 0)]]),
        ("4", [[(10, 0), (4, 58), (36, 60)], [(46, 10), (46, 100)]]),
        ("4", [[(4, 0), (2, 52)], [(0, 52), (52, 50)], [(50, 0), (50, 100)]]),
        ("7", [[(0, 2), (54, 0)], [(56, 2), (24, 100)], [(14, 54), (64, 52)]]),
        ("8", [RING * 21 + (28, 22), RING * 26 + (28, 72)]),
        ("1", [[(8, 28), (30, 0), (30, 92)], [(4, 100), (56, 100)]]),
    ],
)
def test_a_digit_in_pieces_stays_one_alone_and_among_others(read, label, strokes):
    assert read(strokes).text == label
    beside = [np.multiply(stroke, 0.86) + np.array([80, 7]) for stroke in strokes]
    after = [stroke + np.array([164, 0]) for stroke in write("0")]
    reading = read([*write("2"), beside[0], *after, *beside[1:]])
    assert reading.text == f"2{label}0"
    assert reading.digits[1].stroke_indices == (1, *range(3, 2 + len(strokes)))


@pytest.mark.parametrize("text", ["-4", "3,4", "4.4"])
def test_a_sign_is_not_taken_for_a_part_of_a_four_in_two_pieces(read, text):
    *strokes, arm, stem = write(text)
    assert read([*strokes, arm * (1, 0.85), stem + np.array([4, 0])]).text == text


def test_a_speck_inside_a_digit_is_no_decimal_point(read):
    assert read([*write("401"), [(110, 78)]]).text == "401"


def test_specks_and_an_underline_are_left_out(read):
    assert read([*write("42"), [(400, 400)], [(-200, -150), (-198, -149)]]).text == "42"
    assert read([*write("420"), [(0, 108), (220, 110)]]).text == "420"


@pytest.mark.parametrize("scale", [0.1, 0.2])
def test_a_line_of_far_smaller_digits_is_neither_specks_nor_a_comma(read, scale):
    small = [stroke * scale + np.array([20, 115]) for stroke in write("36.8")]
    assert read([*write("25"), *small]).text == "25\n36.8"


@pytest.mark.parametrize("text", ["0\n0\n4", "20\n70\n50"])
def test_lines_written_close_together_stay_apart(read, text):
    lines = enumerate(text.split("\n"))
    assert (
        read([s + np.array([0, 95 * row]) for row, line in lines for s in write(line)]).text == text
    )


def test_a_page_of_digits_is_read_in_order(read):
    rng = np.random.default_rng(0)
    text = "\n".join("".join(map(str, rng.integers(10, size=30))) for _ in range(12))
    assert read(write(text)).text == text


def test_writing_on_a_full_page_rereads_only_its_own_line():
    read = Recognizer().read_strokes
    text = "\n".join(["-51.74 208,5"] * 8)
    strokes = write(text + "3")
    before, after = read(strokes[:-1]), read(strokes)
    assert (before.text, after.text) == (text, text + "3")
    assert [old is new for old, new in zip(before.digits, after.digits, strict=False)] == (
        [True] * 56 + [False] * 8
    )
    assert after.digits[-1].stroke_indices == (len(strokes) - 1,)


def test_a_thousand_tangled_strokes_are_not_a_number(read):
    strokes = np.random.default_rng(0).uniform(0, 500, (1000, 4, 2))
    assert not any(digit.sure for digit in read(strokes).digits)
