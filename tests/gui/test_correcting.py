"""Doubt in the headline, and retyping, splitting and joining."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtTest import QTest

from digitree.core import Recognizer


@pytest.fixture
def joined_twenty(user, strokes_of):
    """A 20 in one stroke that is taken for one digit."""
    user.stroke(np.concatenate(strokes_of("20")))
    assert user.settle() == "20"
    user.press("Ctrl+J")
    assert len(user.settle()) == 1


def taught(user):
    return list(user.workspace.handwriting.store.samples())


def test_retyping_a_number_teaches_nothing_and_can_be_undone(user):
    user.write("235")
    user.settle()
    user.press("F2")
    QTest.keyClicks(user["number_text"], "-2a3.5")
    user.press("Return")
    assert user.settle() == "-23.5"
    assert (user["verdict"].text(), taught(user)) == ("Typed by you", [])
    user.press("Ctrl+Z")
    assert user.settle() == "235"


def test_escape_leaves_the_number_and_the_drawing(user):
    user.write("23")
    user.settle()
    user.press("F2")
    user.press("9")
    user.press("Esc")
    assert user.settle() == "23"
    assert not user["number_text"].isVisible()


def test_a_retyped_number_outlasts_ink_elsewhere_but_not_ink_beside_it(user):
    user.write("23", top=20, size=100)
    user.workspace.retype("28")
    assert user.settle() == "28"
    user.write("5", top=220, size=100)
    assert user.settle() == "28\n5"
    user.write("0", left=210, top=20, size=100)
    assert user.settle() == "230\n5"
    user.press("Ctrl+Z")
    assert user.settle() == "28\n5"


@pytest.mark.usefixtures("joined_twenty")
def test_typing_two_digits_for_a_joined_pair_stores_neither(user):
    user.press("2")
    user.press("0")
    user.press("Return")
    assert user.settle() == "20"
    assert [digit.label for digit in user.workspace.reading.digits] == [2, 0]
    assert taught(user) == []


def test_two_quick_keys_on_a_wide_digit_are_a_number_and_no_lesson(user, strokes_of):
    user.stroke(strokes_of("0")[0] * (1.5, 1))
    assert user.settle() == "0"
    assert not user.workspace.digit.may_be_several
    user.press("1")
    user.press("0")
    user.settle()
    assert (user["number_text"].text(), taught(user)) == ("10", [])


@pytest.mark.usefixtures("joined_twenty")
def test_a_split_digit_can_be_taught_and_deleted(user):
    user.press("Ctrl+K")
    assert user.settle() == "20"
    user.workspace.select(1)
    user.click("teach_6")
    assert user.settle() == "26"
    (sample,) = taught(user)
    assert np.ptp(np.concatenate(sample.ink)[:, 0]) < 130
    user.workspace.select(1)
    user.press("Del")
    assert user.settle() == "2"


def test_a_sign_can_be_selected_and_has_evidence_but_no_neighbours(user):
    user.write("3", left=120)
    user.stroke([(60, 155), (110, 155)])
    assert user.settle() == "-3"
    user.press("Home")
    assert user.workspace.character.text == "-"
    assert user["neighbors"].model().rowCount() == 0
    assert not user["teach_7"].isEnabled()


def test_an_unsure_character_is_marked_and_nothing_says_sure(user, monkeypatch):
    read = Recognizer.read_strokes

    def doubting_the_first(self, strokes, **options):
        reading = read(self, strokes, **options)
        if not reading.lines:
            return reading
        (number, *line), *lines = reading.lines
        first, *rest = number.characters
        number = replace(number, characters=(replace(first, sure=False), *rest))
        return replace(reading, lines=((number, *line), *lines))

    monkeypatch.setattr(Recognizer, "read_strokes", doubting_the_first)
    user.write("23", top=20, size=100)
    user.settle()
    headline = user["prediction"]
    assert user.workspace.character.sure
    assert headline.marks(headline.lines[0]) == {0: "unsure"}
    assert user["verdict"].text() == "Unsure"
    user.write("5", top=220, size=100)
    user.settle()
    assert user["verdict"].text() == "1 other number unsure"


def test_what_is_no_digit_gets_a_muted_guess(user):
    user.stroke(np.random.default_rng(0).uniform(60, 300, (40, 2)))
    assert len(user.settle()) == 1
    headline = user["prediction"]
    assert headline.marks(headline.lines[0]) == {0: "guess"}
