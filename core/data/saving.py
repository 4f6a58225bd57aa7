"""Saving a file so that a failure leaves the old one as it was."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path to write, which then takes the place of `path` in one step."""
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "It is no ordinary file", str(path))
    path = path.resolve()
    with TemporaryDirectory(dir=path.parent, prefix=".digitree-") as folder:
        scratch = Path(folder, "new")
        yield scratch
        with scratch.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(OSError):  # a private file stays private
            shutil.copymode(path, scratch)
        scratch.replace(path)
