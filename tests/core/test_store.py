import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from digitree.core import SampleStore, StoreError
from digitree.core.store.packing import pack_ink, unpack_ink

FIXTURE = Path(__file__).parent / "fixtures" / "store-v1.sqlite"
SEVEN = (np.array([[0.0, 0], [10, 0], [4, 20]]), np.array([[3.0, 10], [9.5, 10]]))
BAR = np.array([[0, 255, 0], [0, 200, 10]], np.uint8)

TEACHER = """
import sys, numpy as np
from digitree.core import SampleStore, StoreError
folder, who, count, file_limit = sys.argv[1], *map(int, sys.argv[2:])
if file_limit:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
store = SampleStore(folder)
try:
    for n in range(count):
        print(store.add((np.random.default_rng([who, n]).random((200, 2)),), n % 10).id, flush=True)
except StoreError as error:
    sys.exit(str(error))
"""


def teacher(folder, who, count, file_limit=0):
    command = [sys.executable, "-c", TEACHER, *map(str, (folder, who, count, file_limit))]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def contents(store):
    return [(s.id, s.label, s.created, pack_ink(s.ink)) for s in store.samples()]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(sql)


@pytest.fixture
def store(home):
    store = SampleStore(home)
    store.add(SEVEN, 7)
    store.add(BAR, 1)
    return store


points = st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2)


@given(st.lists(st.lists(points, min_size=1, max_size=5), min_size=1, max_size=4))
def test_strokes_are_kept_exactly(strokes):
    back = unpack_ink(pack_ink(strokes))
    assert [list(map(tuple, stroke.tolist())) for stroke in back] == strokes


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2)))
def test_bitmaps_are_kept_exactly(bitmap):
    assert np.array_equal(unpack_ink(pack_ink(bitmap.T)), bitmap.T)


def test_nothing_is_created_before_the_first_write(home):
    store = SampleStore(home)
    assert (len(store), store.samples(), store.find(BAR)) == (0, [], None)
    assert store.derived("any", None)[2].shape == (0, 0)
    assert not home.exists()


def test_teaching_the_same_ink_replaces_its_label(store, home):
    before = store.find(SEVEN)
    assert store.add(SEVEN, np.int64(1)).id == before.id
    assert [s.label for s in SampleStore(home).samples()] == [1, 1]


def test_delete_and_relabel_can_be_undone(store):
    before, samples = contents(store), store.samples()
    store.relabel(samples[0].id, 2)
    store.delete([samples[1].id])
    assert [s.label for s in store.samples()] == [2]
    with pytest.raises(StoreError, match="deleted"):
        store.relabel(samples[1].id, 2)
    later = store.add(BAR.T, 4)
    store.restore(samples)
    assert contents(store)[:2] == before
    assert store.samples()[2].id == later.id


@pytest.mark.parametrize(
    ("ink", "label"),
    [
        (BAR, 10),
        (BAR, -1),
        (BAR, " "),
        (BAR, "a\nb"),
        (BAR, "x" * 41),
        (BAR, 1.5),
        ((), 1),
        ([[(0, np.nan)]], 1),
        (BAR / 2, 1),
    ],
)
def test_bad_samples_are_refused(store, ink, label):
    with pytest.raises(ValueError):
        store.add(ink, label)
    assert len(store) == 2


def test_the_revision_follows_every_writer(home):
    mine, other = SampleStore(home), SampleStore(home)
    seen = [mine.revision]
    for writer, label in [(other, 1), (other, 2), (mine, 3), (other, 4)]:
        writer.add(BAR, label)
        assert mine.revision not in seen
        seen.append(mine.revision)
        mine.derived("size", lambda inks: np.ones((len(inks), 1), np.uint8))
        assert mine.revision == seen[-1]


def test_threads_share_one_store(home):
    store = SampleStore(home)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.add(BAR + np.uint8(n), n % 10), range(24)))
    assert len(store) == 24


def test_copies_of_the_app_lose_nothing(home):
    copies = [teacher(home, who, 25) for who in range(3)]
    acknowledged = [int(id) for copy in copies for id in copy.communicate()[0].split()]
    assert len(acknowledged) == 75
    assert [s.id for s in SampleStore(home).samples()] == sorted(acknowledged)


def test_a_kill_loses_nothing_acknowledged(home):
    acknowledged = set()
    for who, count in enumerate([1, 4, 9]):
        with teacher(home, who, 10**6) as process:
            acknowledged |= {int(process.stdout.readline()) for _ in range(count)}
            process.kill()
            acknowledged |= set(map(int, process.stdout.read().split()))
        assert acknowledged <= {s.id for s in SampleStore(home).samples()}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a file size limit")
@pytest.mark.parametrize("room", [5_000, 60_000])
def test_a_full_disk_is_reported_and_loses_nothing(home, room):
    out, error = teacher(home, 0, 10**6, file_limit=room).communicate()
    assert error.startswith("Could not save to")
    store = SampleStore(home)
    assert [s.id for s in store.samples()] == list(map(int, out.split()))
    assert store.add(BAR, 1).label == 1


def flip_a_bit_of_ink(data):
    at = 2 * 4096 - 10  # rows fill the table's page from its end
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"x",
        lambda data: b"not a database at all" * 300,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + bytes(len(data) - 4096),
        flip_a_bit_of_ink,
    ],
)
def test_a_damaged_store_is_left_alone(store, home, damage):
    store.path.write_bytes(damage(store.path.read_bytes()))
    before = files(home)
    with pytest.raises(StoreError, match="damaged"):
        SampleStore(home)
    assert files(home) == before


def test_a_newer_store_is_left_alone_even_when_open(store, home):
    run_sql(store.path, "PRAGMA user_version = 3")
    before = files(home)
    for action in (lambda: SampleStore(home), lambda: store.add(BAR, 3)):
        with pytest.raises(StoreError, match="newer"):
            action()
    assert files(home) == before


def test_a_version_1_store_still_opens(home):
    home.mkdir()
    shutil.copy(FIXTURE, home / "samples.sqlite")
    store = SampleStore(home)
    assert [(s.label, pack_ink(s.ink)) for s in store.samples()] == [
        (7, pack_ink(SEVEN)),
        (1, pack_ink(BAR)),
    ]
    assert store.add(SEVEN, 1).id == 1


def test_export_then_import_adds_only_what_is_new(store, tmp_path):
    exported = tmp_path / "мой почерк #1 100%.digitree"
    exported.write_text("an older export")
    store.export(exported)
    other = SampleStore(tmp_path / "other")
    other.add(BAR, 4)
    assert (other.import_from(exported), other.import_from(exported)) == (1, 0)
    assert [s.label for s in other.samples()] == [4, 7]
    assert other.find(SEVEN).created == store.find(SEVEN).created


def test_bad_exports_and_imports_change_nothing(store, tmp_path):
    before = contents(store)
    (tmp_path / "empty").touch()
    (tmp_path / "text").write_text("hello")
    run_sql(tmp_path / "foreign", "CREATE TABLE samples (x)")
    store.export(tmp_path / "bad label")
    run_sql(tmp_path / "bad label", "UPDATE samples SET label = 12")
    for name in ("missing", "empty", "text", "foreign", "bad label"):
        with pytest.raises(StoreError, match=name):
            store.import_from(tmp_path / name)
    for target in (store.path, tmp_path / "no folder" / "x", tmp_path):
        with pytest.raises(StoreError):
            store.export(target)
    assert contents(store) == before


def sizes(asked):
    def compute(inks):
        asked.append(len(inks))
        return np.array([[len(pack_ink(ink)), 9] for ink in inks], np.uint8)

    return compute


def test_only_missing_rows_are_computed(store, home):
    asked = []
    store.derived("size", sizes(asked))
    store.add(BAR.T, 3)
    ids, labels, rows = SampleStore(home).derived("size", sizes(asked))
    assert (ids.tolist(), labels.tolist()) == ([1, 2, 3], [7, 1, 3])
    assert rows.tolist() == [[93, 9], [15, 9], [15, 9]]
    store.derived("other", sizes(asked))
    assert asked == [2, 1, 3]


@pytest.mark.parametrize(("spoil", "expected"), [("garbage", [2]), ("folder", [2, 2])])
def test_a_broken_cache_is_harmless(store, home, spoil, expected):
    cache = home / "samples-cache.sqlite"
    cache.mkdir() if spoil == "folder" else cache.write_text("garbage" * 999)
    asked = []
    for _ in range(2):
        assert SampleStore(home).derived("size", sizes(asked))[2].tolist() == [[93, 9], [15, 9]]
    assert asked == expected


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("7", 7),
        (" 七 ", "七"),
        ("007", "007"),
        ("1e3", "1e3"),
        ("e\u0301", "é"),
        ("'); --", "'); --"),
    ],
)
def test_a_label_is_a_digit_or_the_text_as_given(store, home, given, kept):
    store.add(BAR, given)
    assert SampleStore(home).find(BAR).label == kept


def test_version_1_is_migrated_by_the_first_write_and_no_sooner(home, tmp_path):
    home.mkdir()
    shutil.copyfile(FIXTURE, path := home / "samples.sqlite")
    run_sql(path, "UPDATE sqlite_sequence SET seq = 9")  # as if later samples had been deleted
    original, store, other = path.read_bytes(), SampleStore(home), SampleStore(home)
    before = contents(store)
    assert SampleStore(tmp_path / "other").import_from(path) == 2
    assert path.read_bytes() == original
    assert store.add(BAR.T, "π", "Ada").id == 10
    for reader in (other, SampleStore(home)):
        assert contents(reader)[:2] == before
        assert [sample.writer for sample in reader.samples()] == ["", "", "Ada"]


def test_a_version_2_store_still_opens(home):
    store = SampleStore(home)
    assert store.import_from(FIXTURE.with_name("store-v2.sqlite")) == 2
    assert [(s.label, s.writer, pack_ink(s.ink)) for s in store.samples()] == [
        ("七", "Ada", pack_ink(SEVEN)),
        (1, "", pack_ink(BAR)),
    ]


def test_deleted_ink_is_overwritten_in_both_files(store, home):
    secret = np.random.default_rng(0).integers(256, size=(20, 20), dtype=np.uint8)
    sample = store.add(secret, 3)
    store.derived("copy", lambda inks: np.array([np.resize(ink[0], 20) for ink in inks], np.uint8))
    assert all(secret[0].tobytes() in content for content in files(home).values())
    store.delete([sample.id])
    assert not any(secret[0].tobytes() in content for content in files(home).values())
