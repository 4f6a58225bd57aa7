import random
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from event_loop import EventLoop
from pictures import ink_of, write

from digitree.core import Recognizer, SampleStore
from digitree.core.errors import PictureError
from digitree.core.model.settings import Settings
from digitree.core.pages.picture import load_picture
from digitree.core.workspace.document import PEN_WIDTH
from digitree.core.workspace.workspace import Workspace


class Desk:
    """A workspace with its event loop. Nothing is reported back until `settle`."""

    def __init__(self, home):
        self.home, self.loop = home, EventLoop()
        self.workspace = Workspace(Settings(), home, self.loop.post)
        self.errors, self.copied = [], []
        self.workspace.failed.add(self.errors.append)
        self.workspace.handwriting.failed.add(self.errors.append)

    def __getattr__(self, name):
        return getattr(self.workspace, name)

    def write(self, text, left=0):
        for first, *rest in (stroke + np.array([left, 0]) for stroke in write(text)):
            self.begin_stroke(*first)
            for point in rest:
                self.extend_stroke(*point)
            self.end_stroke()

    def open(self, text):
        source = ink_of(write(text)) if text else self.home.parent
        self.open_picture(partial(load_picture, source), "Open")

    def copy(self):
        self.when_answered(lambda: self.copied.append(self.reading.text))

    def settle(self):
        self.loop.run_until(lambda: not self.scheduler.busy)
        return self.reading.text

    @property
    def samples(self):
        return SampleStore(self.home).samples()

    def state(self):
        return self.settle(), [sample.label for sample in self.samples]


@pytest.fixture
def desk(home):
    made = Desk(home)
    yield made
    made.close()


def test_it_needs_neither_qt_nor_numba_to_start():
    script = (
        "import sys, digitree.core.workspace.workspace;"
        "print({'PySide6', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("old", ["", "2"])
def test_commands_given_while_a_picture_opens_act_on_the_picture(desk, old):
    desk.write(old)
    desk.settle()
    desk.open("305")
    desk.copy()
    desk.move_selection(1)
    desk.teach(6)
    desk.copy()
    assert desk.state() == ("365", [6])
    assert desk.copied == ["305", "365"]
    assert desk.samples[0].ink.ndim == 2


@pytest.mark.parametrize("ending", ["damaged", "stroke", "another", "redo"])
def test_commands_for_a_picture_that_never_comes_are_dropped(desk, ending):
    desk.write("2")
    desk.settle()
    desk.open("" if ending == "damaged" else "305")
    desk.teach(8)
    desk.copy()
    desk.delete_character()
    match ending:
        case "stroke":
            desk.write("3", left=74)
        case "another":
            desk.open("4")
        case "redo":
            desk.redo()
    assert desk.state() == ({"stroke": "23", "another": "4"}.get(ending, "2"), [])
    assert desk.copied == []
    assert list(map(type, desk.errors)) == [PictureError] * (ending == "damaged")


def test_commands_given_before_a_picture_act_on_the_drawing(desk):
    desk.write("2")
    desk.teach(8)
    desk.copy()
    desk.open("305")
    assert desk.state() == ("305", [8])
    assert desk.copied == ["8"]
    assert isinstance(desk.samples[0].ink, tuple)


def test_undo_takes_back_the_last_command_even_behind_a_picture(desk):
    desk.open("305")
    desk.teach(8)
    desk.undo()
    assert desk.state() == ("305", [])


def test_one_history_holds_ink_teaching_and_edits_of_samples(desk, tmp_path):
    desk.write("3")
    states = [("", []), desk.state()]
    for command in (
        lambda: desk.teach(8),
        lambda: desk.handwriting.relabel(desk.samples, 5),
        lambda: desk.write("2", left=74),
        lambda: (
            desk.handwriting.export(tmp_path / "mine", lambda: None),
            desk.handwriting.delete(desk.samples),
        ),
        lambda: desk.handwriting.import_from(tmp_path / "mine"),
    ):
        command()
        states.append(desk.state())
    assert states[2:] == [("8", [8]), ("5", [5]), ("52", [5]), ("32", []), ("52", [5])]
    for expected in reversed(states[:-1]):
        desk.undo()
        assert desk.state() == expected
    for expected in states[1:]:
        desk.redo()
        assert desk.state() == expected


def test_an_edit_of_stale_samples_starts_from_what_is_stored(desk):
    desk.write("3")
    desk.teach(8)
    desk.settle()
    stale = desk.samples
    desk.handwriting.relabel(stale, 5)
    desk.handwriting.relabel(stale, 6)
    desk.undo()
    assert desk.state() == ("5", [5])
    desk.handwriting.delete(stale)
    desk.handwriting.relabel(stale, 6)
    assert desk.state() == ("3", [])
    assert desk.history.done[-1].name == "Delete Samples"


def test_a_write_that_fails_leaves_no_step(desk, tmp_path):
    desk.write("3")
    desk.handwriting.import_from(tmp_path / "missing")
    desk.undo()
    desk.redo()
    assert desk.state() == ("3", [])
    assert ([step.name for step in desk.history.done], len(desk.errors)) == (["Stroke"], 1)


@pytest.mark.parametrize("seed", range(8))
def test_after_any_commands_the_answer_is_current_and_undo_reaches_the_start(desk, seed):
    pick = random.Random(seed)
    commands = [
        lambda: desk.write(str(pick.randrange(10)), left=80 * pick.randrange(5)),
        lambda: desk.open(pick.choice(["305", "7", ""])),
        lambda: desk.teach(pick.randrange(10)),
        lambda: desk.move_selection(1),
        lambda: desk.handwriting.relabel(desk.samples[:2], pick.randrange(10)),
        lambda: desk.handwriting.delete(desk.samples[-1:]),
        lambda: desk.set_settings(Settings(k=pick.choice([1, 5]))),
        *(desk.delete_character, desk.undo, desk.redo, desk.clear, desk.settle, desk.settle),
    ]
    for _ in range(50):
        pick.choice(commands)()
    text, document = desk.settle(), desk.document
    fresh = Recognizer.from_settings(desk.settings, SampleStore(desk.home))
    if document.picture:
        assert text == fresh.read_picture(document.picture, document.erased).text
    else:
        assert text == fresh.read_strokes([s.points for s in document.strokes], PEN_WIDTH).text
    assert not desk.opening
    while desk.history.done:
        desk.undo()
    assert desk.state() == ("", [])
