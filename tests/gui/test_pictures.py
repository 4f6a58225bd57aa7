import threading

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication

from digitree.core import Recognizer
from digitree.core.errors import PictureError
from digitree.core.pages import picture


def as_file(path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path)])
    return mime


def as_bytes(path):
    mime = QMimeData()
    mime.setData("image/png", path.read_bytes())
    return mime


def as_pixels(path):
    mime = QMimeData()
    mime.setImageData(QImage(str(path)))
    return mime


def test_opening_shows_the_boxed_digits_and_can_be_undone(user, picture_of, choose_file):
    user.write("9")
    choose_file(picture_of("305", "Число 数.JPG"))
    user.press("Ctrl+O")
    assert user.settle() == "305"
    assert [box.text for box in user.canvas.boxes] == list("305")
    user.press("Ctrl+Z")
    assert user.settle() == "9"
    user.press("Ctrl+Y")
    assert user.settle() == "305"


@pytest.mark.parametrize("offer", [as_file, as_bytes, as_pixels])
def test_pasting_decodes_off_the_gui_thread(user, picture_of, monkeypatch, offer):
    threads, load = [], picture.load_picture
    monkeypatch.setattr(
        picture, "load_picture", lambda *a: threads.append(threading.current_thread()) or load(*a)
    )
    QApplication.clipboard().setMimeData(offer(picture_of("62")))
    user.press("Ctrl+V")
    assert user.settle() == "62"
    assert threads
    assert threading.main_thread() not in threads


def test_pasting_text_says_so(user):
    QApplication.clipboard().setText("12")
    user.press("Ctrl+V")
    assert "no picture" in user.toast


@pytest.mark.parametrize("offer", [as_file, as_pixels])
def test_a_drop_is_read_and_never_moves_the_file(user, picture_of, offer):
    mime = offer(picture_of("83"))
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
    try:
        enter = QDragEnterEvent(QPointF(99, 99), actions, mime, *held)
    except TypeError:  # older Qt takes only whole pixels here
        enter = QDragEnterEvent(QPoint(99, 99), actions, mime, *held)
    drop = QDropEvent(QPointF(99, 99), actions, mime, *held)
    QApplication.sendEvent(user.canvas, enter)
    QApplication.sendEvent(user.canvas, drop)
    assert user.settle() == "83"
    assert drop.dropAction() == Qt.DropAction.CopyAction


@pytest.mark.parametrize("content", [None, b"", b"words", b"\x89PNG\r\n\x1a\n\0\0"])
def test_a_failed_open_names_the_file_and_keeps_the_canvas(user, tmp_path, content):
    path = tmp_path / "&lt;bad.png"
    if content is not None:
        path.write_bytes(content)
    user.write("2")
    user.window.open_picture(path)
    assert user.settle() == "2"
    assert "&lt;bad.png" in user.banner
    assert user["undo"].text() == "&Undo Stroke"


def test_a_picture_refused_while_reading_keeps_the_canvas(user, picture_of, monkeypatch):
    def refuse(*_):
        raise PictureError("too many marks")

    monkeypatch.setattr(Recognizer, "read_picture", refuse)
    user.write("2")
    user.window.open_picture(picture_of("1"))
    assert user.settle() == "2"
    assert user.banner == "too many marks"


def test_clear_cancels_a_picture_on_its_way(user, picture_of):
    user.window.open_picture(picture_of("4"))
    user["clear"].trigger()
    assert user.settle() == ""


def test_blank_paper_reads_as_nothing(user, tmp_path):
    Image.new("L", (300, 200), 240).save(tmp_path / "blank.png")
    user.window.open_picture(tmp_path / "blank.png")
    assert user.settle() == ""
    assert user["status"].text() == "No digits found."


def test_a_pictures_digit_can_be_selected_deleted_and_taught(user, picture_of):
    user.window.open_picture(picture_of("305"))
    user.settle()
    user.stroke([(3, 3)])
    user.stroke([user.canvas.boxes[2].frame.center().toTuple()])
    user.press("Del")
    assert user.settle() == "30"
    user.press("6")
    assert user.settle() == "36"
    user.press("Ctrl+Z")
    user.press("Ctrl+Z")
    assert user.settle() == "305"


def test_drawing_on_a_picture_starts_afresh_until_undone(user, picture_of):
    user.window.open_picture(picture_of("305"))
    user.settle()
    user.write("2")
    assert user.settle() == "2"
    user.press("Ctrl+Z")
    assert user.settle() == "305"


def test_undo_takes_back_a_picture_on_its_way_and_no_ink(user, picture_of):
    user.write("2")
    user.window.open_picture(picture_of("305"))
    user["undo"].trigger()
    assert user.settle() == "2"
    assert user["undo"].text() == "&Undo Stroke"


def test_a_picture_on_its_way_yields_to_what_was_asked_for_later(user, picture_of):
    user.write("2")
    user["undo"].trigger()
    for command, text in (("redo", "2"), ("sample", "7")):
        user.window.open_picture(picture_of("305"))
        user[command].trigger()
        assert user.settle() == text


def test_a_picture_that_arrives_during_a_stroke_keeps_it_for_undo(user, picture_of, strokes_of):
    user.stroke(*strokes_of("2"), lift=False)
    user.window.open_picture(picture_of("305"))
    assert user.settle() == "305"
    user.press("Ctrl+Z")
    assert user.settle() == "2"


def test_undo_during_a_stroke_over_a_picture_brings_it_back(user, picture_of, strokes_of):
    user.window.open_picture(picture_of("305"))
    user.settle()
    user.stroke(*strokes_of("2"), lift=False)
    user["undo"].trigger()
    assert user.settle() == "305"
    user["redo"].trigger()
    assert user.settle() == "2"


@pytest.mark.parametrize("old", ["", "2"])
def test_keys_pressed_while_a_picture_opens_act_on_it(user, picture_of, old):
    user.write(old)
    user.settle()
    user.window.open_picture(picture_of("305"))
    user.press("8")
    user.press("Ctrl+C")
    assert user.settle() == QApplication.clipboard().text() == "805"
