"""What both commands write to the terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def one_line(text: str) -> str:
    """File names may hold line breaks and terminal escapes."""
    return "".join(c if c >= " " and not "\x7f" <= c < "\xa0" else ascii(c)[1:-1] for c in text)


def complain(problem: object) -> None:
    if isinstance(problem, OSError) and problem.filename and problem.strerror:
        problem = f"{problem.filename}: {problem.strerror.lower()}"
    print(f"digitree-cli: {one_line(str(problem))}", file=sys.stderr)


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a progress callback, which draws on stderr when that is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda stage, done, total: None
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
