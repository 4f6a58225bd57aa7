from random import Random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pictures import RING, ink_of, joined, turned, write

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


@pytest.mark.parametrize(
    "text", ["25/11/2002", "12:30", "3+4=7", "6×7", "(555)0142", "45%", "$9.50", "+3.5", "3/4"]
)
def test_every_sign_is_read_from_strokes_and_from_their_picture(read, text):
    for reading in (read(write(text)), Recognizer().read_image(ink_of(write(text), 1, 5))):
        (number,) = reading.numbers
        assert number.text == "".join(c.text for c in number.characters) == text
        assert [str(digit.label) for digit in number.digits] == list(filter(str.isdigit, text))


@pytest.mark.parametrize("text", ["20", "32", "200"])
def test_digits_in_one_stroke_each_get_their_ink_and_their_own_vote(read, text):
    reading = read(joined(text))
    assert reading.text == text
    for digit, after in zip(reading.digits, reading.digits[1:], strict=False):
        assert digit.box.left < after.box.left
        assert digit.box.right < after.box.right
    for digit in reading.digits:
        assert set(digit.stroke_indices) == {0}
        assert digit.nodes_visited > 0
        assert digit.label == np.argmax(digit.votes)
        assert digit.label in [neighbor.label for neighbor in digit.neighbors]


@pytest.mark.parametrize("settings", [{"k": 1}, {"k": 12}, {"grid": 8}, {"features": "pixels"}])
def test_the_settings_act_on_each_digit_of_a_number(read, settings):
    recognizer = Recognizer(**settings)
    usual, other = read(write("20.5")), recognizer.read_strokes(write("20.5"))
    assert other.text == "20.5"
    for before, digit in zip(usual.digits, other.digits, strict=True):
        assert len(digit.neighbors) == recognizer.settings.k
        assert digit.grid.shape == (recognizer.settings.grid,) * 2
        assert [n.distance for n in digit.neighbors] != [n.distance for n in before.neighbors]


@pytest.mark.parametrize(("text", "read_as"), [("75 kg", "75"), ("math", ""), ("at 12", "12")])
def test_words_are_reported_as_unread(read, text, read_as):
    for reading in (read(write(text)), Recognizer().read_image(ink_of(write(text), 1, 5))):
        assert reading.text == read_as
        assert reading.unread


@pytest.mark.parametrize("length", [17, 30, 60])
@pytest.mark.parametrize("level", [18, 50, 66])
@pytest.mark.parametrize("gap", [3, 20, 60])
def test_a_minus_is_never_lost_silently(read, length, level, gap):
    digits = write("35")
    end = np.concatenate(digits)[:, 0].min() - gap
    reading = read([[(end - length, level), (end, level - 1)], *digits])
    assert reading.text == "-35" or not all(number.sure for number in reading.numbers)


@pytest.mark.parametrize("gap", [10, 40, 80])
def test_a_leading_point_is_kept(read, gap):
    assert read([[(-gap, 90), (1 - gap, 91)], *write("81")]).text == ".81"


def test_a_circle_around_a_number_is_no_digit(read):
    assert read([*write("75"), RING * (115, 80) + (72, 50)]).text == "75"


def test_a_number_is_sure_only_if_all_of_it_is(read):
    rng = np.random.default_rng(0)
    shaky = ([s + rng.normal(0, 6, s.shape) for s in write("17.35")] for _ in range(30))
    numbers = [number for strokes in shaky for number in read(strokes).numbers]
    assert {number.sure for number in numbers} == {True, False}
    for number in numbers:
        assert number.sure == all(character.sure for character in number.characters)
        assert number.confidence <= min(c.confidence for c in number.characters) + 1e-9


@given(
    st.from_regex(r"-?[0-9]{1,4}([.,][0-9]{1,2})?(\n[0-9]{1,5})?", fullmatch=True),
    st.floats(-10, 10),
    st.randoms(),
)
@example("0,0\n0", 0, Random(0))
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


@pytest.mark.parametrize("text", ["7", "2035", "12.", "3-"])
def test_with_the_pen_down_only_its_own_character_is_read_again(text):
    recognizer, (*done, last) = Recognizer(), write(text)
    before = recognizer.read_strokes([*done, last[:-1]], pen_down=True)
    after = recognizer.read_strokes([*done, last], pen_down=True)
    assert after.text == text
    for old, new in zip(before.characters, after.characters[:-1], strict=False):
        assert old.ink is new.ink
