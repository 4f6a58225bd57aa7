"""`digitree-cli read`."""

import json
import sys
from collections.abc import Sequence

from digitree.core.cli.output import complain, one_line, progress_bar
from digitree.core.errors import PictureError, StoreError
from digitree.core.home import home_folder
from digitree.core.model.settings import Settings
from digitree.core.phrases import counted
from digitree.core.reading.recognizer import Recognizer
from digitree.core.reading.results import Reading
from digitree.core.store.samples import SampleStore


def read_pictures(paths: Sequence[str], settings: Settings, as_json: bool) -> int:
    """Print a line for each picture, and return the exit status."""
    recognizer = _recognizer(settings)
    status = 0
    # On a terminal, the lines themselves show the progress.
    with progress_bar(wanted=len(paths) > 1 and not sys.stdout.isatty()) as progress:
        for done, path in enumerate(paths):
            progress("Reading", done, len(paths))
            try:
                reading = recognizer.read_image(path)
            except (PictureError, OSError) as error:
                complain(error)
                status = 1
                continue
            if unsure := sum(not number.sure for number in reading.numbers):
                complain(f"{path}: {unsure:,} of {counted(len(reading.numbers), 'number')} unsure")
            if as_json:
                print(_json_line(path, reading), flush=True)
            else:
                prefix = f"{one_line(path)}: " if len(paths) > 1 else ""
                print(prefix + " / ".join(reading.text.splitlines()), flush=True)
    return status


def _recognizer(settings: Settings) -> Recognizer:
    try:
        return Recognizer.from_settings(settings, SampleStore(home_folder()))
    except StoreError as error:
        complain(f"{error} Reading without the taught samples.")
        return Recognizer.from_settings(settings, None)


def _json_line(path: str, reading: Reading) -> str:
    digits = [
        {
            "label": digit.label,
            "confidence": digit.confidence,
            "sure": digit.sure,
            "nodes_visited": digit.nodes_visited,
        }
        for digit in reading.digits
    ]
    numbers = [
        {"text": n.text, "sure": n.sure, "confidence": n.confidence, "box": n.box}
        for n in reading.numbers
    ]
    found = {"text": reading.text, "digits": digits, "numbers": numbers, "unread": reading.unread}
    return json.dumps({"file": path} | found)
