"""Errors that bad input causes. Each states its cause; the command and the window add the remedy.

Any other exception from `core` is a fault of ours.
"""

import errno
import os


def system_reason(error: OSError) -> str:
    """In lower case. Windows words a missing file in several ways, so that has one wording."""
    missing = isinstance(error, FileNotFoundError)
    return (os.strerror(errno.ENOENT) if missing else error.strerror or str(error)).lower()


class DigitreeError(Exception):
    pass


class InputError(DigitreeError, ValueError):
    """A setting, a drawing or a label that cannot be used."""


class PictureError(InputError):
    """A picture is damaged, past a limit, or no picture."""


class SeveralPagesError(PictureError):
    """One picture was asked for, from a file of several pages."""


class DataError(InputError):
    """A data set is broken or ambiguous. The message names the file."""


class LabelColumnError(DataError):
    """It is not clear which column of a table holds the labels."""


class RawSizeError(DataError):
    """Raw features were asked for, but the test samples are not stored as the references are."""


class NoReferencesError(InputError):
    """Only taught samples are to be searched, and there are none."""


class StoreError(DigitreeError):
    """Taught samples could not be read or saved. The message is a whole sentence."""


class ChildStoppedError(DigitreeError):
    """A child process ended before it answered."""
