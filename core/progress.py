"""How long work reports on itself."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int], None]
"""Called with a stage, the work done and the total (0 if unknown). It may raise to cancel."""


def no_progress(stage: str, done: int, total: int) -> None:
    pass
