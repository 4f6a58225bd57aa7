"""k-NN experiments on labelled data, for the command line, the window and programs."""

from digitree.core.evaluation.experiment import Experiment
from digitree.core.evaluation.report import Report, Run
from digitree.core.evaluation.run import evaluate

__all__ = ["Experiment", "Report", "Run", "evaluate"]
