"""What to evaluate, and how."""

import os
import re
import shlex
from dataclasses import dataclass, fields, replace

from digitree.core.data.datasets import DataSource
from digitree.core.data.names import BUILTIN_MNIST, SKLEARN_DIGITS
from digitree.core.errors import InputError
from digitree.core.model import settings

EVALUATED_SEARCHERS = (*settings.SEARCHERS, "sklearn")
SPLIT_RULES = ("variance", "cycle")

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
    vote: str | None = None  # by default a majority for raw features, and else by distance
    by_writer: bool = False  # split the writers, not the samples
    skip: float | None = None  # test only on what a split of this share would
    rescale: bool = False  # crop and scale test samples to the raw references' size and range

    def __post_init__(self) -> None:
        settings.Settings(self.grid, self.features, self.k, self.p, vote=self.voting)
        names = self.search.split(",") if isinstance(self.search, str) else self.search
        object.__setattr__(self, "search", tuple(dict.fromkeys(name.strip() for name in names)))
        for name, values, allowed in (
            ("search", self.search or [""], EVALUATED_SEARCHERS),
            ("the split rule", [self.split_rule], SPLIT_RULES),
        ):
            for value in values:
                if value not in allowed:
                    raise InputError(f"{name} must be {' or '.join(allowed)}, not {value!r}")
        if self.split is not None and self.train is not None:
            raise InputError("the references come from a train set or from a split, not both")
        if self.split is not None and self.skip is not None:
            raise InputError("a share of the data is either split off or skipped, not both")
        if self.share is not None and not 0 < self.share < 1:
            raise InputError(f"the split must lie between 0 and 1, not {self.share:g}")
        if self.by_writer and self.share is None:
            raise InputError("splitting by writer needs a split")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"the seed must be from 0 to {2**32 - 1}, not {self.seed}")
        if self.sweep < 0:
            raise InputError(f"the sweep cannot be negative, as {self.sweep} is")

    @property
    def share(self) -> float | None:
        """Of the data that is not tested."""
        return self.skip if self.split is None else self.split

    @property
    def voting(self) -> str:
        return self.vote or usual_vote(self.features)

    def arguments(self) -> list[str]:
        """What follows `digitree-cli evaluate` to run this experiment."""
        data = _word(self.data)
        words = [os.curdir + os.sep + data if data.startswith("-") else data]
        for option in fields(self)[1:]:
            name, value = option.name, getattr(self, option.name)
            shown = name in _ALWAYS_SHOWN or (name == "seed" and self.share is not None)
            if shown or value != option.default:
                words.append("-" * min(len(name), 2) + name.replace("_", "-"))
                words += [] if value is True else [_word(value)]
        return words

    def command(self) -> str:
        words = ["digitree-cli", "evaluate", *self.arguments()]
        return " ".join(map(windows_word, words)) if os.name == "nt" else shlex.join(words)


def usual_vote(features: str) -> str:
    return "majority" if features == "raw" else "distance"


def windows_word(word: str) -> str:
    """Quoted for PowerShell, and for the Command Prompt too where one form suits both."""
    if re.fullmatch(r"[\w.:/\\-]+", word):
        return word
    if re.search(r'[$`%"“”„]', word):  # each shell expands some of these within double quotes
        return "'" + re.sub(r"['‘’‚‛]", r"\g<0>\g<0>", word) + "'"  # noqa: RUF001
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'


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
    race = replace(data, features="raw", vote=None, grid=32, p=2, search=settings.SEARCHERS)
    return tuple(replace(race, k=k, split_rule="cycle") for k in (3, 1))
