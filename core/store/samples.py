"""The samples that the user taught, kept as their original ink."""

import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.errors import StoreError
from digitree.core.features.ink import Ink
from digitree.core.labels import Label, Labels, as_label, label_array, short_text
from digitree.core.saving import replacing
from digitree.core.store.database import connect, damaged, plain_errors, transaction
from digitree.core.store.packing import (
    MAX_INK_BYTES,
    ink_digest,
    pack_ink,
    packed_digest,
    unpack_ink,
)
from digitree.core.store.row_cache import RowCache

FILE_NAME, EXPORT_SUFFIX = "samples.sqlite", ".digitree"

_FIELDS, _COLUMNS = (
    "id, label, writer, created, ink",
    "id, label, writer, created, digest, checksum, ink",
)
_SELECT = f"SELECT {_FIELDS} FROM samples"
_INSERT = f"INSERT INTO samples ({_COLUMNS}) VALUES (?,?,?,?,?,?,?)"
_OR_RELABEL = " ON CONFLICT (digest) DO UPDATE SET label = excluded.label"
_OR_RESTORE = _OR_RELABEL + ", writer = excluded.writer"
_OR_KEEP = " ON CONFLICT (digest) DO NOTHING"


@dataclass(frozen=True, eq=False)
class TaughtSample:
    id: int
    label: Label
    ink: Ink = field(repr=False)
    created: float  # seconds since 1970, UTC
    writer: str = ""


class SampleStore:
    """Taught samples in `folder`, shared safely between threads and processes.

    A write is on disk when it returns, and nothing is created before the first one. Any method
    raises StoreError when the file is damaged, newer than this version, or cannot be written.
    """

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.path = Path(folder).absolute() / FILE_NAME
        self._cache = RowCache(self.path.with_name("samples-cache.sqlite"))
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._writes = 0
        self._select("1", "LIMIT 0")

    def __len__(self) -> int:
        return sum(count for (count,) in self._select("count(*)"))

    @property
    def revision(self) -> tuple[int, int]:
        """A value that differs after any write, by this process or another."""
        with self._lock, plain_errors(self.path, "read"):
            db = self._connection()
            return self._writes, db.execute("PRAGMA data_version").fetchone()[0] if db else 0

    def samples(self) -> list[TaughtSample]:
        """Every sample, oldest first."""
        return [_sample(row, self.path) for row in self._select(_FIELDS, "ORDER BY id")]

    def find(self, ink: Ink) -> TaughtSample | None:
        rows = self._select(_FIELDS, "WHERE digest = ?", [ink_digest(ink)])
        return _sample(rows[0], self.path) if rows else None

    def add(self, ink: Ink, label: Label, writer: str = "") -> TaughtSample:
        """Teach `ink`. Teaching the same ink again only replaces its label."""
        digest, checksum, blob = _ink_columns(ink)
        values = (None, *_names(label, writer), time.time(), digest, checksum, blob)
        with self._writing() as db:
            db.execute(_INSERT + _OR_RELABEL, values)
            return _sample(
                db.execute(f"{_SELECT} WHERE digest = ?", [digest]).fetchone(), self.path
            )

    def relabel(self, id: int, label: Label) -> None:
        values = (as_label(label), int(id))
        with self._writing() as db:
            if not db.execute("UPDATE samples SET label = ? WHERE id = ?", values).rowcount:
                raise StoreError("That sample has been deleted.")

    def delete(self, ids: Iterable[int]) -> None:
        keys = [(int(id),) for id in ids]
        with self._lock:
            with self._writing() as db:
                digests = [
                    digest
                    for key in keys
                    for (digest,) in db.execute("SELECT digest FROM samples WHERE id = ?", key)
                ]
                db.executemany("DELETE FROM samples WHERE id = ?", keys)
            self._cache.forget(digests)

    def restore(self, samples: Iterable[TaughtSample]) -> None:
        """Put this store's deleted or relabelled samples back as they were."""
        rows = [(sample.id, *_columns(sample)) for sample in samples]
        with self._writing() as db:
            for id, *rest in rows:
                taken = db.execute("SELECT 1 FROM samples WHERE id = ?", [id]).fetchall()
                db.execute(_INSERT + _OR_RESTORE, (None if taken else id, *rest))

    def export(self, path: str | PathLike[str]) -> None:
        """Save every sample in one file, which is itself a store."""
        path = Path(path)
        rows = self._select(_COLUMNS)
        with plain_errors(path, "write"):
            if path.resolve() == self.path.resolve():
                raise StoreError(f"{path} is the store itself; export to another file.")
            with (
                replacing(path) as scratch,
                closing(connect(scratch, "rwc")) as db,
                transaction(db, scratch, write=True),
            ):
                db.executemany(_INSERT, rows)

    def import_from(self, path: str | PathLike[str]) -> int:
        """How many samples `import_samples` added."""
        return len(self.import_samples(path))

    def import_samples(self, *paths: str | PathLike[str]) -> list[TaughtSample]:
        """Add the samples of exported files, all or none, and return those that were new.

        Ink that is here already keeps its label.
        """
        rows = [(None, *_columns(sample)) for path in paths for sample in read_export(Path(path))]
        with self._writing() as db:
            count = db.executemany(_INSERT + _OR_KEEP, rows).rowcount
            added = db.execute(f"{_SELECT} ORDER BY id DESC LIMIT ?", [count]).fetchall()
        return [_sample(row, self.path) for row in reversed(added)]

    def derived(
        self, name: str, compute: Callable[[list[Ink]], NDArray[np.uint8]]
    ) -> tuple[NDArray[np.int64], Labels, NDArray[np.uint8]]:
        """Ids, labels and a row of `compute`'s bytes for every sample, oldest first.

        Rows are cached under `name`, which must change whenever `compute` does.
        """
        with self._reading() as select:
            if not (index := select("id, label, digest", "ORDER BY id", ())):
                return np.empty(0, np.int64), label_array(()), np.empty((0, 0), np.uint8)
            known = self._cache.rows(name)
            missing = {
                digest: select(_FIELDS, "WHERE id = ?", [id])[0]
                for id, _, digest in index
                if digest not in known
            }
        if missing:
            computed = compute([_sample(row, self.path).ink for row in missing.values()])
            with self._lock:
                self._cache.add(name, dict(zip(missing, map(bytes, computed), strict=True)))
        ids, labels, digests = zip(*index, strict=True)
        rows = np.frombuffer(bytearray().join([known[digest] for digest in digests]), np.uint8)
        return np.array(ids, np.int64), label_array(labels), rows.reshape(len(ids), -1)

    def _connection(self, create: bool = False) -> sqlite3.Connection | None:
        if self._db is None and (create or self.path.exists()):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._db = connect(self.path, "rwc")
            weakref.finalize(self, self._db.close)
        return self._db

    @contextmanager
    def _reading(self) -> Iterator[Callable[[str, str, Sequence[object]], list[Any]]]:
        """Yields a function like `_select`, whose calls all see the same samples."""
        with self._lock, plain_errors(self.path, "read"):
            db = self._connection()
            with transaction(db, self.path) if db else nullcontext() as table:
                yield (
                    lambda columns, rest, values: (
                        db.execute(f"SELECT {columns} FROM {table} {rest}", values).fetchall()
                        if db and table
                        else []
                    )
                )

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, plain_errors(self.path, "save to"):
            db = self._connection(create=True)
            assert db is not None
            with transaction(db, self.path, write=True):
                yield db
            self._writes += 1

    def _select(self, columns: str, rest: str = "", values: Sequence[object] = ()) -> list[Any]:
        with self._reading() as select:
            return select(columns, rest, values)


def read_export(path: Path, content: bytes | None = None) -> list[TaughtSample]:
    """The samples of a file of any version, oldest first. `content` stands in for the file."""
    with plain_errors(path, "read"):
        if content is None and not path.stat().st_size:
            raise StoreError(f"{path} is empty.")
        with closing(connect(path, "ro", content)) as db, transaction(db, path) as table:
            rows = db.execute(f"SELECT {_FIELDS} FROM {table} ORDER BY id").fetchall()
    samples = [_sample(row, path) for row in rows]
    try:
        for sample in samples:
            pack_ink(sample.ink)  # refuses what is no ink
    except ValueError as error:
        raise damaged(path) from error
    return samples


def _names(label: Label, writer: str) -> tuple[Label, str]:
    return as_label(label), short_text(writer, "a writer’s name")


def _columns(sample: TaughtSample) -> tuple[object, ...]:
    """All but the id."""
    return *_names(sample.label, sample.writer), sample.created, *_ink_columns(sample.ink)


def _ink_columns(ink: Ink) -> tuple[bytes, int, bytes]:
    packed = pack_ink(ink)
    blob = zlib.compress(packed, 1)
    return packed_digest(packed), zlib.crc32(blob), blob


def _sample(row: tuple[int, Label, str, float, bytes], path: Path) -> TaughtSample:
    id, label, writer, created, blob = row
    try:
        ink = unpack_ink(zlib.decompressobj().decompress(blob, MAX_INK_BYTES))
    except (ValueError, zlib.error) as error:
        raise damaged(path) from error
    return TaughtSample(id, label, ink, created, writer)
