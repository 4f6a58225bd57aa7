"""Pages that are being checked, kept on disk. docs/storage.md describes the format."""

import json
import secrets
import shutil
import time
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from digitree.core.errors import StoreError
from digitree.core.features.ink import Box
from digitree.core.saving import replacing
from digitree.core.sheets.sheet import Entry, Sheet, State
from digitree.core.store.database import plain_errors

VERSION = 1

PageName = tuple[str, int]
"""A file, and a page of it from 0."""


class Contents(NamedTuple):
    sheets: dict[int, Sheet]
    waiting: list[PageName]  # those that had yet to be read
    problems: list[StoreError]


class SavedPages:
    """A folder with a file for each sheet, so that a correction rewrites only its own page."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def new(cls, home: Path) -> "SavedPages":
        name = time.strftime("%Y%m%d-%H%M%S-", time.gmtime()) + secrets.token_hex(3)
        return cls(home / "pages" / name)

    @classmethod
    def all(cls, home: Path) -> list["SavedPages"]:
        """Those that hold a sheet, the newest first."""
        folders = {file.parent for file in home.glob("pages/*/[0-9]*.json")}
        return [cls(folder) for folder in sorted(folders, reverse=True)]

    def write(self, sheets: Mapping[int, Sheet | None]) -> None:
        """None removes a sheet."""
        for key, sheet in sheets.items():
            self._write(f"{key}.json", _as_json(sheet) if sheet else None)

    def write_waiting(self, pages: Sequence[PageName]) -> None:
        self._write("waiting.json", {"pages": pages} if pages else None)

    def load(self) -> Contents:
        """A damaged sheet is reported and left as it is, and the others still open."""
        contents = Contents({}, [], [])
        for path in sorted(self.folder.glob("*.json")):
            try:
                saved = json.loads(path.read_bytes())
                if saved["version"] > VERSION:
                    raise StoreError(f"{path} comes from a newer Digitree; it was left untouched.")
                if path.stem == "waiting":
                    contents.waiting.extend((str(file), int(n)) for file, n in saved["pages"])
                else:
                    contents.sheets[int(path.stem)] = _from_json(saved)
            except StoreError as error:
                contents.problems.append(error)
            except (OSError, ValueError, TypeError, LookupError, RecursionError):
                contents.problems.append(StoreError(f"{path} is damaged; it was left untouched."))
        return contents

    def discard(self) -> None:
        with plain_errors(self.folder, "remove"):
            if self.folder.exists():
                shutil.rmtree(self.folder)

    def _write(self, name: str, content: dict[str, Any] | None) -> None:
        with plain_errors(self.folder, "keep your corrections in"):
            if content is None:
                (self.folder / name).unlink(missing_ok=True)
                return
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with replacing(self.folder / name) as scratch:
                scratch.write_text(json.dumps({"version": VERSION} | content), encoding="ascii")


def _as_json(sheet: Sheet) -> dict[str, Any]:
    rows = [[vars(e) | {"words": b64encode(e.words).decode()} for e in row] for row in sheet.rows]
    return vars(sheet) | {"rows": rows}


def _from_json(saved: dict[str, Any]) -> Sheet:
    rows = tuple(
        tuple(Entry(str(e["text"]), _box(e["box"]), e["state"], b64decode(e["words"])) for e in row)
        for row in saved["rows"]
    )
    (width,) = set(map(len, rows))
    if not width or not {entry.state for row in rows for entry in row} <= set(get_args(State)):
        raise ValueError
    page, size, turns = (int(saved[name]) for name in ("page", "file_size", "turns"))
    region, corrected = _box(saved["region"]), bool(saved["corrected"])
    return Sheet(str(saved["path"]), page, size, turns % 4, rows, region, corrected)


def _box(sides: Any) -> Box | None:
    return None if sides is None else Box(*map(float, sides))
