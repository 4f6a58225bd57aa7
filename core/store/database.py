"""The SQLite file of taught samples: its schemas, its checks, and its errors in plain words."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from digitree.core.errors import InputError, StoreError
from digitree.core.labels import as_label, short_text

SCHEMA_VERSION = 2
SQLITE_HEADER = b"SQLite format 3\0"

_APPLICATION_ID = int.from_bytes(b"DgTr")
_SECONDS_TO_WAIT_FOR_A_LOCK = 30
_SCHEMAS = {
    1: """CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label INTEGER NOT NULL,
    created REAL NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    checksum INTEGER NOT NULL,
    ink BLOB NOT NULL
)""",
    # `label` has no type, or SQLite would store the text "007" as 7.
    2: """CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label NOT NULL,
    writer TEXT NOT NULL,
    created REAL NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    checksum INTEGER NOT NULL,
    ink BLOB NOT NULL
)""",
}
# What to select from, to see a file of each version as one of the latest.
_AS_LATEST = {1: "(SELECT *, '' AS writer FROM samples)", 2: "samples"}
_FROM_VERSION_1 = (
    "ALTER TABLE samples RENAME TO old",
    _SCHEMAS[2],
    "UPDATE sqlite_sequence SET name = 'samples'",  # ids of deleted samples stay used
    "INSERT INTO samples SELECT id, label, '', created, digest, checksum, ink FROM old",
    "DROP TABLE old",
)
_ANY_BAD_ROW = """SELECT 1 FROM samples
    WHERE typeof(ink) != 'blob' OR checksum != crc32(ink) OR typeof(created) != 'real'"""


def damaged(path: Path) -> StoreError:
    return StoreError(f"{path} is damaged or is no file of taught samples; it was left untouched.")


@contextmanager
def plain_errors(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreError(f"Could not {action} {path}: {error.strerror or error}.") from error
    except sqlite3.OperationalError as error:
        raise StoreError(f"Could not {action} {path}: {error}.") from error
    except (sqlite3.DatabaseError, zlib.error, UnicodeDecodeError) as error:
        raise damaged(path) from error


def open_sqlite(path: Path, mode: str, timeout: float) -> sqlite3.Connection:
    """Every connection to a file starts here. `mode` is ro, rw or rwc."""
    # With its slashes escaped too, a network share's server is not taken for the URI's host.
    uri = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"
    db = sqlite3.connect(
        uri, timeout=timeout, uri=True, isolation_level=None, check_same_thread=False
    )
    db.execute("PRAGMA secure_delete = ON")  # only some builds of SQLite have it on
    return db


def connect(path: Path, mode: str, content: bytes | None = None) -> sqlite3.Connection:
    """Open a file of samples, after checking all that it holds. `content` stands in for it."""
    if content is None:
        db = open_sqlite(path, mode, _SECONDS_TO_WAIT_FOR_A_LOCK)
    else:
        db = sqlite3.connect(":memory:", isolation_level=None)
    try:
        if content is not None:
            db.deserialize(content)
        db.create_function("crc32", 1, zlib.crc32, deterministic=True)
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA fullfsync = ON")
        with transaction(db, path) as table:
            if table:
                _check_contents(db, path, table)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection, path: Path, write: bool = False) -> Iterator[str | None]:
    """All or nothing. Yields what to select samples from, or None if nothing was ever written.

    Only a write brings an older file up to the latest version.
    """
    with db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        # Checked each time, because a newer copy of the app may upgrade the file under us.
        version = _version(db, path)
        if write and version < SCHEMA_VERSION:
            for statement in _FROM_VERSION_1 if version else [_SCHEMAS[SCHEMA_VERSION]]:
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {(version := SCHEMA_VERSION)}")
        yield _AS_LATEST.get(version)


def _version(db: sqlite3.Connection, path: Path) -> int:
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if application == _APPLICATION_ID and version in _SCHEMAS:
        return int(version)
    if application == _APPLICATION_ID and version > SCHEMA_VERSION:
        raise StoreError(f"{path} comes from a newer Digitree; it was left untouched.")
    # An empty file is what a kill during the first write leaves.
    if application == 0 and path.is_file() and path.stat().st_size == 0:
        return 0
    raise damaged(path)


def _check_contents(db: sqlite3.Connection, path: Path, table: str) -> None:
    # With exactly our table, an imported file has no view or trigger that could run.
    schema = db.execute(
        "SELECT sql FROM sqlite_master WHERE type != 'index' AND name NOT GLOB 'sqlite_*'"
    )
    if (
        schema.fetchall() != [(_SCHEMAS[_version(db, path)],)]
        or db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]
        or db.execute(_ANY_BAD_ROW).fetchall()
        or not all(map(_is_named_well, db.execute(f"SELECT DISTINCT label, writer FROM {table}")))
    ):
        raise damaged(path)


def _is_named_well(names: tuple[object, object]) -> bool:
    try:
        return names == (as_label(names[0]), short_text(str(names[1]), "a name"))
    except InputError:
        return False
