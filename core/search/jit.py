"""How search code is compiled.

Each kernel has one signature, whatever the data's dtype, so a full cache means that nothing is
ever compiled again.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar, cast

import numba
import numpy as np

from digitree.core.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

types: Any = numba.types
widened: Any = np.int64  # so that a helper is not compiled again for int32 or for a constant
unsigned: Any = np.uint64  # as an index, it spares the test for counting from the end
# `_nrt` turns reference counting off. Compiled code never allocates, and counting every view of an
# array makes a search of digits eight times as slow.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_configuring = RLock()


def inlined(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    with _configured(None):
        return cast(
            Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
        )


def spliced(function: Function) -> Function:
    """Like `inlined`, for a large function with one caller. It is not first compiled by itself."""
    with _configured(None):
        return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile, on first use, a function that Python calls. It releases the GIL.

    Later calls skip Numba's type dispatch, which takes longer than a small search. So every call
    must pass the same types, and arrays must be C-contiguous.
    """
    entry: Callable[..., Any] | None = None

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = _compile(function, tuple(_plain(numba.typeof(value)) for value in arguments))
        return entry(*arguments)

    return cast(Function, call)


def _compile(function: Callable[..., Any], signature: tuple[Any, ...]) -> Any:
    """A cache that is damaged or on a full disk only costs a compilation."""
    folder = cache_folder()
    with _configured(folder):
        for _ in range(2 if folder else 0):
            with suppress(Exception):
                dispatcher = numba.njit(nogil=True, cache=True, **_OPTIONS)(function)
                _load_lightly(dispatcher)
                return dispatcher.compile(signature)
            module = function.__module__.rpartition(".")[2]
            for path in cast(Path, folder).rglob(f"{module}.{function.__name__}-*"):
                with suppress(OSError):
                    path.unlink()
        return numba.njit(nogil=True, **_OPTIONS)(function).compile(signature)


def _load_lightly(dispatcher: Any) -> None:
    """Before it reads its cache, Numba sets up its whole compiler, and SciPy's linear algebra.

    That would add a quarter to the time that reading a picture takes from launch, so it is skipped
    wherever these private names exist.
    """
    with suppress(AttributeError):
        dispatcher._cache.load_overload = dispatcher._cache._load_overload


@contextmanager
def _configured(folder: Path | None) -> Iterator[None]:
    """Vector instructions have no plain Python form, so NUMBA_DISABLE_JIT cannot apply."""
    config: Any = numba.config
    with _configuring:
        before = config.CACHE_DIR, config.DISABLE_JIT
        config.CACHE_DIR, config.DISABLE_JIT = str(folder or ""), False
        try:
            yield
        finally:
            config.CACHE_DIR, config.DISABLE_JIT = before


def _plain(kind: Any) -> Any:
    """The same type without read-only flags, which would each make a new signature."""
    if isinstance(kind, types.Array):
        return types.Array(kind.dtype, kind.ndim, "C")
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_plain(field) for field in kind], kind.instance_class)
    return kind
