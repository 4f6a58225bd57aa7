import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from digitree.core.data import tables
from digitree.core.data.datasets import load_data
from digitree.core.errors import DataError, LabelColumnError
from digitree.core.progress import no_progress

IMAGES = np.random.default_rng(0).integers(0, 17, (12, 8, 8))
LABELS = np.arange(12) % 10
NAMES = [f"pixel{n}" for n in range(64)]


def read(text, label_column=None):
    return tables.read_table("t.csv", text.encode(), label_column, no_progress)


def rows(label_first=False, spell=str):
    cells = [list(map(spell, image.ravel().tolist())) for image in IMAGES]
    pairs = zip(cells, map(str, LABELS), strict=True)
    return [[label, *row] if label_first else [*row, label] for row, label in pairs]


def text(table, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in table)


def assert_clean(found, images=IMAGES):
    assert np.array_equal(found.samples, images)
    assert np.array_equal(found.labels, LABELS)


@given(
    delimiter=st.sampled_from([",", ";", "\t", ", ", "|"]),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    bom=st.sampled_from(["", "\ufeff"]),
    label_first=st.booleans(),
    header=st.sampled_from([None, NAMES, list(map(str, range(64)))]),
    label_name=st.sampled_from(["label", " Label", "Ziffer"]),
    title=st.sampled_from([None, ["Digits, 1 2 3; März"], ["Scans", "2024"], ["sep=;"]]),
    empty_at=st.sets(st.integers(0, 14), max_size=3),
    margins=st.tuples(st.integers(0, 2), st.integers(0, 2)),
    quoted=st.booleans(),
)
def test_a_table_as_a_spreadsheet_saves_it_reads_as_the_clean_one(
    delimiter, end, bom, label_first, header, label_name, title, empty_at, margins, quoted
):
    table = rows(label_first)
    if header:
        table.insert(0, [label_name, *header] if label_first else [*header, label_name])
    if title:
        table.insert(0, title + [""] * (65 - len(title)))
    for index in empty_at:
        table.insert(index, [""] * 65 if index % 2 else [])
    table = [[""] * margins[0] + row + [""] * margins[1] for row in table]
    if quoted and " " not in delimiter:
        table = [[f'"{cell}"' for cell in row] for row in table]
    assert_clean(read(bom + text(table, delimiter, end)))


@pytest.mark.parametrize(
    ("delimiter", "spell"),
    [
        (",", lambda value: str(value / 16)),
        (";", lambda value: str(value / 16).replace(".", ",")),
        (" ", lambda value: f"  {value / 16:.6e}"),
    ],
)
def test_fractions(delimiter, spell):
    assert_clean(read(text(rows(spell=spell), delimiter)), IMAGES / 16)


@pytest.mark.parametrize(
    ("header", "name"),
    [
        (["", *map(str, range(65))], str),
        (["Id", *NAMES, "y"], lambda n: f"scan{n}.png"),
        (["", *NAMES, "label"], lambda n: str(7 * n % 13)),
        (None, lambda n: str(n + 1)),
    ],
)
def test_a_column_that_names_the_rows_is_no_value(header, name):
    table = [[name(n), *row] for n, row in enumerate(rows())]
    assert_clean(read(text([header, *table] if header else table)))


def test_a_ramp_of_pixels_is_no_header():
    assert len(read(text([[*map(str, range(64)), "3"], *rows()]))) == 13


def test_a_column_named_label_may_stand_anywhere():
    table = [[*row[:5], row[-1], *row[5:-1]] for row in [[*NAMES, "label"], *rows()]]
    assert_clean(read(text(table)))


def test_sorted_columns_and_remarks_change_nothing():
    table = [[*NAMES, "label", "remark"], *([*row, "seen; fine"] for row in rows())]
    found = read(text(zip(*sorted(zip(*table, strict=True)), strict=True)))
    assert_clean(found)
    assert found.notes == ("t.csv: passed over column 66, which holds no pixels",)


def test_a_pixel_is_not_taken_for_missing_labels():
    with pytest.raises(LabelColumnError, match="8×8, so it may have no labels"):
        read(text([*row[:63], row[64]] for row in rows()))


def test_two_possible_label_columns_need_a_choice():
    table = text([["a", "b", "c"], ["1", "50", "3"], ["2", "60", "4"]])
    with pytest.raises(LabelColumnError):
        read(table)
    for choice in ("first", "1", "A"):
        assert read(table, choice).labels.tolist() == [1, 2]
    for choice in ("last", "3", "-1", "c"):
        assert read(table, choice).samples.tolist() == [[1, 50], [2, 60]]
    with pytest.raises(DataError, match="line 2: the label 50 is no digit"):
        read(table, "b")
    with pytest.raises(DataError, match="no column '0'"):
        read(table, "0")


@pytest.mark.parametrize("row", [0, 1, 11])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda cells: [*cells[:3], "l2", *cells[4:]], "column 4 holds 'l2'"),
        (lambda cells: [*cells[:3], "", *cells[4:]], "column 4 is empty"),
        (lambda cells: [*cells[:3], "nan", *cells[4:]], "not finite"),
        (lambda cells: [*cells[:-1], ""], "column 65 is empty"),
        (lambda cells: cells[:9], "9 values"),
        (lambda cells: [*cells, "1"], "66 values"),
        (lambda cells: [*cells[:-1], "12"], "12"),
    ],
)
def test_a_broken_row_is_named_and_never_dropped(row, spoil, cause):
    table = rows()
    table[row] = spoil(table[row])
    with pytest.raises(DataError, match=cause) as caught:
        read("\n" + text(table))
    assert f"line {row + 2}" in str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b,c\n", "no rows of numbers"),
        ("1\n2\n", "needs values and a label"),
        ("0,50,0\n0,60,0\n", "no column of labels"),
        ("1,234;20;1\n5,678;30;2\n", "line 1: the comma in 1,234 may mark decimals or thousands"),
    ],
)
def test_what_is_ambiguous_gets_its_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_blocks_of_bytes_and_of_floats_join_up(monkeypatch):
    monkeypatch.setattr(tables, "_CHARACTERS_A_BLOCK", 500)
    table, expected = rows(), IMAGES.astype(float)
    table[9][0], expected[9, 0, 0] = "-300.5", -300.5
    found = read(text(table))
    assert_clean(found, expected)
    assert found.names[9] == "line 10"


def test_a_first_sample_with_many_missing_values_is_no_header():
    table = rows()
    table[0][:40] = ["NA"] * 40
    with pytest.raises(DataError, match="line 1: column 1 holds 'NA'"):
        read(text(table))


def test_a_column_beside_a_full_square_of_pixels_is_passed_over_with_a_note():
    found = read(text([[*NAMES, "label", "guess"], *([*row, row[-1]] for row in rows())]))
    assert_clean(found)
    assert "column 66" in found.notes[0]


@pytest.mark.parametrize("heading", ["sample_id", "Image ID", "number"])
def test_a_samples_number_is_no_pixel(heading):
    names = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    table = [[heading, *names, "target"], *([str(97 * n % 31), *r] for n, r in enumerate(rows()))]
    found = read(text(table))
    assert_clean(found)
    assert "column 1" in found.notes[0]


def test_numpys_header_names_the_label():
    assert_clean(read("# " + text([["label", *NAMES], *rows(label_first=True)])))


@pytest.mark.parametrize("header", [["a", "b", "kind"], ["a", "b", "class"], None])
@pytest.mark.parametrize("delimiter", [",", ";"])
def test_named_classes_keep_their_names(header, delimiter):
    table = [["5.1", "3.5", "Iris setosa"], ["6.2", "2.5", "七"]] * 3
    found = read(text([header, *table] if header else table, delimiter))
    assert found.labels.tolist() == ["Iris setosa", "七"] * 3
    assert (found.columns, found.notes) == (("a", "b") if header else ("", ""), ())


def test_letters_may_stand_among_digits_but_a_slip_may_not():
    table = [["label", "x", "writer"], *([label, "0.5", "Ada"] for label in "012301AA")]
    assert read(text(table)).labels.tolist() == [0, 1, 2, 3, 0, 1, "A", "A"]
    assert read(text(table)).writers == ["Ada"] * 8
    with pytest.raises(DataError, match="line 8: column 1 holds 'A'"):
        read(text(table[:-1]))


def test_names_and_digits_that_could_both_be_labels_need_a_choice():
    table = text([["1", "2.5", "red"], ["2", "3.5", "blue"]] * 2)
    with pytest.raises(LabelColumnError, match="columns 1 and 3"):
        read(table)
    assert read(table, "last").labels.tolist() == ["red", "blue"] * 2


def test_labels_in_another_encoding_name_the_cause():
    content = text([["1.5", "0.5", name] for name in "éèx"] * 2).encode("cp1252")
    with pytest.raises(DataError, match="CSV UTF-8"):
        tables.read_table("t.csv", content, None, no_progress)


def test_excels_own_formats_give_the_clean_table(tmp_path):
    table = [[*NAMES, "label"], *rows(spell=int)]
    (tmp_path / "a.txt").write_text(text([map(str, row) for row in table], "\t"), "utf-16")
    book = Workbook()
    for row in [["My digits"], [], *table]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(tmp_path / "a.xlsx")
    for name in ("a.txt", "a.xlsx"):
        assert_clean(load_data(tmp_path / name))
    book["Empty"].append([1, 2])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match="has 2 sheets"):
        load_data(tmp_path / "a.xlsx")


@pytest.mark.parametrize("amount", ["5.1 cm", "$1.20", "40%", "3kg", "-2 °C", "9 km/h"])
def test_numbers_with_a_unit_are_not_passed_over_as_words(tmp_path, amount):
    (tmp_path / "a.csv").write_text("size,g,label\n" + f"{amount},2,a\n{amount},3,b\n" * 3, "utf-8")
    with pytest.raises(DataError, match=r"line 2: column 1 holds .* without their unit"):
        load_data(tmp_path / "a.csv")


def test_rows_under_a_header_may_be_half_words():
    pets = [[f"pet {n}", f"{n}.5", "40", ("cat", "dog")[n % 2]] for n in range(6)]
    found = read(text([["name", "kg", "cm", "kind"], *pets]))
    assert (found.labels.tolist(), found.columns) == (["cat", "dog"] * 3, ("kg", "cm"))
    with pytest.raises(DataError, match="need a header"):
        read(text(pets))
    pets[0][1] = "heavy"
    with pytest.raises(DataError, match="line 2: column 2 holds 'heavy'"):
        read(text([["name", "kg", "cm", "kind"], *pets]))
