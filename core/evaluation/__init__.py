"""k-NN experiments on labelled data, for the command line, the window and programs."""

from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.report import Report, Run
from digitree.core.progress import Progress, no_progress

__all__ = ["Experiment", "Report", "Run", "evaluate"]


def evaluate(
    experiment: Experiment, progress: Progress = no_progress, evidence: bool = False
) -> Report:
    """Run `experiment`. Bad data raises DataError, a ValueError, with the file and the cause.

    With `evidence`, the report keeps each test sample's picture and neighbours.
    """
    from digitree.core.evaluation.run import run_experiment  # the window must not wait for Numba

    return run_experiment(experiment, progress, evidence)
