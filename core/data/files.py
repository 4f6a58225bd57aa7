"""The files of a folder or a zip, in one order on every system and within the size limits."""

import gzip
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path

MAX_BYTES = 1_000_000_000
MAX_FILES = 1_000_000
MAX_LINES = 10_000_000

_TOO_LARGE = f"more than the limit of {MAX_BYTES / 1e9:g} GB"
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}
_BEST_DEFLATE_RATIO = 1032


class DataError(ValueError):
    """A data set is broken or ambiguous. The message names the file and the cause."""


@dataclass(frozen=True)
class File:
    name: str  # in full, for messages
    parts: tuple[str, ...]  # its path inside the folder or zip
    fetch: Callable[[], bytes] = field(repr=False)

    def read(self) -> bytes:
        """The content, unpacked if it is gzipped."""
        with named_errors(self.name):
            content = self.fetch()
            return _gunzip(content, self.name) if content.startswith(b"\x1f\x8b") else content


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Turn what the system and the unpacking libraries raise into a DataError."""
    try:
        yield
    except DataError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise DataError(f"{error.filename or name}: {error.strerror.lower()}") from error
        raise DataError(f"{name}: is damaged or cut off ({error})") from error


def check_line_count(name: str, content: bytes) -> None:
    if len(content) > MAX_LINES and max(map(content.count, b"\r\n")) > MAX_LINES:
        raise DataError(f"{name}: holds more than the limit of {MAX_LINES:,} lines")


def disk_file(path: str, parts: tuple[str, ...] = ()) -> File:
    return File(path, parts or (Path(path).name,), partial(_read_from_disk, path))


def folder_files(root: Path) -> list[File]:
    files = []
    waiting: list[tuple[str, tuple[str, ...], tuple[str, ...]]] = [(str(root), (), ())]
    with named_errors(str(root)):
        while waiting:
            folder, parts, ancestors = waiting.pop()
            if (real := os.path.realpath(folder)) in ancestors:
                continue  # a link back to a folder that holds it
            with os.scandir(folder) as entries:
                for entry in entries:
                    if _is_system_file(entry.name):
                        continue
                    if entry.is_dir():
                        waiting.append((entry.path, (*parts, entry.name), (*ancestors, real)))
                    else:
                        files.append(disk_file(entry.path, (*parts, entry.name)))
            _check_count(str(root), len(files))
    return sorted(files, key=_order)


def zip_files(name: str, content: bytes) -> list[File]:
    """The members of a zip, which are unpacked in memory when they are read."""
    with named_errors(name):
        archive = zipfile.ZipFile(BytesIO(content))
    members = archive.infolist()
    _check_count(name, len(members))
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise DataError(f"{name}: unpacks to {_TOO_LARGE}")
    files = []
    for member in members:
        path = member.filename.replace("\\", "/")
        parts = tuple(part for part in path.split("/") if part not in ("", ".", ".."))
        if path.endswith("/") or not parts or any(map(_is_system_file, parts)):
            continue
        if member.flag_bits & 1:
            raise DataError(f"{name}: needs a password; unpack it and give the folder")
        # zipfile cannot stop the other methods at the size that the member declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DataError(f"{name}: uses an unusual compression; unpack it and give the folder")
        files.append(File(f"{name}/{path}", parts, partial(_read_member, archive, member)))
    return sorted(files, key=_order)


def _read_from_disk(name: str) -> bytes:
    path = Path(name)
    if path.stat().st_size > MAX_BYTES:
        raise DataError(f"{name}: takes {_TOO_LARGE}")
    if not path.is_file():
        raise DataError(f"{name}: is no ordinary file")
    return path.read_bytes()


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _gunzip(packed: bytes, name: str) -> bytes:
    # The last four bytes declare the size, unless the file is cut off.
    if MAX_BYTES < int.from_bytes(packed[-4:], "little") <= _BEST_DEFLATE_RATIO * len(packed):
        raise DataError(f"{name}: is cut off, or unpacks to {_TOO_LARGE}")
    content = BytesIO()
    with gzip.open(BytesIO(packed)) as file:
        while block := file.read(1 << 20):
            if content.tell() + content.write(block) > MAX_BYTES:
                raise DataError(f"{name}: unpacks to {_TOO_LARGE}")
    return content.getvalue()


def _is_system_file(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _check_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise DataError(f"{name}: holds more than the limit of {MAX_FILES:,} files")


def _order(file: File) -> str:
    # macOS stores accents apart from their letters.
    return unicodedata.normalize("NFC", "\0".join(file.parts))
