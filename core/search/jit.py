"""How search code is compiled.

Compiled code never allocates, so it runs without Numba's reference counting. Each kernel has one
signature, whatever the data's dtype, so a full cache means that nothing is ever compiled again.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, registry

from digitree.core.kernel_cache import cache_folder, source_stamp

Function = TypeVar("Function", bound=Callable[..., Any])

types: Any = numba.types
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    options = {"nopython": True, "forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, _Helper(function, targetoptions=options))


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
            dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
            if cache_folder() is not None:
                dispatcher._cache = _Cache(function)
            entry = dispatcher.compile(tuple(_plain(numba.typeof(value)) for value in arguments))
        return entry(*arguments)

    return cast(Function, call)


def _plain(kind: Any) -> Any:
    """The same type without read-only flags, which would each make a new signature."""
    if isinstance(kind, types.Array):
        return types.Array(kind.dtype, kind.ndim, "C")
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([_plain(field) for field in kind], kind.instance_class)
    return kind


class _Helper(registry.CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile a copy for each constant that a caller passes.
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return source_stamp()


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that is damaged or on a full disk only costs a compilation."""

    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first loads its whole compiler, and SciPy's linear algebra with it.
        try:
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
