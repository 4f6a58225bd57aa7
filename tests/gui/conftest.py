import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from digitree.gui import theme


def job_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith("job-")}


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fail a test that leaves one of the window's threads running, or a window open."""
    before = job_threads()
    yield
    theme.set_appearance("system")
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not job_threads() - before
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
