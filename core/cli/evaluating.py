"""`digitree-cli evaluate`."""

from collections.abc import Sequence

from digitree.core.cli.output import complain, progress_bar
from digitree.core.evaluation import Experiment, Report, Run, evaluate
from digitree.core.evaluation.export import json_text, save_csv
from digitree.core.labels import Label


def print_evaluation(experiment: Experiment, as_json: bool, csv_path: str | None) -> int:
    with progress_bar() as progress:
        report = evaluate(experiment, progress)
    for note in report.notes if as_json else report.data_notes:
        complain(f"note: {note}")
    print(json_text(report) if as_json else report_text(report), flush=True)
    if csv_path is not None:
        try:
            save_csv(report, csv_path)
        except OSError as error:
            complain(f"{csv_path}: could not be saved: {error.strerror}")
            return 1
    return 0


def report_text(report: Report) -> str:
    first = report.runs[0]
    summary = (
        f"{first.total:,} test samples against {report.reference_count:,} references, "
        f"in {report.dimensions:,} dimensions\n"
        f"Test samples that also stand among the references: {report.duplicates:,}"
    )
    sections = [*filter(None, [report.warning]), summary, _runs_table(report.runs)]
    differing = [run for run in report.runs if not run.agrees]
    if len(report.runs) > 1 and not differing:
        sections.append("All searchers found the same neighbours.")
    for run in (first, *differing):
        title = f"Confusion matrix{' of ' + run.search if differing else ''}"
        table = _confusion_table(run, report.classes)
        sections.append(f"{title} (rows: true label, columns: read as)\n{table}")
    if report.accuracy_by_k:
        rows = [[str(k), f"{share:.4f}"] for k, share in enumerate(report.accuracy_by_k, 1)]
        sections.append(_table([["k", "accuracy"], *rows]))
    return "\n\n".join(sections)


def _runs_table(runs: Sequence[Run]) -> str:
    header = ["search", "correct", "accuracy", "nodes", "compared", "build s", "query s"]
    rows = [
        [
            run.search,
            f"{run.correct} of {run.total}",
            f"{run.accuracy:.4f}",
            f"{run.mean_nodes_visited:,.1f}",
            f"{run.mean_points_compared:,.1f}",
            f"{run.build_seconds:.4f}",
            f"{run.query_seconds:.4f}",
        ]
        for run in runs
    ]
    return _table([header, *rows])


def _confusion_table(run: Run, classes: Sequence[Label]) -> str:
    width = max(len(str(run.confusion.max())), 2)
    rows = [["", *(f"{label:>{width}}" for label in classes), "right"]]
    for place, (label, counts) in enumerate(zip(classes, run.confusion.tolist(), strict=True)):
        share = f"{counts[place] / sum(counts):.1%}" if any(counts) else ""
        rows.append([str(label), *(str(count or ".") for count in counts), share])
    return _table(rows)


def _table(rows: list[list[str]]) -> str:
    """The first column is aligned left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )
