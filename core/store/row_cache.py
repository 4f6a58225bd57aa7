"""A disposable cache of what was computed from each taught sample. Its failures are harmless."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from zlib import crc32

from digitree.core.store.database import open_sqlite

_SCHEMA = """CREATE TABLE IF NOT EXISTS rows (
    name TEXT, digest BLOB, checksum INTEGER, row BLOB, PRIMARY KEY (digest, name)
)"""


class RowCache:
    """Rows of bytes, by the name of the computation and the digest of the ink."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._loaded: dict[str, dict[bytes, bytes]] = {}

    def rows(self, name: str) -> dict[bytes, bytes]:
        if name not in self._loaded:
            rows = {}
            with suppress(sqlite3.Error, OSError), self._open() as db:
                found = db.execute("SELECT digest, checksum, row FROM rows WHERE name = ?", [name])
                rows = {
                    digest: row
                    for digest, checksum, row in found
                    if isinstance(row, bytes) and crc32(row) == checksum
                }
            self._loaded[name] = rows
        return self._loaded[name]

    def add(self, name: str, rows: dict[bytes, bytes]) -> None:
        self.rows(name).update(rows)
        with suppress(sqlite3.Error, OSError), self._open() as db:
            db.executemany(
                "INSERT OR REPLACE INTO rows VALUES (?, ?, ?, ?)",
                ((name, digest, crc32(row), row) for digest, row in rows.items()),
            )

    def forget(self, digests: Iterable[bytes]) -> None:
        """Take deleted handwriting off the disk."""
        with suppress(sqlite3.Error, OSError), self._open() as db:
            db.executemany("DELETE FROM rows WHERE digest = ?", zip(digests))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(open_sqlite(self._path, "rwc", timeout=0.2)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(_SCHEMA)
                db.execute("BEGIN")
                yield db
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if not isinstance(error, sqlite3.OperationalError):  # damaged, not busy or full
                self._path.unlink()
            raise sqlite3.DatabaseError from error
