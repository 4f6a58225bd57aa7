"""Scoring the labelled pages and the composed cases."""

import csv
from collections import Counter

import numpy as np


def labels(folder):
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        return [
            entry | {"rows": [row.split("|") for row in entry["rows"].split(";")]}
            for entry in csv.DictReader(file)
        ]


def block_score(rows, tables):
    """The gain and the sure errors of the best block. A blank that was given text loses one."""
    best = (0, 0)
    for table in tables:
        for top, left in np.ndindex(len(table.rows), len(table.rows[0])):
            pairs = [
                (text, cell)
                for wanted, found in zip(rows, table.rows[top:], strict=False)
                for text, cell in zip(wanted, found[left:], strict=False)
                if text != "?"
            ]
            gain = sum(text == cell.text if text else -bool(cell.text) for text, cell in pairs)
            best = max(best, (gain, sum(text != cell.text and cell.sure for text, cell in pairs)))
    return best


def list_score(rows, reading):
    wanted = Counter(text for (text,) in rows)
    found = wanted & Counter(number.text for number in reading.numbers)
    wrong = sum(number.sure and number.text not in wanted for number in reading.numbers)
    return found.total() - max(len(reading.numbers) - len(rows), 0), max(wrong - wanted["?"], 0)


def page_scores(recognizer, folder):
    """For each file: its gain, the most that it could gain, and its sure errors."""
    scores = {}
    for entry in labels(folder / "pages"):
        reading, rows = recognizer.read_image(folder / "pages" / entry["file"]), entry["rows"]
        is_table = entry["kind"] == "table"
        gain, silent = block_score(rows, reading.tables) if is_table else list_score(rows, reading)
        scores[entry["file"]] = np.array([gain, filled(rows), silent])
    return scores


def filled(rows):
    return sum(text not in ("", "?") for row in rows for text in row)


def case_results(recognizer, folder):
    """For each file: whether it is wholly right, and whether it is silently wrong."""
    results = {}
    for entry in labels(folder / "cases"):
        pages, rows = list(recognizer.read_pages(folder / "cases" / entry["file"])), entry["rows"]
        text = "\n".join(" ".join(filter(None, row)) for row in rows)
        right = "\n".join(page.text for page in pages if page.text) == text
        if len(rows[0]) > 1:
            right &= block_score(rows, pages[0].tables)[0] == filled(rows)
        sure = all(number.sure for page in pages for number in page.numbers)
        results[entry["file"]] = right, sure and not right
    return results
