"""Saving a PyTorch network as ONNX."""

import warnings
from pathlib import Path
from typing import Any

import torch


def export(module: Any, path: Path, shape: tuple[int, ...], free: dict[int, str]) -> None:
    """`free` names the axes of the input that may have any length."""
    with warnings.catch_warnings(action="ignore"):  # the newer exporter needs more packages
        torch.onnx.export(
            module.eval(),
            (torch.zeros(shape),),
            path,
            input_names=["images"],
            dynamic_axes={"images": free},
            dynamo=False,
        )
