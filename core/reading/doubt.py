"""The chance that a character is right: a logistic regression on what both readers saw."""

import math
from functools import cache
from typing import NamedTuple

from digitree.core.data.builtin import asset_array

_EASIER_THAN_GENERATED = 0.8  # log odds; the recipe's lines are harder than real ones, by design


class Signals(NamedTuple):
    line_doubt: float  # the line network's probability of another text here
    crowding: float  # by unread ink
    is_digit: bool = False
    is_lone: bool = False
    vote_doubt: float = 0.5
    outvoted: bool = False  # the neighbours chose another digit than the line network
    grid_margin: float = 0  # the grid network's own margin for the answer
    non_digit_score: float = 0

    def predictors(self) -> list[float]:
        return [
            _log_odds_against(self.line_doubt),
            _log_odds_against(self.vote_doubt),
            *(self.crowding, self.is_digit, self.is_lone, self.outvoted),
            min(max(self.grid_margin, -6), 10),
            self.non_digit_score,
            self.non_digit_score * self.is_lone,
            1,
        ]


def character_confidence(signals: Signals) -> float:
    odds = sum(map(math.prod, zip(signals.predictors(), _coefficients(), strict=True)))
    return 1 / (1 + math.exp(-odds - _EASIER_THAN_GENERATED))


def _log_odds_against(doubt: float) -> float:
    return math.log((1.0001 - doubt) / (doubt + 0.0001))


@cache
def _coefficients() -> list[float]:
    coefficients: list[float] = asset_array("coefficients", "doubt").tolist()
    return coefficients
