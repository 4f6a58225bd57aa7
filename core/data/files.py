"""The files of a folder or a zip, in one order on every system and within the size limits."""

import gzip
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path
from stat import S_ISREG
from typing import IO, NamedTuple

from digitree.core.errors import DataError, system_reason

MAX_BYTES = 1_000_000_000
MAX_FILES = 1_000_000
MAX_LINES = 10_000_000

_TOO_LARGE = f"more than the limit of {MAX_BYTES / 1e9:g} GB"
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "icon\r"}
_BEST_DEFLATE_RATIO = 1032
# Some Windows tools part folders with it. In Shift-JIS and Big5 it can be half of a character.
_BACKSLASH, _LEGACY_BACKSLASH = re.compile(r"\\"), re.compile(r"(?<![^\0-\x7f])\\")


@dataclass(frozen=True)
class File:
    name: str  # in full, for messages
    parts: tuple[str, ...]  # its path inside the folder or zip
    open: Callable[[], tuple[IO[bytes], int]] = field(repr=False)  # gives a stream and its size

    def read(self) -> bytes:
        """The content, unpacked if it is gzipped."""
        with named_errors(self.name):
            stream, size = self.open()
            with stream:
                content = stream.read(size + 1)  # a zip's member may unpack to more than it says
            return _gunzip(content, self.name) if content.startswith(b"\x1f\x8b") else content

    def __reduce__(self) -> tuple[object, ...]:
        """An open zip cannot be sent to another process, so a file travels with its content."""
        return File, (self.name, self.parts, partial(_open_in_memory, self.read()))


class Listing(NamedTuple):
    files: list[File]
    folders: set[tuple[str, ...]]  # the empty ones too


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Turn what the system and the unpacking libraries raise into a DataError."""
    try:
        yield
    except DataError:
        raise
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        if isinstance(error, OSError) and error.strerror:
            raise DataError(f"{error.filename or name}: {system_reason(error)}") from error
        raise DataError(f"{name}: is damaged or cut off ({error})") from error


def check_line_count(name: str, content: bytes) -> None:
    if len(content) > MAX_LINES and max(map(content.count, b"\r\n")) > MAX_LINES:
        raise DataError(f"{name}: holds more than the limit of {MAX_LINES:,} lines")


def disk_file(path: str, parts: tuple[str, ...] = ()) -> File:
    return File(path, parts or (Path(path).name,), partial(_open_on_disk, path))


def list_folder(root: Path) -> Listing:
    files, folders = [], set()
    waiting: list[tuple[str, tuple[str, ...], tuple[str, ...]]] = [(str(root), (), ())]
    with named_errors(str(root)):
        while waiting:
            folder, parts, ancestors = waiting.pop()
            if (real := os.path.realpath(folder)) in ancestors:
                continue  # a link back to a folder that holds it
            folders.add(parts)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if _is_system_file(entry.name):
                        continue
                    if entry.is_dir():
                        waiting.append((entry.path, (*parts, entry.name), (*ancestors, real)))
                    else:
                        files.append(disk_file(entry.path, (*parts, entry.name)))
            _check_count(str(root), len(files))
    return Listing(sorted(files, key=_order), folders)


def list_zip(name: str, content: bytes) -> Listing:
    """The members of a zip, which are unpacked in memory when they are read."""
    _check_count(name, content.count(b"PK\1\2"))  # far quicker than parsing the directory
    with named_errors(name):
        archive = zipfile.ZipFile(BytesIO(content))
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_BYTES:
        raise DataError(f"{name}: unpacks to {_TOO_LARGE}")
    files, folders = [], set()
    for member in members:
        is_utf8 = member.flag_bits & 0x800
        path = (_BACKSLASH if is_utf8 else _LEGACY_BACKSLASH).sub("/", member.orig_filename)
        parts = tuple(part for part in path.split("/") if part not in ("", ".", ".."))
        folders.add(parts if path.endswith("/") else parts[:-1])
        if path.endswith("/") or not parts or any(map(_is_system_file, parts)):
            continue
        if member.flag_bits & 1:
            raise DataError(f"{name}: needs a password; unpack it and give the folder")
        # zipfile cannot stop the other methods at the size that the member declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DataError(f"{name}: uses an unusual compression; unpack it and give the folder")
        files.append(File(f"{name}/{path}", parts, partial(_open_member, archive, member)))
    return Listing(sorted(files, key=_order), folders)


def _open_on_disk(path: str) -> tuple[IO[bytes], int]:
    status = os.stat(path)  # noqa: PTH116 (pathlib would double the cost of a small file)
    if status.st_size > MAX_BYTES:
        raise DataError(f"{path}: takes {_TOO_LARGE}")
    if not S_ISREG(status.st_mode):
        raise DataError(f"{path}: is no ordinary file")
    return open(path, "rb"), status.st_size  # noqa: PTH123


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> tuple[IO[bytes], int]:
    return archive.open(member), member.file_size


def _open_in_memory(content: bytes) -> tuple[IO[bytes], int]:
    return BytesIO(content), len(content)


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
