"""The record of unexpected errors."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from digitree.core.home import home_folder

_LOG_BYTES = 500_000


def log_fault(error: BaseException) -> str:
    """Write an unexpected error to the log, and return what to tell the user."""
    message = f"Something went wrong ({type(error).__name__}: {error}). Your drawing is safe."
    path = home_folder() / "digitree.log"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        details = (type(error), error, error.__traceback__)
        handler.handle(logging.makeLogRecord({"msg": "Unexpected error", "exc_info": details}))
        handler.close()
        message += f" The details are in {path}."
    return message
