"""A report as JSON and as CSV."""

import csv
import errno
import json
from contextlib import AbstractContextManager
from io import StringIO
from os import PathLike
from pathlib import Path

from digitree.core.data.spreadsheets import as_text
from digitree.core.evaluation.report import Report
from digitree.core.saving import replacing

_RUN_FIELDS = (
    "search",
    "correct",
    "total",
    "accuracy",
    "mean_nodes_visited",
    "mean_points_compared",
    "build_seconds",
    "query_seconds",
    "agrees",
)


def json_text(report: Report) -> str:
    runs = [
        {name: getattr(run, name) for name in _RUN_FIELDS} | {"confusion": run.confusion.tolist()}
        for run in report.runs
    ]
    return json.dumps(
        {
            "command": report.experiment.command(),
            "classes": report.classes,
            "references": report.reference_count,
            "dimensions": report.dimensions,
            "duplicates": report.duplicates,
            "trained_on": report.trained_on,
            "accuracy_by_k": dict(enumerate(report.accuracy_by_k, 1)),
            "notes": report.notes,
            "runs": runs,
        }
    )


def csv_text(report: Report) -> str:
    """A row for each test sample: its name, its label and each searcher's answer."""
    text = StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["sample", "label", *(run.search for run in report.runs)])
    answers = (run.predicted.tolist() for run in report.runs)
    for row in zip(report.names, report.labels.tolist(), *answers, strict=True):
        writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def save_json(report: Report, path: str | PathLike[str]) -> None:
    with _replacing(report, Path(path)) as scratch:
        scratch.write_text(json_text(report) + "\n", "utf-8")


def save_csv(report: Report, path: str | PathLike[str]) -> None:
    # Excel needs the byte order mark to show names in other scripts.
    with _replacing(report, Path(path)) as scratch:
        scratch.write_text(csv_text(report), "utf-8-sig", "backslashreplace", newline="")


def _replacing(report: Report, path: Path) -> AbstractContextManager[Path]:
    sources = (report.experiment.data, report.experiment.train)
    if any(isinstance(s, str | PathLike) and Path(s).resolve() == path.resolve() for s in sources):
        raise OSError(errno.EEXIST, "It is the experiment's own data", str(path))
    return replacing(path)
