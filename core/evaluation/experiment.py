"""What to evaluate, and how."""

import os
import shlex
from dataclasses import dataclass, fields, replace
from subprocess import list2cmdline

from digitree.core.data.datasets import BUILTIN_MNIST, SKLEARN_DIGITS, DataSource
from digitree.core.errors import InputError
from digitree.core.model import settings

EVALUATED_FEATURES = (*settings.FEATURES, "raw")
EVALUATED_SEARCHERS = (*settings.SEARCHERS, "sklearn")
SPLIT_RULES = ("variance", "cycle")
BUILTIN = "builtin"
"""As `train`: the built-in references, even when the data brings its own."""

_ALWAYS_SHOWN = ("features", "k", "p", "search")


@dataclass(frozen=True)
class Experiment:
    """Each field is the option of `digitree-cli evaluate` with the same name."""

    data: DataSource
    train: DataSource | None = None
    split: float | None = None
    seed: int = 0
    label_column: str | None = None
    grid: int = 32
    features: str = "shape"
    k: int = 5
    p: float = 2
    search: tuple[str, ...] = ("kdtree",)
    split_rule: str = "variance"
    sweep: int = 0  # also score every k up to this one

    def __post_init__(self) -> None:
        settings.Settings(grid=self.grid, k=self.k, p=self.p)
        names = self.search.split(",") if isinstance(self.search, str) else self.search
        object.__setattr__(self, "search", tuple(dict.fromkeys(name.strip() for name in names)))
        for name, values, allowed in (
            ("features", [self.features], EVALUATED_FEATURES),
            ("search", self.search or [""], EVALUATED_SEARCHERS),
            ("the split rule", [self.split_rule], SPLIT_RULES),
        ):
            for value in values:
                if value not in allowed:
                    raise InputError(f"{name} must be {' or '.join(allowed)}, not {value!r}")
        if self.split is not None and self.train is not None:
            raise InputError("the references come from a train set or from a split, not both")
        if self.split is not None and not 0 < self.split < 1:
            raise InputError(f"the split must lie between 0 and 1, not {self.split:g}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
        if self.sweep < 0:
            raise InputError(f"the sweep cannot be negative, as {self.sweep} is")

    def arguments(self) -> list[str]:
        """What follows `digitree-cli evaluate` to run this experiment."""
        data = _word(self.data)
        words = [os.curdir + os.sep + data if data.startswith("-") else data]
        for option in fields(self)[1:]:
            name, value = option.name, getattr(self, option.name)
            shown = name in _ALWAYS_SHOWN or (name == "seed" and self.split is not None)
            if shown or value != option.default:
                words += ["-" * min(len(name), 2) + name.replace("_", "-"), _word(value)]
        return words

    def command(self) -> str:
        words = ["digitree-cli", "evaluate", *self.arguments()]
        return list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _word(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def preset_a() -> tuple[Experiment, ...]:
    """The classic exercise on scikit-learn's digits, which scores 354 of 360."""
    return (Experiment(SKLEARN_DIGITS, split=0.8, features="raw", search=EVALUATED_SEARCHERS),)


def preset_b(data: Experiment | None = None) -> tuple[Experiment, ...]:
    """The race of tree against brute force, on the data of `data` or else on MNIST."""
    data = data or Experiment(BUILTIN_MNIST, split=0.8)
    race = replace(data, features="raw", grid=32, p=2, search=settings.SEARCHERS)
    return tuple(replace(race, k=k, split_rule="cycle") for k in (3, 1))
