"""The Evaluate tab: k-NN experiments on labelled data."""

from digitree.gui.evaluate.tab import EvaluateTab

__all__ = ["EvaluateTab"]
