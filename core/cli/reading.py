"""`digitree-cli read`."""

import json
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from digitree.core.cli.output import complain, one_line, progress_bar
from digitree.core.errors import NoReferencesError, PictureError, StoreError
from digitree.core.home import home_folder
from digitree.core.model.settings import Settings
from digitree.core.phrases import counted
from digitree.core.pictures.page_files import list_pages
from digitree.core.reading.recognizer import Recognizer
from digitree.core.reading.results import Cell, Reading
from digitree.core.sheets import export
from digitree.core.sheets.filling import fill_sheet, read_page
from digitree.core.store.samples import SampleStore


def read_files(paths: Sequence[str], settings: Settings, as_json: bool, output: Path | None) -> int:
    """Print a line for each page, and return the exit status."""
    problems: list[Exception] = []

    def report(problem: Exception) -> None:
        problems.append(problem)
        complain(problem)

    if output:
        export.check_target(output)
    pages, recognizer, sheets = list(list_pages(paths, report)), _recognizer(settings), []
    named = len(paths) > 1 or Path(paths[0]).is_dir()
    # On a terminal, the lines themselves show the progress.
    with progress_bar(wanted=len(pages) > 1 and not sys.stdout.isatty()) as progress:
        for path, own in groupby(enumerate(pages), lambda numbered: numbered[1][0]):
            sure: list[bool] = []
            left_out = 0
            for done, (_, page) in own:
                progress("Reading", done, len(pages))
                try:
                    picture, reading = read = read_page(recognizer, path, page)
                    sheets += [fill_sheet(path, page, read)] if output else []
                except NoReferencesError:
                    raise
                except Exception as error:  # whatever one file does, the others are read
                    is_named = isinstance(error, PictureError | OSError)
                    report(
                        error
                        if is_named
                        else PictureError(f"{path}: could not be read ({error!r})")
                    )
                    continue
                sure += (number.sure for number in reading.numbers)
                left_out += sum(c.may_be_number for b in reading.blocks for r in b.rows for c in r)
                if as_json:
                    print(_json_line(path, page, reading.mapped(picture.to_source)), flush=True)
                else:
                    prefix = f"{one_line(path)}: " if named else ""
                    print(prefix + " / ".join(reading.text.splitlines()), flush=True)
            if not all(sure):
                complain(f"{path}: {sure.count(False):,} of {counted(len(sure), 'number')} unsure")
            if left_out:
                complain(f"{path}: {counted(left_out, 'cell')} struck out or illegible")
    if output and sheets:
        export.save(sheets, output)
    return int(bool(problems))


def _recognizer(settings: Settings) -> Recognizer:
    try:
        return Recognizer.from_settings(settings, SampleStore(home_folder()))
    except StoreError as error:
        complain(f"{error} Reading without the taught samples.")
        return Recognizer.from_settings(settings, None)


def _json_line(path: str, page: int, reading: Reading) -> str:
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
    tables = [{"rows": [list(map(_json_cell, row)) for row in t.rows]} for t in reading.tables]
    return json.dumps({"file": path, "page": page + 1} | found | {"tables": tables})


def _json_cell(cell: Cell) -> dict[str, object]:
    return {"text": cell.text, "sure": cell.sure, "box": cell.box, "has_words": cell.has_words}
