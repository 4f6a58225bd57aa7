"""Which character's evidence is shown until the user chooses one."""

from collections.abc import Sequence

from digitree.core.reading.results import Character, Digit


def first_selection(characters: Sequence[Character]) -> int:
    """The digit drawn last; in a picture, the first unsure character, or else the first digit."""
    if not any(character.stroke_indices for character in characters):
        return min(
            range(len(characters)),
            key=lambda n: (characters[n].sure, not isinstance(characters[n], Digit)),
        )
    newest = [max(c.stroke_indices, default=0) if isinstance(c, Digit) else -1 for c in characters]
    return len(newest) - 1 - newest[::-1].index(max(newest))
