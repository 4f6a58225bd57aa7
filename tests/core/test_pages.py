import numpy as np
import pytest
from forms import MARKS, as_read, form, in_perspective, save_pages, scan, texts
from pictures import ink_of, photograph, write
from PIL import Image, ImageChops, ImageDraw, ImageOps

from digitree.core import Recognizer
from digitree.core.errors import PictureError
from digitree.core.pictures import page_files


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer()


def random_rows(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(2, 999, random.integers((3, 2), (8, 5))).astype(str)
    rows[1, random.integers(rows.shape[1])] = ""
    return rows.tolist()


@pytest.mark.parametrize("ruled", [True, False])
def test_words_and_blanks_keep_their_places(recognizer, ruled):
    reading = recognizer.read_image(scan(MARKS, ruled=ruled))
    (table,) = reading.tables
    assert texts(table) == as_read(MARKS)
    words = [[text[:1].isalpha() for text in row] for row in MARKS]
    assert [[cell.has_words for cell in row] for row in table.rows] == words
    assert reading.text == "27 3.5\n48\n305 72\n4"


@pytest.mark.parametrize("seed", range(8))
def test_photos_of_tables(recognizer, seed):
    rows = random_rows(seed)
    ink = in_perspective(form(rows, ruled=seed % 2, margin=150, seed=seed), 0.02 * (seed % 4))
    photo = photograph(ink, *["shadow"] * (seed % 3 == 0), *["table"] * (seed > 3), seed=seed)
    assert list(map(texts, recognizer.read_image(photo).tables)) == [rows]


@pytest.mark.parametrize("degrees", [90, 180, 270, 12, -20])
def test_any_way_up_with_boxes_in_the_file_s_own_pixels(recognizer, degrees):
    ink = form(MARKS).rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    reading = recognizer.read_image(ImageOps.invert(ink))
    assert texts(reading.tables[0]) == as_read(MARKS)
    for digit in reading.digits:
        assert np.asarray(ink.crop(tuple(digit.box))).mean() > 20


def test_a_number_that_reads_either_way_up_is_unsure(recognizer):
    ink = ink_of(write("98"), pen=12)
    assert not recognizer.read_image(ImageOps.invert(ink)).numbers[0].sure


def test_a_merged_cell_s_text_stands_first(recognizer):
    rows = [["12", "7", "35"], ["2027", None, "4"], ["8", "53", "20"]]
    assert texts(recognizer.read_image(scan(rows)).tables[0])[1] == ["2027", "", "4"]


def test_a_ledger_rules_only_its_columns(recognizer):
    page = scan(MARKS, ruled=False)
    for left in (70, 260, 450):
        ImageDraw.Draw(page).rectangle((left, 70, left + 190, 450), outline=40, width=2)
    ImageDraw.Draw(page).line((70, 146, 640, 146), 40, 2)
    assert list(map(texts, recognizer.read_image(page).tables)) == [as_read(MARKS)]


def test_dark_rows_with_light_writing(recognizer):
    rows = [["2025", "2026", "2027"], *MARKS[1:4], ["35", "7", "42"]]
    page = np.array(scan(rows))
    for band in (np.s_[70:146, 70:640], np.s_[298:374, 70:640]):
        page[band] = 255 - page[band] * 0.8
    assert list(map(texts, recognizer.read_image(page).tables)) == [as_read(rows)]


def test_a_row_of_boxes_is_one_number(recognizer):
    assert recognizer.read_image(scan([list("40725")], cell=(60, 70))).text == "40725"


def test_a_grid_of_boxes_is_a_table(recognizer):
    rows = [["5", "", "3", "7"], ["", "2", "", "4"], ["8", "4", "9", ""]]
    assert texts(recognizer.read_image(scan(rows, cell=(70, 70))).tables[0]) == rows


def test_a_long_list_is_whole(recognizer):
    rows = [[str(20 + 37 * line)] for line in range(60)]
    text = recognizer.read_image(scan(rows, ruled=False, cell=(300, 60))).text
    assert text.split("\n") == [text for (text,) in rows]


def test_highlighter_changes_nothing(recognizer):
    page = scan(MARKS).convert("RGB")
    marker = Image.new("RGB", page.size, "white")
    ImageDraw.Draw(marker).rectangle((290, 155, 620, 215), "#fff25a")
    ImageDraw.Draw(marker).rectangle((450, 298, 640, 374), "#9fe0ff")
    reading = recognizer.read_image(ImageChops.multiply(page, marker))
    assert texts(reading.tables[0]) == as_read(MARKS)


def test_a_struck_out_number_is_left_out_and_its_cell_is_unsure(recognizer):
    reading = recognizer.read_image(scan([["25", "7"], ["?", "4"], ["72", "3"]]))
    cell = reading.tables[0].rows[1][0]
    assert (cell.text, cell.sure, len(reading.unread)) == ("", False, 1)


@pytest.mark.parametrize("name", ["a.pdf", "a.tif"])
def test_every_page_of_a_file(recognizer, tmp_path, name):
    pages = MARKS, [["", ""], ["", ""]], random_rows(1)
    path = save_pages(tmp_path / name, *pages)
    found = [list(map(texts, reading.tables)) for reading in recognizer.read_pages(path)]
    assert found == [[as_read(MARKS)], [], [pages[2]]]
    with pytest.raises(ValueError, match="read_pages"):
        recognizer.read_image(path)


def test_a_file_of_one_page_reads_either_way(recognizer, tmp_path):
    for name in ("a.pdf", "a.png"):
        path = save_pages(tmp_path / name, MARKS)
        assert [r.text for r in recognizer.read_pages(path)] == [recognizer.read_image(path).text]


def test_damaged_and_overlong_files_are_refused_by_name(recognizer, tmp_path, monkeypatch):
    path = save_pages(tmp_path / "a.pdf", MARKS, MARKS)
    monkeypatch.setattr(page_files, "MAX_PAGES", 1)
    with pytest.raises(PictureError, match=r"a\.pdf: the file has more than 1 pages"):
        next(recognizer.read_pages(path))
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(PictureError, match=r"a\.pdf: the PDF is damaged"):
        next(recognizer.read_pages(path))


def test_a_locked_pdf_says_so(recognizer, tmp_path):
    lock = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>" % (b"o" * 32, b"u" * 32)
    path = save_pages(tmp_path / "a.pdf", MARKS)
    path.write_bytes(path.read_bytes().replace(b"trailer\n<<", b"trailer\n<<" + lock))
    with pytest.raises(PictureError, match="locked"):
        recognizer.read_image(path)


def test_a_folder_is_listed_in_the_order_that_people_count(tmp_path):
    for name in ("p10.png", "p2.png", "sub/p1.PNG", ".hidden.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("L", (9, 9)).save(tmp_path / name)
    (tmp_path / "notes.txt").touch()
    (tmp_path / "p3.jpg").touch()
    problems = []
    pages = list(page_files.list_pages([str(tmp_path)], problems.append))
    assert pages == [(str(tmp_path / name), 0) for name in ("p2.png", "p10.png", "sub/p1.PNG")]
    assert ["p3.jpg" in str(problem) for problem in problems] == [True]
