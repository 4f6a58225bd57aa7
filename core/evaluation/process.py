"""Experiments in a child process.

Compiling, and some of scikit-learn's work, hold the interpreter's lock for seconds and cannot be
interrupted. In a process of their own they never stall the window, and cancelling is a kill.
"""

import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

from digitree.core.data.labelled import Progress

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.05


class Stopped(ChildProcessError):
    """The child ended before it answered."""


class Worker:
    """Runs one call at a time. The child stays for the next call, with its kernels loaded."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._busy = self._killed = False

    def call(self, work: Callable[[Progress], T], progress: Progress) -> T:
        """Return `work(progress)`, or raise what it raised. Whatever `progress` raises cancels."""
        with self._lock:
            # Once past this check, the call can be reached by `interrupt`.
            progress("Starting", 0, 0)
            if self._killed or (self._child and self._child.poll() is not None):
                self.close()
            child = self._child = self._child or _start_child()
            self._busy, self._killed = True, False
        assert child.stdin and child.stdout
        try:
            _send(child.stdin, work)
            while (message := pickle.load(child.stdout))[0] == "progress":
                progress(*message[1])
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
                raise Stopped("The evaluation stopped early, perhaps for lack of memory.") from None
            raise
        finally:
            with self._lock:
                self._busy = False
        if message[0] == "error":
            raise message[1]
        result: T = message[1]
        return result

    def interrupt(self) -> None:
        """From any thread: make the running call, if there is one, raise Stopped."""
        with self._lock:
            if self._busy and (child := self._child):
                self._killed = True
                child.kill()

    def close(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            with suppress(OSError), child:
                child.kill()
            child.wait()


def _start_child() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl+C in the terminal is for the parent to handle
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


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
        while True:
            work, last_stage = pickle.load(requests), ""
            try:
                answer = ("result", work(progress))
            except Exception as error:
                answer = ("error", error)
            _send(answers, answer)
            del answer
