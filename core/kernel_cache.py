"""Where compiled search code is kept. Imports no Numba."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from digitree.core.home import home_folder
from digitree.core.saving import new_file

_SOURCES = Path(__file__).with_name("search")
_KEPT = 4  # folders, for other Pythons and for computers that share a home


@cache
def cache_folder() -> Path | None:
    """In the first candidate that can be written. With none, every process compiles for itself."""
    for parent in _candidates():
        folder = parent / f"jit-{_stamp()}"
        with suppress(OSError):
            if not folder.is_dir():
                folder.mkdir(parents=True, exist_ok=True)
                for old in sorted(parent.glob("jit-*"), key=os.path.getmtime)[:-_KEPT]:
                    shutil.rmtree(old, ignore_errors=True)
            new_file(folder).unlink()
            return folder
    return None


@cache
def _stamp() -> str:
    """Of all that compiled code depends on. Numba would miss that kernels inline other files."""
    from llvmlite import binding

    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    options = [os.environ.get(f"NUMBA_{n}") for n in ("BOUNDSCHECK", "CPU_NAME", "CPU_FEATURES")]
    digest = hashlib.sha256(
        f"{sys.version} {_SOURCES} {processor} {options}".encode(errors="replace")
    )
    if (numba := find_spec("numba")) and numba.origin:
        digest.update(Path(numba.origin).with_name("_version.py").read_bytes())
    for source in sorted(_SOURCES.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:10]


def _candidates() -> Iterator[Path]:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen) / "digitree"
    yield _SOURCES / "__pycache__"
    if not os.environ.get("DIGITREE_HOME"):
        yield user_cache_path("digitree", appauthor=False)
    yield home_folder() / "cache"
