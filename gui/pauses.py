"""Interpreter settings that the window's smoothness depends on."""

import gc
import sys
from functools import cache


@cache
def shorten_pauses() -> None:
    """Keep the interpreter from holding up the GUI thread."""
    # A repaint calls into Python dozens of times, each a wait this long if a worker is busy.
    sys.setswitchinterval(0.0005)
    modules = 0

    def spare_imports(phase: str, collection: dict[str, int]) -> None:
        # Walking Numba's and SciPy's objects, which never die, would take a collection 100 ms.
        nonlocal modules
        if phase == "stop" and collection["generation"] > 0 and len(sys.modules) > modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(spare_imports)
