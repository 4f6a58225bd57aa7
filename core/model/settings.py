"""The choices that a user can make about recognition."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING

from digitree.core.data.names import BUILTIN
from digitree.core.errors import InputError

if TYPE_CHECKING:
    from digitree.core.data.datasets import DataSource

GRIDS = (8, 32)
FEATURES = ("shape", "gradients", "pixels", "raw")
VOTES = ("distance", "majority")
SEARCHERS = ("kdtree", "textbook", "brute")


@dataclass(frozen=True)
class Settings:
    grid: int = 32
    features: str = "shape"
    k: int = 5
    p: float = 2
    search: str = "kdtree"
    references: "DataSource" = BUILTIN
    vote: str = "distance"

    def __post_init__(self) -> None:
        for name, allowed in (
            ("grid", GRIDS),
            ("features", FEATURES),
            ("search", SEARCHERS),
            ("vote", VOTES),
        ):
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"{name} must be {' or '.join(map(str, allowed))}, not {value!r}")
        if not isinstance(self.k, Integral) or self.k < 1:
            raise InputError(f"k must be a whole number of at least 1, not {self.k!r}")
        if not isinstance(self.p, Real) or not self.p >= 1:
            raise InputError(f"p must be a number from 1 to infinity, not {self.p!r}")
