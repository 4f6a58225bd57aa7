"""What generated lines say."""

from random import Random

# Each 9 is any digit, and each 0 is mostly a zero.
_NUMBERS = {
    "9": 14, "99": 12, "999": 10, "9999": 7, "99999": 5, "999999": 2, "999999999": 1,
    "90": 1, "900": 2, "9900": 2.5, "9000": 1.5, "99000": 1.5, "199": 3, "19": 2,
    "11": 0.5, "191": 0.5, "9119": 0.5,
    "9.9": 4, "99.9": 5, "9.99": 3, "99.99": 2, "999.9": 1.5, "0.999": 1, ".99": 1.2, "999.00": 1,
    "9.999": 2, "99.999": 2.5, "999.999": 1, "9.900": 2.5, "19.9": 1.5,
    "99.000": 1.5, "900.000": 0.7, "9,999.99": 0.7, ".9": 1, "9.999.999": 0.3,
    "9/9": 1, "99/99": 1, "9/99/99": 1, "99/99/99": 1, "19/19/2099": 0.7, "99.99.99": 0.4,
    "9:99": 1.5, "19:90": 2, "99:99:99": 0.3, "99-99": 1, "999-9999": 1.5, "99-99-99": 0.5,
    "(999)": 1.2, "(999)999-9999": 1, "(99)": 0.4, "9)": 0.2, "+99": 0.6, "+9.9": 0.3,
    "$9.99": 1, "$999": 1, "$99,999": 0.8, "99$": 0.2, "99%": 1, "9.9%": 0.5, "100%": 0.2,
    "9+9": 0.6, "99+99=": 0.4, "9×9": 0.6, "99×9=999": 0.4, "9-9=9": 0.3, "=99": 0.3,
    "(9+9)×9": 0.2,
}  # fmt: skip
_ENDINGS = (".", ".", ".", "-", ".-", ".-", "=", ".=", ",", ":")
_ANY = "0123456789" * 2 + ".,-+×/:()%=$"
_UNITS = (
    *("kg", "cm", "mm", "km", "ml", "m", "h", "min", "lb", "ft", "pts", "mg", "am", "pm", "th"),
    *("nd", "kW", "mph", "EUR", "V", "A", "W", "K", "F", "hrs", "yd", "cc", "in", "sec", "g"),
)


def number(random: Random) -> str:
    if random.random() < 0.02:  # so that no sign is impossible anywhere
        return random.choice("23456789").join(random.choices(_ANY, k=2)) + random.choice(_ANY)
    (pattern,) = random.choices(list(_NUMBERS), list(_NUMBERS.values()))
    if "," not in pattern and random.random() < 0.4:
        pattern = pattern.replace(".", ",")
    text = "".join(_fill(character, random) for character in pattern)
    if pattern.replace(".", "").replace(",", "").isdigit():
        if random.random() < 0.07:
            return "-" + text
        if random.random() < 0.08:
            return text + random.choice(_ENDINGS)
    return text


def unit(random: Random) -> str:
    return random.choice(_UNITS)


def _fill(character: str, random: Random) -> str:
    if character == "9" or (character in "012" and random.random() < 0.15):
        return random.choice("001123456789" if random.random() < 0.5 else "0123456789")
    return character
