"""Prints the table of pages in docs/recognition.md, with RapidOCR's default call timed beside it.

pip install -e '.[bench]'; python tests/bench/pages.py [EVAL_FOLDER]
"""

import sys
import time
from pathlib import Path

import numpy as np
from accuracy import row, table
from drawn_sets import DEFAULT_FOLDER
from page_sets import case_results, page_scores

from digitree.core import Recognizer


def seconds(read, paths):
    read(paths[0])
    started = time.perf_counter()
    for path in paths:
        read(path)
    return (time.perf_counter() - started) / len(paths)


def report(folder):
    from rapidocr import RapidOCR

    recognizer = Recognizer()
    scores, cases = page_scores(recognizer, folder), case_results(recognizer, folder)
    table("default settings", "measured", "target")
    for name, wanted, target in (("sudoku photos", True, "98%"), ("other pages", False, "90%")):
        gained, total, _ = sum(s for f, s in scores.items() if f.startswith("sudoku") == wanted)
        row(f"cells right in the {name}, of {total:,}", 100 * gained / total, target)
    row("cells that are wrong and sure", sum(score[2] for score in scores.values()), "")
    right, silent = np.sum(list(cases.values()), axis=0)
    row(f"composed cases wholly right, of {len(cases)}", right, "95%")
    row("composed cases silently wrong", silent, "none")
    photos = sorted((folder / "pages").glob("*.jpg"))
    ours = seconds(recognizer.read_image, photos)
    theirs = seconds(RapidOCR(params={"Global.log_level": "error"}), photos)
    row("time for a page", f"{ours:.2f} s", f"half of RapidOCR's {theirs:.2f} s")
    print("\nCases that are wrong:", *(name for name, (ok, _) in cases.items() if not ok))


if __name__ == "__main__":
    report(Path(sys.argv[1]) if sys.argv[1:] else DEFAULT_FOLDER)
