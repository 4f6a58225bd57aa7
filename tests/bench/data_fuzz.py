"""Feeds damaged files to each reader: python tests/bench/data_fuzz.py [SECONDS_EACH] [READER...]

A reader may only succeed or refuse with its own error, without a warning, within 2 s of processor
time and 2 GB. Failing inputs are saved in a temporary folder. Needs Linux.
"""

import gzip
import io
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
from openpyxl import Workbook
from PIL import Image

from digitree.core.data.datasets import DataError, TrainAndTest, load_data
from digitree.core.data.labelled import shown_values
from digitree.core.errors import StoreError
from digitree.core.store.samples import SampleStore
from digitree.core.workspace.session import Session

IMAGES = np.random.default_rng(0).integers(0, 17, (4, 5, 5), np.uint8)
LABELS = np.arange(4, dtype=np.uint8)
FIXTURES = Path(__file__).parents[1] / "core/fixtures"
STORES = [path.read_bytes() for path in sorted(FIXTURES.glob("store-v*.sqlite"))]
SESSION = (FIXTURES / "session-v1.json").read_bytes()
TOKENS = [
    *b'\0 \xff \x7f\xff\xff\xff \xff\xff\xff\xff , ; | " "" - . e999 1e308 -1e308 nan inf'.split(),
    *b"label id 0 1 9 255 65536 99999999999999999999 ( ) ' <f2 <f16 |O <U9 [] () -1 True".split(),
    *(character.encode() for character in "\n\r\t \ufeff\u0663\u2028\x85\xa0\xb2\x0c"),
]


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at = rng.randrange(min(len(data), rng.choice([140, 10**9])) + 1)
        end, token = at + rng.choice([0, 1, 1, 4, 40]), rng.choice(TOKENS)
        match rng.randrange(12):
            case 0:
                del data[at:]
            case 1:
                data[at:at] = data[at:end] * rng.choice([1, 300])
            case 2:
                data = data.replace(data[at : at + 1] or b",", token)[:100_000]
            case 3 | 4 | 5:
                data[at:end] = token
            case 6 | 7:
                data[at : at + len(token)] = token
            case _:
                data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def saved(save):
    save(content := io.BytesIO())
    return content.getvalue()


def zipped(entries):
    def save(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in entries.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)

    return saved(save)


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


ROWS = np.column_stack([IMAGES.reshape(4, -1), LABELS])
TABLE = saved(lambda file: np.savetxt(file, ROWS, "%d", ","))
SHEET = b"Title;;\r\n" + b"p1;" * 25 + b"label\r\n" + TABLE.replace(b",", b",5;")
NAMED = "id,writer,cm,g,label\n1,Ada,7,150,apple\n2,Bo,2,9,李\n3,Bo,3,8,李\n".encode()
BITMAP = b"01100\n10010\n01100\n"
OPTDIGITS = b"Title\nntot = 2\n" + BITMAP + b" 0\n" + BITMAP + b" 7\n"
PNG = saved(lambda file: Image.fromarray(IMAGES[0] * 15).save(file, "PNG"))
FOLDERS = {"train/1_a.txt": BITMAP, "train/2/b.txt": BITMAP, "test/3/é.png": PNG}
ARRAYS = {
    "images.npy": saved(lambda file: np.save(file, IMAGES / 2)),
    "labels.npy": saved(lambda file: np.save(file, LABELS)),
}


def one_mutated(entries, rng):
    name = rng.choice(list(entries))
    return entries | {name: mutated(entries[name], rng)}


def archive(entries, rng):
    if rng.random() < 0.5:
        return {"a": mutated(zipped(entries), rng)}
    return {"a": zipped(one_mutated(entries, rng))}


def workbook_parts():
    book = Workbook()
    for row in NAMED.decode().splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row.split(",")])
    with zipfile.ZipFile(io.BytesIO(saved(book.save))) as parts:
        return {name: parts.read(name) for name in parts.namelist()}


def damaged_store(rng):
    store = rng.choice(STORES)
    page_end = 4096 * rng.randint(1, len(store) // 4096)
    at = rng.choice([page_end - 4096, page_end - 400])  # the middle of each page is empty
    damage = mutated(store[at : at + 400], rng)[:400].ljust(400, b"\0")
    return {"samples.sqlite": store[:at] + damage + store[at + 400 :]}


WORKBOOK = workbook_parts()
CASES = {
    "table": lambda rng: {"a": mutated(rng.choice([TABLE, SHEET, NAMED]), rng)},
    "utf16": lambda rng: {"a": mutated(NAMED.decode().replace(",", "\t").encode("utf-16"), rng)},
    "xlsx": lambda rng: archive(WORKBOOK, rng),
    "bitmaps": lambda rng: {"a": mutated(OPTDIGITS, rng)},
    "idx": lambda rng: one_mutated(
        {"a-images": idx(IMAGES), "a-labels": rng.choice([bytes, gzip.compress])(idx(LABELS))}, rng
    ),
    "npz": lambda rng: archive(ARRAYS, rng),
    "zip": lambda rng: archive(FOLDERS, rng),
    "store": damaged_store,
    "export": damaged_store,
    "session": lambda rng: {"session.json": mutated(SESSION, rng)},
}


def read_data(path):
    loaded = load_data(path)
    for side in loaded if isinstance(loaded, TrainAndTest) else [loaded]:
        shown_values(side.values())
        with suppress(DataError):  # the rows need not be pictures
            side.grids(8)


def read_store(path):
    SampleStore(path.parent).samples()
    with tempfile.TemporaryDirectory() as folder:
        SampleStore(folder).import_from(path)


def read_session(path):
    session = Session.load(path.parent)
    session.scene.check()
    session.save(path.parent)


def too_slow(*_):
    raise SystemError("took more than 2 s")


def fuzz(name, seconds, folder):
    read = {"store": read_store, "session": read_session}.get(name, read_data)
    rng, failures, runs, accepted = random.Random(name), set(), 0, 0
    end = time.process_time() + seconds
    while time.process_time() < end:
        runs += 1
        files = CASES[name](rng)
        for file, content in files.items():
            (folder / file).write_bytes(content)
        signal.setitimer(signal.ITIMER_PROF, 2)
        try:
            read(folder / next(iter(files)))
            accepted += 1
        except (DataError, StoreError):
            pass
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (kind := (type(error), place.filename, place.lineno)) not in failures:
                failures.add(kind)
                for file, content in files.items():
                    (folder / f"{name}{len(failures)}-{file}").write_bytes(content)
                print(f"  {name}{len(failures)}: {error!r:.150} at {place.filename}:{place.lineno}")
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {runs:,} inputs, {accepted:,} accepted, {len(failures)} failures", flush=True)
    return len(failures)


if __name__ == "__main__":
    warnings.simplefilter("error")
    signal.signal(signal.SIGPROF, too_slow)
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    seconds, folder = float(sys.argv[1]) if sys.argv[1:] else 120, Path(tempfile.mkdtemp())
    if sum(fuzz(name, seconds, folder) for name in sys.argv[2:] or CASES):
        sys.exit(f"The failing inputs are in {folder}")
