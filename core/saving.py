"""Saving a file so that a failure leaves the old one as it was."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex


def new_file(folder: Path, mode: int = 0o666) -> Path:
    """An empty file of a fresh name, with the access rights that the folder hands down.

    `tempfile` would make it the owner's alone, and on Windows never gives up on a locked folder.
    """
    path = folder / f".digitree-{token_hex(8)}"
    path.touch(mode, exist_ok=False)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path to write, which then takes the place of `path` in one step."""
    exists = path.exists()
    if exists and not path.is_file():
        raise OSError(errno.EINVAL, "It is no ordinary file", str(path))
    if exists and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, "It is read-only", str(path))
    path = path.resolve()
    scratch = new_file(path.parent, 0o600 if exists else 0o666)
    try:
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # a private file stays private, and a shared one shared
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
