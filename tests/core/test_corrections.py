import pytest
from pictures import ink_of, joined, write

from digitree.core import Recognizer
from digitree.core.reading.corrections import Correction, typed_number
from digitree.core.reading.recutting import corrected

RECOGNIZER = Recognizer()


@pytest.fixture(params=["drawing", "picture"])
def read(request):
    if request.param == "drawing":
        return RECOGNIZER.read_strokes
    return lambda strokes: RECOGNIZER.read_image(ink_of(strokes))


def correct(reading, *changes):
    corrections = [Correction(reading.numbers[0].box, *change) for change in changes]
    return corrected(reading, corrections, RECOGNIZER.models)


def test_joined_digits_are_one_and_split_again(read):
    reading = read(write("520"))
    one = correct(reading, ("join", "", 1))
    assert len(one.digits) == 2
    assert not one.numbers[0].sure
    assert one.digits[1].box.width > 1.8 * reading.digits[1].box.width
    assert correct(reading, ("join", "", 1), ("split", "", 1)).text == "520"


def test_retyping_cuts_the_ink_to_fit_the_text(read):
    reading = correct(read(joined("20")), ("join", "", 0), ("retype", "20"))
    assert [digit.label for digit in reading.digits] == [2, 0]
    assert reading.numbers[0].typed


@pytest.mark.parametrize("text", ["7", "-13.5", "1234567890", "9/9", "35"])
def test_retyping_gives_the_text_and_leaves_other_numbers_alone(read, text):
    before = read(write("13.5 42"))
    after = correct(before, ("retype", text))
    assert after.text == f"{text} 42"
    assert after.numbers[0].sure
    assert after.numbers[1] is before.numbers[1]


def test_typed_text_must_be_a_number():
    assert typed_number(" 3x−4 ") == "3×-4"
    for text in ("", "-", "12 kg", "٣", "1" * 201):
        with pytest.raises(ValueError, match="A number"):
            typed_number(text)
