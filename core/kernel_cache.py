"""Where compiled search code is kept, and how to tell that it is current. Imports no Numba."""

import hashlib
import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from digitree.core.home import home_folder
from digitree.core.saving import new_file

_SOURCES = Path(__file__).with_name("search")


@cache
def cache_folder() -> Path | None:
    """The first candidate that can be written. With none, every process compiles for itself."""
    for folder in _candidates():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            new_file(folder).unlink()
        except OSError:
            continue
        return folder
    return None


@cache
def source_stamp() -> str:
    """Changes with Python, Numba and any search module: kernels inline code from each other."""
    digest = hashlib.sha256(f"{sys.version} {os.environ.get('NUMBA_BOUNDSCHECK')}".encode())
    if (numba := find_spec("numba")) and numba.origin:
        digest.update(Path(numba.origin).with_name("_version.py").read_bytes())
    for source in sorted(_SOURCES.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _candidates() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "digitree"
    yield _SOURCES / "__pycache__"
    if not os.environ.get("DIGITREE_HOME"):
        yield user_cache_path("digitree", appauthor=False)
    yield home_folder() / "cache"
