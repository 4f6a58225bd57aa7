"""How unusual a text is as a number. It only weighs texts that the line network proposed."""

import re
from functools import lru_cache

# Each match costs this much, in natural logarithms of the odds.
_ODDITIES = {
    re.compile(pattern): cost
    for pattern, cost in {
        r"^[/×%:,)]": 3.0,
        r"[/×+($]$": 2.5,
        r"^=": 1.0,
        r"[-+×/:(.,=$][+×/:),%]": 2.5,
        r"[-+×/:(,$][-.](?!\d)": 1.5,
        r"\d\$\d|%\d|\d\(": 2.5,
        r"^-?\d{1,3}-\d$": 1.5,  # a dash where a decimal point is likelier
        r"^\d{1,2}=\d\d$": 2.5,  # or where a time is
        r"[+×=]": 0.7,
        r"[.,]\d*-\d|\d-\d+[.,]\d": 1.5,
        r"\d{4}/\d{3}|\d{3}/\d{3}|^\d{3,}/\d$|^\d/\d{3}$": 1.5,
        r"/\d{5}": 1.5,
        r"\d{3}[.,]\d{4}$": 1.5,  # a dash is likelier
    }.items()
}
_OPEN_BRACKET = 3.0


@lru_cache(maxsize=256)
def oddness(text: str) -> float:
    if text.isdigit():
        return 0
    cost = sum(cost * len(pattern.findall(text)) for pattern, cost in _ODDITIES.items())
    return cost + _OPEN_BRACKET * abs(text.count("(") - text.count(")"))
