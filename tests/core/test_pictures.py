import io
import re
import struct
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pictures import ink_of, photograph, turned, write
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from scipy import ndimage

from digitree.core import Recognizer
from digitree.core.pages.picture import load_picture, picture_ink
from digitree.core.pictures import decoding
from digitree.core.pictures.decoding import decode

INK = ink_of(write("4.72"), 1, 5, 20)
PAGE = ImageOps.invert(INK)


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer()


def on_transparency(colour, mode="RGBA"):
    image = Image.new("RGB", INK.size, colour)
    image.putalpha(INK)
    return image.convert(mode)


def card_on_transparency():
    image = Image.new("RGBA", (600, 400))
    image.paste(PAGE, (100, 100))
    return image


def sixteen_bit(low, high):
    return Image.fromarray((np.asarray(PAGE) / 255 * (high - low) + low).astype(np.uint16))


SAVED = {
    **{f"a.{kind}": PAGE.convert("RGB") for kind in ("png", "jpg", "webp", "bmp", "gif", "tiff")},
    "Ωμέγα 数字.PNG": PAGE,
    "chalk.png": INK,
    "black.png": on_transparency("black"),
    "white.png": on_transparency("white"),
    "grey.png": on_transparency("grey", "LA"),
    "black.gif": on_transparency("black"),
    "white.webp": on_transparency("white"),
    "card.png": card_on_transparency(),
    "palette.png": PAGE.convert("RGB").quantize(4),
    "one-bit.png": PAGE.point(lambda value: 255 * (value > 127)).convert("1"),
    "dithered.png": PAGE.convert("1"),
    "deep.png": sixteen_bit(3000, 60000),
    "twelve-bit.tiff": sixteen_bit(300, 4000),
    "float.tiff": Image.fromarray(np.asarray(PAGE, np.float32) / 255),
    "cmyk.jpg": PAGE.convert("CMYK"),
    "faint.png": ImageOps.colorize(PAGE, (222, 222, 222), (246, 246, 246)),
    "yellow.png": ImageOps.colorize(PAGE, "yellow", "white"),
    "red-on-green.png": ImageOps.colorize(PAGE, "red", "green"),
}


@pytest.mark.parametrize("name", SAVED)
def test_reads_the_same_however_it_was_saved(recognizer, tmp_path, name):
    SAVED[name].save(tmp_path / name)
    assert recognizer.read_image(tmp_path / name).text == "4.72"
    assert recognizer.read_image(SAVED[name]).text == "4.72"


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize(("orientation", "degrees"), [(3, 180), (6, 90), (8, 270)])
def test_follows_the_exif_rotation(recognizer, tmp_path, suffix, orientation, degrees):
    exif, path = Image.Exif(), tmp_path / f"turned.{suffix}"
    exif[0x0112] = orientation
    PAGE.rotate(degrees, expand=True).save(path, exif=exif)
    reading = recognizer.read_image(path)
    assert reading.text == "4.72"
    assert reading.digits[-1].box.right == pytest.approx(INK.getbbox()[2], abs=3)
    with path.open("rb") as file, Image.open(file) as opened:
        assert recognizer.read_image(opened).text == "4.72"


def test_reads_arrays_of_any_range(recognizer):
    ink = np.asarray(INK)
    arrays = [ink, ink > 127, ink / 255, ink // 16, ink.astype(int), np.dstack([255 - ink] * 3)]
    assert [recognizer.read_image(array).text for array in arrays] == ["4.72"] * len(arrays)


@pytest.mark.parametrize(("scale", "pen"), [(6, 1), (2, 8), (2, 30), (0.3, 2)])
@pytest.mark.parametrize("cropped", [False, True])
def test_any_pen_with_or_without_a_margin(recognizer, scale, pen, cropped):
    for label in range(10):
        ink = ink_of(write(str(label)), scale, pen)
        ink = ink.crop(ink.getbbox()) if cropped else ink
        for picture in (ink, ImageOps.invert(ink)):
            assert recognizer.read_image(picture).text == str(label)


def test_a_cropped_straight_one_and_a_cropped_sign(recognizer):
    for strokes, text in [([np.array([(0, 0), (0, 90.0)])], "1"), (write("-3.5"), "-3.5")]:
        ink = ink_of(strokes, 2, 12)
        assert recognizer.read_image(ImageOps.invert(ink.crop(ink.getbbox()))).text == text


@pytest.mark.parametrize(("suffix", "margin"), [("png", 0), ("png", 20), ("jpg", 20)])
def test_a_tiny_digit_in_the_corner_of_a_large_picture(recognizer, tmp_path, suffix, margin):
    page = Image.new("L", (6000, 4000), 255)
    page.paste(ImageOps.invert(ink_of(write("8"), 0.3, 2, margin)))
    page.save(tmp_path / f"corner.{suffix}")
    (digit,) = recognizer.read_image(tmp_path / f"corner.{suffix}").digits
    assert digit.label == 8
    assert digit.box.bottom == pytest.approx(margin + 27, abs=4)


@pytest.mark.parametrize(
    "flaws",
    [
        (),
        ("shadow",),
        ("object",),
        ("table",),
        ("ruled",),
        ("ruled", "table"),
        ("squared", "dark rules"),
        ("squared", "tilted", "shadow"),
    ],
)
def test_phone_photos(recognizer, flaws):
    def read(ink, darkness):
        return recognizer.read_image(photograph(ink, *flaws, darkness=darkness)).text

    lines = ink_of(turned(write("1740.5\n29368"), 6), 1.2, 4, 170)
    assert read(lines, 0.7) == "1740.5\n29368"
    pencil = recognizer.read_image(photograph(ink_of(write("7"), 2, 3, 170), *flaws, darkness=0.3))
    # A rule twice as dark as the pencil hides the top of the 7.
    assert pencil.text == "7" or ("dark rules" in flaws and not pencil.numbers[0].sure)
    assert read(ink_of(write("4"), 2, 16, 170), 0.85) == "4"
    assert read(lines, 0) == ""


def test_pencil_that_runs_along_the_rules_is_never_lost_silently(recognizer):
    inks = [ink_of(write("4"), 1.5, 3, margin) for margin in range(70, 110, 5)]
    readings = [recognizer.read_image(photograph(ink, "squared", darkness=0.4)) for ink in inks]
    misread = [reading for reading in readings if reading.text != "4"]
    assert len(misread) <= 2
    assert not any(reading.numbers[0].sure for reading in misread)


def test_a_rule_along_the_pictures_edge_is_no_digit(recognizer):
    page = photograph(ink_of(write("8"), 1.8, 3, 80), "squared", darkness=0.35)
    for cut in range(0, 44, 2):
        assert recognizer.read_image(page.crop((0, 0, page.width - cut, page.height))).text == "8"


def test_a_fat_soft_digit_is_not_taken_for_its_edges(recognizer):
    for label in "0689":
        ink = ink_of(write(label), 1, 13, 16).filter(ImageFilter.GaussianBlur(1))
        assert recognizer.read_image(photograph(ink, darkness=0.5)).text == label


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 2), (200, 200)])
@pytest.mark.parametrize("colour", [(255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)])
def test_a_blank_picture_reads_as_nothing(recognizer, size, colour):
    blank = Image.new("RGBA", size, colour)
    assert recognizer.read_image(blank).text == ""
    assert not picture_ink(blank).any()


def test_noise_of_any_small_size_gets_a_reading(recognizer):
    rng = np.random.default_rng(0)
    for _ in range(60):
        noise = rng.random(rng.integers(1, 50, 2)) ** rng.choice([1, 20])
        reading = recognizer.read_image(noise)
        assert sum(map(str.isdigit, reading.text)) == len(reading.digits)


@pytest.mark.parametrize("text", ["20", "96", "208"])
def test_touching_digits_are_cut_apart(recognizer, text):
    ink = ink_of(write(text, step=50), 2, 10)
    picture = load_picture(ink)
    reading = recognizer.read_picture(picture)
    assert (ndimage.label(ink)[1], reading.text) == (1, text)
    assert recognizer.read_picture(picture, [reading.digits[0].box]).text == text[1:]


@pytest.mark.parametrize("size", [14, 30, 120])
def test_printed_numbers_are_read_and_printed_words_are_not(recognizer, size):
    page = Image.new("L", (12 * size, 5 * size), 255)
    text, font = "Total 1,250.75\nsince 09:48", ImageFont.load_default(size)
    ImageDraw.Draw(page).multiline_text((size, size), text, 0, font, spacing=size * 0.6)
    reading = recognizer.read_image(page)
    assert reading.text == "1,250.75\n09:48"
    assert len(reading.unread) == 2


def test_an_erased_digit_is_left_out(recognizer):
    picture = load_picture(ink_of(write("123")))
    first = recognizer.read_picture(picture).digits[0]
    assert recognizer.read_picture(picture, [first.box]).text == "23"


def encoded(image, kind):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


def png_claiming(width, height):
    png = bytearray(encoded(PAGE, "PNG"))
    png[16:24] = struct.pack(">II", width, height)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


BAD = {
    "empty": (b"", "empty"),
    "text": (b"not a picture at all", "not a picture"),
    "large": (png_claiming(12_000, 11_000), "120 megapixels"),
    "huge": (png_claiming(90_000, 90_000), "120 megapixels"),
    **{
        kind: (encoded(PAGE, kind)[: len(encoded(PAGE, kind)) // 2], "cut off")
        for kind in ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
    },
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_its_cause(recognizer, tmp_path, name):
    content, cause = BAD[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"^{re.escape(str(tmp_path / name))}: .*{cause}"):
        recognizer.read_image(tmp_path / name)


def test_other_bad_sources(recognizer, tmp_path):
    with pytest.raises(FileNotFoundError):
        recognizer.read_image(tmp_path / "missing.png")
    for source in (tmp_path, np.zeros(5), np.zeros((0, 4)), np.full((4, 4), np.nan)):
        with pytest.raises(ValueError, match="picture"):
            recognizer.read_image(source)


def test_too_many_characters_are_refused(recognizer):
    line = np.asarray(ImageOps.invert(ink_of(write("2083" * 50), 0.17, 1, 4)))
    with pytest.raises(ValueError, match="10,000 characters"):
        recognizer.read_image(np.tile(line, (80, 1)))


def test_heic_is_read_with_the_extra_and_explained_without(recognizer, tmp_path, monkeypatch):
    pytest.importorskip("pillow_heif").from_pillow(PAGE.convert("RGB")).save(tmp_path / "a.heic")
    assert recognizer.read_image(tmp_path / "a.heic").text == "4.72"
    monkeypatch.setattr(decoding, "_heic_is_supported", lambda: False)
    with pytest.raises(ValueError, match=r'a\.heic: HEIC needs the "heic" extra'):
        recognizer.read_image(tmp_path / "a.heic")


def test_reading_on_many_threads_leaves_the_warning_filters_alone(recognizer, tmp_path):
    PAGE.save(tmp_path / "a.png")
    recognizer.read_image(tmp_path / "a.png")  # SciPy adds filters of its own when imported
    filters, before = warnings.filters, list(warnings.filters)

    def read(_):
        text = recognizer.read_image(tmp_path / "a.png").text
        return text, warnings.filters is filters and filters == before

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(read, range(80))) == {("4.72", True)}


@pytest.mark.parametrize("text", ["7", "25", "-3"])
@pytest.mark.parametrize("shading", [0, 120])
def test_a_thumbnail_on_even_or_shaded_paper(recognizer, text, shading):
    ink = ImageOps.pad(ink_of(write(text), 2, 14, 24), (32, 32), Image.Resampling.BOX)
    paper = 240 - np.linspace(0, shading, 32)
    assert (
        recognizer.read_image((paper * (1 - np.asarray(ink) / 300)).astype(np.uint8)).text == text
    )


def odd_exif(orientation, tag, kind):
    """Beside the orientation, a tag whose value is not of its own type."""
    entries = sorted([(0x0112, 3, 1, orientation), (tag, kind, 1, 0xFFFFFFF0 if kind == 4 else 65)])
    packed = b"".join(struct.pack("<HHII", *entry) for entry in entries)
    return b"Exif\0\0II*\0\x08\0\0\0\2\0" + packed + bytes(4)


@pytest.mark.parametrize("kind", [2, 4, 7])
@pytest.mark.parametrize("tag", [0x0102, 0x010F, 0x011A, 0x0128, 0x0213])
@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_odd_metadata_fails_no_picture(form, tag, kind):
    Image.new("L", (30, 20)).save(file := io.BytesIO(), form, exif=odd_exif(6, tag, kind))
    file.seek(0)
    assert decode(file)[0].size == (20, 30)


@pytest.mark.parametrize("orientation", range(10))
def test_every_orientation_is_turned_as_pillow_turns_it(orientation):
    image = Image.fromarray(np.arange(0, 240, 40, np.uint8).reshape(2, 3))
    image.getexif()[0x0112] = orientation
    assert np.array_equal(decode(image)[0], ImageOps.exif_transpose(image))
