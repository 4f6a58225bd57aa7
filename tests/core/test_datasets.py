import gzip
import io
import os
import pickle
import re
import zipfile

import numpy as np
import pytest
from PIL import Image

from digitree.core.cli import main
from digitree.core.data import files, labelled, tables
from digitree.core.data.datasets import DataError, TrainAndTest, from_arrays, load_data

BITS = (np.random.default_rng(0).random((6, 8, 8)) < 0.4).astype(np.uint8)
LABELS = np.array([0, 1, 1, 7, 7, 9], np.uint8)


def bitmap_text(bits, end="\n"):
    return "".join("".join(map(str, row)) + end for row in bits).encode()


def png(pixels):
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "PNG")
    return content.getvalue()


def idx(array, code=8):
    return (
        bytes([0, 0, code, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
    )


def npz(**arrays):
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return content.getvalue()


def each(pattern, encode=bitmap_text):
    return {pattern.format(label=LABELS[n], n=n): encode(BITS[n]) for n in reversed(range(6))}


CSV = "".join(
    ",".join(map(str, [*(20 * bits).ravel(), label])) + "\n"
    for bits, label in zip(BITS, LABELS, strict=True)
).encode()
OPTDIGITS = b"A title 1995\n\nentwidth = 8\nntot = 6\n" + b"".join(
    bitmap_text(bits) + b" %d\n" % label for bits, label in zip(BITS, LABELS, strict=True)
)
JUNK = {".DS_Store": b"\0", "7/Thumbs.db": b"\0", "__MACOSX/7/._a.png": b"\0", "7/._b.txt": b""}


@pytest.fixture
def write(tmp_path):
    def write(entries, given=""):
        root = tmp_path / "данные 数字"
        for name, content in entries.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return root / given

    return write


@pytest.fixture(params=["folder", "zip"])
def collect(request, write):
    return write if request.param == "folder" else lambda e: write({"a.zip": zipped(e)}, "a.zip")


def assert_whole(found):
    assert np.array_equal(found.values() > 0, BITS)
    assert np.array_equal(found.labels, LABELS)


@pytest.mark.parametrize(
    "entries",
    [
        each("{label}_{n}.txt"),
        each("set/{label}/é{n}.TXT", lambda bits: b"\xef\xbb\xbf" + bitmap_text(bits, "\r\n")),
        each("{label}/writer/{n}.PNG", lambda bits: png(bits * 255)),
        each("train/{label}-{n}.png", lambda bits: png(bits * 255)),
        {"deep/table.csv": CSV, "deep/table.csv.gz": gzip.compress(CSV)},
    ],
)
def test_folders_and_zips(collect, entries):
    found = load_data(collect(entries | JUNK))
    assert_whole(found)
    assert found.notes == ()


@pytest.mark.parametrize(
    "entries",
    [
        each("trainingDigits/{label}_{n}.txt") | each("testDigits/{label}_{n}.txt"),
        each("my-training/Train/{label}/{n}.txt") | each("my-training/TEST/{label}/{n}.txt"),
        {"mnist_train.csv": CSV, "mnist_test.csv": CSV},
        {"optdigits.tra": CSV, "optdigits.tes": CSV},
        {
            f"{side}-{kind}-ubyte.gz": gzip.compress(idx(array))
            for side in ("train", "t10k")
            for kind, array in (("images-idx3", BITS), ("labels-idx1", LABELS))
        },
    ],
)
def test_train_and_test_supply_both_sides(collect, entries):
    found = load_data(collect(entries))
    assert isinstance(found, TrainAndTest)
    for side, word in zip(found, ("tra", "tes|t10k"), strict=True):
        assert_whole(side)
        assert re.search(word, side.name.rpartition("数字")[2] + side.names[0], re.IGNORECASE)
        assert side.notes == ()


def test_what_is_passed_over_is_said(collect):
    entries = each("train/{label}_{n}.txt") | each("test/{label}_{n}.txt")
    found = load_data(collect(entries | each("val/{label}_{n}.txt") | {"README.txt": b"Hello"}))
    assert found.test.notes[0].endswith("README.txt, val/0_0.txt, val/1_1.txt and 4 more")


def test_a_clean_picture_gives_the_grid_of_its_array(collect):
    images = np.pad(BITS * np.uint8(255), [(0, 0), (20, 20), (20, 20)])
    found = load_data(collect({f"1/{n}.png": png(255 - image) for n, image in enumerate(images)}))
    assert np.array_equal(found.grids(32), from_arrays("a", images, LABELS).grids(32))


def test_a_photographed_digit_loses_its_paper(collect):
    bar = np.zeros((120, 120), np.uint8)
    bar[30:90, 55:63] = 100
    photo = np.linspace(130, 240, 120).astype(np.uint8) - bar
    found = load_data(collect({"1_a.png": png(photo), "1_b.png": png(bar)}))
    photographed, clean = found.grids(32) > 127
    assert np.mean(photographed != clean) < 0.05


@pytest.mark.parametrize("scale", [1e300, -1e308, 1e-42])
def test_extreme_values_give_the_usual_grids(scale):
    images = np.pad(BITS, [(0, 0), (2, 2), (2, 2)])
    usual, extreme = (from_arrays("a", x, LABELS).grids(8) for x in (images, images * scale))
    assert np.array_equal(usual, extreme)


def test_an_npz_from_python_2_loads_and_the_command_is_quiet_about_it(write, capsys):
    with zipfile.ZipFile(io.BytesIO(npz(images=BITS, labels=LABELS))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["labels.npy"] = members["labels.npy"].replace(b"(6,), }", b"(6L,),}")
    path = write({"a.npz": zipped(members)}, "a.npz")
    with pytest.warns(UserWarning, match="Python 2"):  # NumPy's own advice to a program
        assert_whole(load_data(path))
    assert (main(["evaluate", str(path)]), capsys.readouterr().err) == (0, "")


def test_a_link_back_is_followed_once(write):
    root = write(each("{label}/{n}.txt"))
    (root / "7" / "again").symlink_to(root)
    assert_whole(load_data(root))


@pytest.mark.parametrize(
    "entries",
    [
        {"a-images-idx3-ubyte": idx(BITS), "a-labels-idx1-ubyte.gz": gzip.compress(idx(LABELS))},
        {"A-Labels.idx1-ubyte": idx(LABELS), "A-Images.idx3-ubyte": idx(BITS.astype(">f4"), 13)},
        {"a.npz": npz(images=BITS, labels=LABELS)},
        {"a.npz": npz(images=BITS.reshape(6, 64) / 2, labels=LABELS.astype(str))},
        {"a.npz": npz(images=BITS[..., None] > 0, labels=LABELS[:, None] * 1.0)},
        {"optdigits-orig.cv": OPTDIGITS},
        {"mac": OPTDIGITS.replace(b"\n", b"\r")},
        {"a.csv.gz": gzip.compress(CSV)},
    ],
)
def test_single_files(write, entries):
    assert_whole(load_data(write(entries, next(iter(entries)))))


def test_a_keras_file_supplies_both_sides(write):
    content = npz(x_train=BITS, y_train=LABELS, x_test=BITS[:2], y_test=LABELS[:2])
    assert list(map(len, load_data(write({"a.npz": content}, "a.npz")))) == [6, 2]


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"7/a.txt": b"0101\n0101\n", "b.txt": b"0101\n0101\n"}, r"b\.txt: has no label"),
        ({"7/a.png": png(BITS[0]), "12.png": png(BITS[0])}, r"12\.png: has no label"),
        ({"7/1_a.txt": b"0101\n"}, "folder says 7 but its name says 1"),
        ({"7_a.txt": b"0101\n\n011\n"}, r"7_a\.txt, line 3: 3 cells"),
        ({"7_a.txt": b"0101\n0121\n"}, r"7_a\.txt, line 2: .* only 0 and 1"),
        ({"7_a.txt": b""}, r"7_a\.txt: is empty"),
        ({"7/a.png": png(BITS[0]), "7/b.docx": b"words"}, r"b\.docx"),
        ({"1_a.png": png(BITS[0]), "2_b.png": png(BITS[0, :5])}, r"2_b\.png is 8×5 but 1_a"),
        ({"a.csv": CSV, "b.csv": CSV}, "several data sets"),
        ({"train/7/a.txt": b"0101", "test/.DS_Store": b""}, "incomplete, as test holds no samples"),
        ({"README.md": b"Hello"}, "holds no pictures"),
    ],
)
def test_broken_collections_name_the_file(collect, entries, cause):
    with pytest.raises(DataError, match=cause):
        load_data(collect(entries)).values()


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ({"a": b""}, "is empty"),
        ({"a.png": png(BITS[0])}, "is one picture"),
        ({"a.xlsx": zipped({"xl/workbook.xml": ""})}, "is damaged"),
        ({"a.ods": zipped({"content.xml": ""})}, "save it as CSV"),
        ({"a.xls": b"\xd0\xcf\x11\xe0" + bytes(99)}, "save it as CSV"),
        ({"a.digitree": b"SQLite format 3\0" + bytes(999)}, "is damaged"),
        ({"a.gz": gzip.compress(CSV)[:-20]}, "cut off"),
        ({"a.zip": zipped({"7_a.txt": "0101"})[:-9]}, "cut off"),
        ({"a.zip": zipped({"7_a.txt": "0101"}, zipfile.ZIP_BZIP2)}, "unusual compression"),
        ({"a.zip": zipped({"a.csv": zipped({"a.csv": CSV})})}, "zip inside"),
        ({"a-images-idx3": idx(BITS)}, "no labels file beside it, such as a-labels-idx1"),
        ({"a-images": idx(BITS)[:-1], "a-labels": idx(LABELS)}, "promises 400 bytes"),
        ({"a-images": idx(BITS), "a-labels": idx(LABELS[:5])}, "6 samples but 5 labels"),
        ({"a.npz": npz(x=BITS)}, "needs arrays named images and labels, but holds x"),
        ({"a.npz": npz(images=BITS, labels=LABELS + 1)}, "sample 6: the label 10 is no digit"),
        ({"a.npz": npz(images=BITS[:0], labels=LABELS[:0])}, "no samples"),
        ({"a.npz": npz(images=BITS * np.nan, labels=LABELS)}, "sample 1: .* not finite"),
        ({"a": OPTDIGITS[:-3]}, "line 50: no label follows"),
        ({"a": OPTDIGITS.replace(b" 1\n", b"", 1)}, "line 30: this label follows 16 rows"),
    ],
)
def test_broken_files_name_the_cause(write, entries, cause):
    path = write(entries, next(iter(entries)))
    with pytest.raises(DataError, match=cause) as caught:
        load_data(path)
    assert str(caught.value).startswith(str(path))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DataError, match="nothing: no such file"):
        load_data(tmp_path / "nothing")


def test_nothing_is_unpickled_or_extracted(write, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    root = write(
        {
            "a.npz": npz(images=np.array([Trap()]), labels=LABELS),
            "b.npz": pickle.dumps(Trap()),
            "c.zip": zipped(each("../../{label}_{n}.txt")),
        }
    )
    before = sorted(tmp_path.rglob("*"))
    for name in ("a.npz", "b.npz"):
        with pytest.raises(DataError):
            load_data(root / name)
    assert_whole(load_data(root / "c.zip"))
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    ("module", "limit", "value", "content"),
    [
        (files, "MAX_BYTES", 500, CSV),
        (files, "MAX_BYTES", 500, gzip.compress(CSV)),
        (files, "MAX_BYTES", 500, gzip.compress(CSV) + gzip.compress(b"\n")),
        (files, "MAX_BYTES", 500, zipped({"a.csv": CSV})),
        (files, "MAX_BYTES", 500, npz(images=np.zeros((6, 64)), labels=LABELS)),
        (files, "MAX_FILES", 5, zipped(each("{label}_{n}.txt"))),
        (files, "MAX_LINES", 5, CSV),
        (files, "MAX_LINES", 5, OPTDIGITS),
        (labelled, "MAX_SAMPLES", 5, CSV),
        (labelled, "MAX_SAMPLES", 5, OPTDIGITS),
        (labelled, "MAX_VALUES", 300, CSV),
        (labelled, "MAX_VALUES", 300, zipped(each("{label}_{n}.txt"))),
        (tables, "MAX_LINE_LENGTH", 100, CSV),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(write, monkeypatch, module, limit, value, content):
    path = write({"a": content}, "a")
    assert len(load_data(path)) == 6
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(DataError, match="limit"):
        load_data(path)


@pytest.mark.parametrize("name", ["表".encode("shift-jis"), "功".encode("big5")])
def test_a_backslash_within_a_character_parts_no_name(tmp_path, name):
    content = zipped({"7/XX.png": png(BITS[0]), "7/a.png": png(BITS[1])})
    (tmp_path / "a.zip").write_bytes(content.replace(b"7/XX", b"7/" + name))
    assert load_data(tmp_path / "a.zip").labels.tolist() == [7, 7]


def test_folders_may_be_named_for_any_label(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({f"{n}/a.png": png(BITS[0]) for n in ("ring", "七")}))
    assert load_data(tmp_path / "a.zip").labels.tolist() == ["ring", "七"]
