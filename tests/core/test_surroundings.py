"""Pictures that hold more, or less, than writing on paper."""

import numpy as np
import pytest
from pictures import ink_of, photograph, write
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from sklearn.datasets import load_digits

from digitree.core import Recognizer


@pytest.fixture(scope="module")
def read():
    return Recognizer().read_image


def page(text):
    return ImageOps.invert(ink_of(write(text), 1.5, 6, 70))


def in_window(canvas):
    window = Image.new("L", (canvas.width + 8, canvas.height + 34), 70)
    window.paste(canvas, (4, 30))
    ImageDraw.Draw(window).text((10, 8), "Untitled", 255)
    return window


def in_round_frame(canvas):
    corners = (15, 15, canvas.width - 15, canvas.height - 15)
    ImageDraw.Draw(canvas).rounded_rectangle(corners, 20, outline=130, width=2)
    return canvas


FRAMES = {
    "border": lambda canvas: ImageOps.expand(canvas, 1, 0),
    "two sides": lambda canvas: ImageOps.expand(canvas, (5, 0, 0, 3), 60),
    "frame": lambda canvas: ImageOps.expand(ImageOps.expand(canvas, 2, 0), 30, 255),
    "dark page": lambda canvas: ImageOps.expand(canvas, 80, 40),
    "round frame": in_round_frame,
    "window": in_window,
}


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("text", ["4", "3.06"])
def test_a_frame_is_no_digit(read, frame, text):
    framed = FRAMES[frame](page(text))
    assert read(framed).text == read(ImageOps.invert(framed)).text == text


def test_boxes_keep_their_place_inside_a_frame(read):
    plain, framed = (read(ImageOps.expand(page("4"), side, 0)).digits[0].box for side in (0, 30))
    assert framed == pytest.approx(np.add(plain, 30), abs=6)  # a strip's pixel is over 4 of these


@pytest.mark.parametrize("text", ["52", "5208"])
@pytest.mark.parametrize("gap", [0, 10])
def test_the_boxes_of_a_form_are_no_digits(read, text, gap):
    form = Image.new("L", (60 + 115 * len(text), 200), 255)
    for place, digit in enumerate(text):
        left = 30 + 115 * place
        form.paste(ImageOps.invert(ink_of(write(digit), 0.9, 4, 2)), (left + 28, 60))
        ImageDraw.Draw(form).rectangle((left, 35, left + 115 - gap, 165), outline=0, width=2)
    assert read(form).text.replace(" ", "") == text


@pytest.mark.parametrize("wood", [(150, 105, 60), (200, 165, 115)])
@pytest.mark.parametrize("flaws", [(), ("ruled",), ("squared",)])
@pytest.mark.parametrize(("darkness", "text"), [(0.7, "93.5"), (0, "")])
def test_the_grain_of_a_table_is_no_writing(read, wood, flaws, darkness, text):
    grain = ndimage.zoom(np.random.default_rng(0).normal(0.8, 0.1, (160, 10)), (5, 100))
    table = Image.fromarray((grain[:, :, None] * wood).clip(0, 255).astype(np.uint8))
    sheet = photograph(ink_of(write("93.5"), 1.2, 4, 200), *flaws, darkness=darkness)
    sheet = sheet.convert("RGBA").rotate(6, Image.Resampling.BICUBIC, expand=True)
    table.paste(sheet, (120, 110), sheet)
    assert read(table).text == text


@pytest.mark.parametrize(("darkness", "text"), [(0.7, "27"), (0, "")])
def test_a_finger_and_a_pen_are_no_writing(read, darkness, text):
    photo = photograph(ink_of(write("27"), 1.2, 4, 300), darkness=darkness)
    draw = ImageDraw.Draw(photo)
    draw.rounded_rectangle((-60, 300, 150, 380), 40, (170, 120, 100))
    draw.ellipse((85, 318, 140, 362), (190, 150, 140), (130, 85, 75), 2)
    draw.line((photo.width + 20, 680, 590, 540), (25, 35, 90), 24)
    reading = read(photo)
    assert "".join(number.text for number in reading.numbers if number.sure) == text
    assert reading.text == text or not text  # with no writing to go by, the nail is an unsure 0


@pytest.mark.parametrize("seed", range(4))
def test_the_noise_of_a_camera_is_no_writing(read, seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(0, 7, (900, 1200)), 0.6)
    assert read((np.linspace(225, 150, 1200) + noise).clip(0, 255).astype(np.uint8)).text == ""


def test_a_tall_picture_is_not_always_a_one(read):
    screenshot = Image.new("L", (400, 3200), 255)
    screenshot.paste(page("35"))
    assert read(screenshot).text == "35"
    column = ink_of(write("2\n5\n8\n3\n6"), 1, 5)
    assert read(column.crop(column.getbbox())).text == "2\n5\n8\n3\n6"


def test_the_tiny_pictures_of_a_data_set_are_read(read):
    digits = load_digits()
    texts = [read(image).text for image in digits.images[:100]]
    assert np.mean(np.array(texts) == digits.target[:100].astype(str)) >= 0.97
