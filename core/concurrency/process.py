"""Work in a child process.

Compiling, and some of scikit-learn's work, hold the GIL for seconds and cannot be interrupted. In a
process of their own they never stall the window, and cancelling is a kill. `multiprocessing` cannot
serve: its children import the calling script again, which then needs a `__main__` guard.
"""

import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any, TypeVar

from digitree.core.errors import ChildStoppedError
from digitree.core.progress import Progress, no_progress

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.05
_SECONDS_BETWEEN_CHECKS = 0.02


class Cancelled(Exception):
    """Ends work that nobody is waiting for."""


class ChildProcess:
    """Runs one call at a time. The child stays for the next call, with its kernels loaded."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None

    def call(
        self,
        work: Callable[[Progress], T],
        progress: Progress = no_progress,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> T:
        """Return `work(progress)`, or raise what it raised. `progress` runs on another thread."""
        if self._child and self._child.poll() is not None:
            self.close()
        child = self._child = self._child or _start_child()
        with ThreadPoolExecutor(1) as listener:
            reply = listener.submit(_exchange, child, work, progress)
            try:
                while not wait([reply], _SECONDS_BETWEEN_CHECKS).done:
                    if cancelled():
                        raise Cancelled
                kind, value = reply.result()
            except BaseException:
                child.kill()
                wait([reply])
                self.close()
                raise
        if kind == "error":
            raise value
        result: T = value
        return result

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with suppress(OSError), child:
                child.kill()
            child.wait()


def _exchange(child: subprocess.Popen[bytes], work: object, progress: Progress) -> Any:
    assert child.stdin and child.stdout
    try:
        _send(child.stdin, work)
        while (message := pickle.load(child.stdout))[0] == "progress":
            progress(*message[1])
    except (EOFError, OSError, pickle.UnpicklingError):
        raise ChildStoppedError("the work stopped early, perhaps for lack of memory") from None
    return message


def _start_child() -> subprocess.Popen[bytes]:
    """It waits for a sign of life. On Windows, a kill before that can leave the pipes open."""
    child = subprocess.Popen(
        [sys.executable, "-P", "-Wignore", "-c", f"import {__name__} as child; child.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl+C in the terminal is for the parent to handle
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert child.stdout
    child.stdout.read(1)
    return child


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The child's side."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    last_stage, last_time = "", 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last_stage, last_time
        if stage != last_stage or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS:
            last_stage, last_time = stage, time.monotonic()
            _send(answers, ("progress", (stage, done, total)))

    with suppress(EOFError, OSError, pickle.UnpicklingError), answers:  # the parent has gone
        answers.write(b".")
        answers.flush()
        while True:
            work, last_stage = pickle.load(requests), ""
            try:
                answer = ("result", work(progress))
            except Exception as error:
                answer = ("error", error)
            _send(answers, answer)
            del answer
