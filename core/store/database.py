"""The SQLite file of taught samples: its schema, its checks, and its errors in plain words."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from digitree.core.errors import StoreError

SCHEMA_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"DgTr")
_SECONDS_TO_WAIT_FOR_A_LOCK = 30
_SCHEMA = """CREATE TABLE samples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label INTEGER NOT NULL,
    created REAL NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    checksum INTEGER NOT NULL,
    ink BLOB NOT NULL
)"""
_ANY_BAD_ROW = """SELECT 1 FROM samples WHERE typeof(ink) != 'blob' OR checksum != crc32(ink)
    OR label NOT IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9) OR typeof(created) != 'real'"""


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


def connect(path: Path, mode: str) -> sqlite3.Connection:
    """Open `path` with an SQLite URI mode (ro, rw or rwc), after checking all that it holds."""
    db = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}",
        uri=True,
        timeout=_SECONDS_TO_WAIT_FOR_A_LOCK,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        db.create_function("crc32", 1, zlib.crc32, deterministic=True)
        db.execute("PRAGMA synchronous = EXTRA")
        db.execute("PRAGMA fullfsync = ON")
        db.execute("PRAGMA secure_delete = ON")
        with transaction(db, path) as has_table:
            if has_table:
                _check_contents(db, path)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection, path: Path, write: bool = False) -> Iterator[bool]:
    """All or nothing. Yields whether the table exists, which it always does for a write."""
    with db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        # Checked each time, because a newer copy of the app may upgrade the file under us.
        has_table = _check_header(db, path)
        if write and not has_table:
            db.execute(_SCHEMA)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        yield has_table or write


def _check_header(db: sqlite3.Connection, path: Path) -> bool:
    (application,) = db.execute("PRAGMA application_id").fetchone()
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if application == _APPLICATION_ID and version == SCHEMA_VERSION:
        return True
    if application == _APPLICATION_ID and version > SCHEMA_VERSION:
        raise StoreError(f"{path} comes from a newer Digitree; it was left untouched.")
    # An empty file is what a kill during the first write leaves.
    if application == 0 and path.stat().st_size == 0:
        return False
    raise damaged(path)


def _check_contents(db: sqlite3.Connection, path: Path) -> None:
    # With exactly our table, an imported file has no view or trigger that could run.
    schema = db.execute(
        "SELECT sql FROM sqlite_master WHERE type != 'index' AND name NOT GLOB 'sqlite_*'"
    )
    if (
        schema.fetchall() != [(_SCHEMA,)]
        or db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]
        or db.execute(_ANY_BAD_ROW).fetchall()
    ):
        raise damaged(path)
