"""Bits of English that the narration of a search and the window share."""


def with_article(label: object) -> str:
    return f"“{label}”" if isinstance(label, str) else f"{'an' if label == 8 else 'a'} {label}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
