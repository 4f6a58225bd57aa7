"""The `digitree` command. It imports Qt only once it is ready to explain a failure."""

import argparse
import os
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from digitree.gui import tuning
from digitree.gui.system import message_box, why_no_window

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from digitree.gui.main_window import MainWindow


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"digitree {version('digitree')}")
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    if sys.stdout and sys.stderr:
        return _run(arguments)
    # On Windows the command has no console, so what it would print goes into a message box.
    with redirect_stdout(said := StringIO()), redirect_stderr(said):
        try:
            return _run(arguments)
        except SystemExit as end:
            message_box(said.getvalue() + (end.code if isinstance(end.code, str) else ""))
            raise
        except Exception:
            message_box(traceback.format_exc(limit=-3))
            raise


def _run(arguments: Sequence[str] | None) -> int:
    parser = argparse.ArgumentParser(
        "digitree", description="Read handwritten numbers in a window."
    )
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", type=Path, help="pictures, PDFs or folders to read"
    )
    parser.add_argument(
        "--version", action=_PrintVersion, nargs=0, help="print the version and exit"
    )
    paths = parser.parse_args(arguments).paths

    app = start_qt()
    configure_process()
    from digitree.gui.main_window import MainWindow

    window = MainWindow()
    report_faults_to(window)
    window.show()
    if paths:
        window.opener.open(paths, "Open")
    return app.exec()


def configure_process() -> None:
    """What a window must not do to a program that merely shows it."""
    from PySide6.QtCore import QCoreApplication, Qt
    from PySide6.QtGui import QGuiApplication

    tuning.shorten_pauses()
    tuning.return_freed_memory()
    tuning.keep_blas_serial()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler waits for the next event
    warnings.filterwarnings("ignore", module="PIL")  # of large pictures and odd metadata
    # Otherwise a busy moment merges mouse moves, and cuts the corner off a 4.
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, False)
    # By default, Tab on macOS reaches only text boxes and lists.
    QGuiApplication.styleHints().setTabFocusBehavior(Qt.TabFocusBehavior.TabFocusAllControls)


def start_qt() -> "QApplication":
    """Where Qt would abort, exit with one sentence."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        sys.exit(why_no_window(str(error), qt_loaded=False))

    complaints: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        complaints.append(message)
        if kind == QtMsgType.QtFatalMsg:
            detail = " ".join(complaints[0].split())
            print(reason := why_no_window(detail, qt_loaded=True), file=sys.stderr, flush=True)
            if isinstance(sys.stderr, StringIO):
                message_box(reason)
            os._exit(1)  # Qt aborts as soon as this returns

    qInstallMessageHandler(listen)
    app = QApplication(["digitree"])
    qInstallMessageHandler(None)
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    app.setApplicationName("Digitree")
    app.setDesktopFileName("digitree")
    app.setStyle("Fusion")
    return app


def report_faults_to(window: "MainWindow") -> None:
    """Show and log any exception that nothing else caught, and carry on."""
    from digitree.gui.log import log_fault

    def report(error: BaseException | None) -> None:
        if error is not None:
            window.problem.emit(log_fault(error))

    sys.excepthook = lambda _kind, error, _traceback: report(error)
    threading.excepthook = lambda failure: report(failure.exc_value)
