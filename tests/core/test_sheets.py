import csv
import json
import shutil
from pathlib import Path

import openpyxl
import pytest
from forms import MARKS, as_read, save_pages
from hypothesis import given
from hypothesis import strategies as st

from digitree.core.cli import main
from digitree.core.features.ink import Box
from digitree.core.sheets import export
from digitree.core.sheets.saved import SavedPages
from digitree.core.sheets.sheet import Entry, Sheet

FIXTURE = Path(__file__).parent / "fixtures" / "pages-v1"
NUMBERS = {"7": 7, "-3.5": -3.5, "0": 0, ".5": 0.5, "2.50": 2.5, "3,5": 3.5, "1,234.50": 1234.5}
TEXTS = ["007", "4155550142415555", "12/03/2027", "1/2", "+4930123", "1,234", "12:30", "3+4", "5%"]
FORMULAS = ["=1+1", "=HYPERLINK(A1)", "+1+1", "-1+1", "@SUM(A1)"]


def sheet_of(*rows, path="a.png"):
    entries = [[e if isinstance(e, Entry) else Entry(e) for e in row] for row in rows]
    return Sheet(path, 0, 1, 0, tuple(map(tuple, entries)))


def workbook_rows(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_only_plain_numbers_become_numbers(tmp_path):
    export.save([sheet_of([*NUMBERS, *TEXTS, *FORMULAS])], path := tmp_path / "a.xlsx")
    (row,) = workbook_rows(path)
    assert [cell.value for cell in row] == ["a.png", 1, *NUMBERS.values(), *TEXTS, *FORMULAS]
    assert {cell.data_type for cell in row[2 + len(NUMBERS) :]} == {"s"}


def test_no_formula_reaches_csv_or_the_clipboard(tmp_path):
    sheet = sheet_of([*FORMULAS, "-3.5", "007"], path="=x.png")
    export.save([sheet], path := tmp_path / "a.csv")
    inert = [*("'" + text for text in FORMULAS), "-3.5", "007"]
    assert csv_rows(path) == [["'=x.png", "1", *inert]]
    assert export.tab_separated(sheet.rows) == "\t".join(inert) + "\n"


@given(st.lists(st.lists(st.text('0a\t\n" ,'), min_size=3, max_size=3), min_size=1))
def test_copied_rows_keep_their_shape(rows):
    entries = [[Entry().typed(text) for text in row] for row in rows]
    pasted = csv.reader(export.tab_separated(entries).splitlines(), delimiter="\t")
    assert list(pasted) == [[entry.text for entry in row] for row in entries]


def test_only_unchecked_doubt_is_highlighted(tmp_path):
    row = [Entry("1", None, state) for state in ("sure", "unsure", "checked")]
    export.save([sheet_of([*row, Entry("", None, "unsure")])], path := tmp_path / "a.xlsx")
    fills = [cell.fill.fill_type for cell in workbook_rows(path)[0][2:]]
    assert fills == [None, "solid", None, "solid"]


def test_the_command_writes_a_folder_and_goes_past_a_bad_file(tmp_path, capsys):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.jpg").write_text("no picture")
    save_pages(folder / "b.pdf", MARKS, [["35", "4"], ["?", "2"], ["12", "7"]])
    for name in ("out.xlsx", "out.csv"):
        assert main(["read", str(folder), "--output", str(tmp_path / name)]) == 1
        out, error = (text.splitlines() for text in capsys.readouterr())
        assert len(out) == 2
        assert out[0] == f"{folder / 'b.pdf'}: 27 3.5 / 48 / 305 72 / 4"
        assert "a.jpg" in error[0]
        assert error[-1].endswith("b.pdf: 1 cell struck out or illegible")
    rows = csv_rows(tmp_path / "out.csv")
    assert rows[:5] == [["b.pdf", "1", *row] for row in as_read(MARKS)]
    assert rows[-1] == ["b.pdf", "2", "12", "7", ""]
    book = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert (book["E2"].value, len(book._images)) == (3.5, 8)


def test_json_has_an_object_for_each_page(tmp_path, capsys):
    assert main(["read", "--json", str(save_pages(tmp_path / "a.tif", MARKS, MARKS))]) == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["page"], second["page"]) == (1, 2)
    assert set(first["numbers"][0]) == {"text", "sure", "confidence", "box"}
    assert [[c["text"] for c in row] for row in first["tables"][0]["rows"]] == as_read(MARKS)


@pytest.mark.parametrize("name", ["out.txt", "missing/out.csv"])
def test_a_bad_output_is_refused_before_any_reading(tmp_path, capsys, name):
    page = save_pages(tmp_path / "a.png", MARKS)
    assert main(["read", str(page), "--output", str(tmp_path / name)]) == 1
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)


def test_version_1_opens_whole_and_is_what_is_written(tmp_path):
    sheets, waiting, problems = SavedPages(FIXTURE).load()
    assert (waiting, problems, list(sheets)) == ([("marks.pdf", 2)], [], [0])
    sheet = sheets[0]
    assert (sheet.path, sheet.page, sheet.turns, sheet.corrected) == ("marks.pdf", 1, 3, True)
    assert sheet[0, 0].words.startswith(b"\x89PNG")
    assert sheet[0, 1] == Entry("3.5", Box(200, 20, 260, 50), "unsure")
    assert sheet.rows[1] == (Entry("Ölbaum", None, "checked"), Entry())
    SavedPages(tmp_path).write(sheets)
    assert json.loads((tmp_path / "0.json").read_text()) == json.loads(
        (FIXTURE / "0.json").read_text()
    )


@pytest.mark.parametrize("content", ["", "[]", '{"version": 1}', '{"version": 2}', "\xff{"])
def test_a_damaged_or_newer_sheet_is_reported_and_kept(tmp_path, content):
    folder = shutil.copytree(FIXTURE, tmp_path / "saved")
    (folder / "1.json").write_text(content, encoding="latin-1")
    sheets, _, (problem,) = SavedPages(folder).load()
    assert list(sheets) == [0]
    assert "1.json" in str(problem)
    assert (folder / "1.json").read_text(encoding="latin-1") == content
