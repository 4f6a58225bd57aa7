"""What both commands write to the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from digitree.core.errors import LabelColumnError, NoReferencesError, RawSizeError, system_reason
from digitree.core.progress import Progress, no_progress

_REMEDIES: dict[type, str] = {
    LabelColumnError: "name the column with --label-column: first, last, a number from 1 or a name",
    RawSizeError: "choose others with --train, split the data with --split, or give --rescale",
    NoReferencesError: "teach some in the window, or choose other --references",
}


def one_line(text: str) -> str:
    """File names may hold line breaks and terminal escapes."""
    return "".join(c if c >= " " and not "\x7f" <= c < "\xa0" else ascii(c)[1:-1] for c in text)


def complain(problem: object) -> None:
    if isinstance(problem, OSError) and problem.filename and problem.strerror:
        problem = f"{problem.filename}: {system_reason(problem)}"
    elif remedy := _REMEDIES.get(type(problem)):
        problem = f"{problem}; {remedy}"
    print(f"digitree-cli: {one_line(str(problem))}", file=sys.stderr)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Progress]:
    """Yields a progress callback, which draws on stderr when that is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield no_progress
        return

    from tqdm import tqdm

    with tqdm(leave=False, bar_format="{desc}") as bar:

        def show(stage: str, done: int, total: int) -> None:
            if (stage, total) != (bar.desc, bar.total) or done < bar.n:
                bar.desc = stage
                bar.bar_format = "{l_bar}{bar}| {remaining} left" if total else "{desc}..."
                bar.reset(total)
            bar.update(done - bar.n)

        yield show
