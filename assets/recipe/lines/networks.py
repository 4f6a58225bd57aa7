"""The two networks: one finds lines of writing, and one reads them."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from digitree.assets.recipe.exporting import export
from digitree.core.pages.networks import ALPHABET, STRIP_HEIGHT


def _convolution(inputs: int, outputs: int, side: Any = 3, stride: Any = 1, **more: Any) -> Any:
    more.setdefault("padding", 1)
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, side, stride, bias=False, **more),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class LineNetwork(nn.Module):  # type: ignore[misc]
    """Scores for the characters along a line, and whose ink each pixel is."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_convolution(1, 16, 4, 2), _convolution(16, 32))
        self.to_middle = _convolution(32, 64, stride=2)
        self.middle = nn.Sequential(_convolution(64, 64), _convolution(64, 64))
        self.to_coarse = _convolution(64, 96, stride=(2, 1))
        self.coarse = nn.Sequential(_convolution(96, 96), _convolution(96, 96))
        self.to_line = _convolution(96, 192, (5, 1), padding=0)
        self.along = nn.ModuleList(
            _convolution(192, 192, (1, 3), padding=(0, step), dilation=(1, step))
            for step in (1, 2, 4, 8, 1)
        )
        self.scores = nn.Conv2d(192, 2 * (len(ALPHABET) + 1), 1)
        self.from_line = nn.Conv2d(192, 32, 1)
        self.from_coarse = nn.Conv2d(96, 32, 1)
        self.from_middle = nn.Conv2d(64, 32, 1)
        self.up_middle = _convolution(32, 32)
        self.up_fine = _convolution(32, 16)
        self.pixels = nn.Conv2d(16, 12, 1)

    def forward(self, images: Any, mapped: int | None = None) -> tuple[Any, Any]:
        """Scores by frame; and for the first `mapped` images, number ink, word ink and offsets."""
        fine = self.fine(images)
        middle = self.to_middle(fine)
        middle = middle + self.middle(middle)
        coarse = self.to_coarse(middle)
        coarse = coarse + self.coarse(coarse)
        line = self.to_line(coarse)
        for layer in self.along:
            line = line + layer(line)
        scores = self.scores(line).permute(0, 2, 3, 1).reshape(len(images), -1, len(ALPHABET) + 1)

        if mapped:  # a plain slice would send its gradient back in a slow memory layout
            fine, middle, coarse, line = (
                part.movedim(1, 3)[:mapped].movedim(3, 1) for part in (fine, middle, coarse, line)
            )
        maps = self.from_line(line) + self.from_coarse(coarse)
        maps = functional.interpolate(maps, scale_factor=(2.0, 1.0)) + self.from_middle(middle)
        maps = functional.interpolate(self.up_middle(torch.relu(maps)), scale_factor=2.0) + fine
        return scores, functional.pixel_shuffle(self.pixels(self.up_fine(maps)), 2)


class PageNetwork(nn.Module):  # type: ignore[misc]
    """For every 4×4 pixels: whether a line's middle runs there, and its height, slope and ink."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            _convolution(2, 16, 4, 2), _convolution(16, 32, stride=2), _convolution(32, 32)
        )
        self.middle = nn.Sequential(_convolution(32, 48, stride=2), _convolution(48, 48))
        self.coarse = nn.Sequential(
            _convolution(48, 64, stride=2),
            _convolution(64, 64),
            _convolution(64, 64, padding=2, dilation=2),
            _convolution(64, 48, 1, padding=0),
        )
        self.up_middle = _convolution(48, 32)
        self.up_fine = _convolution(32, 32)
        self.maps = nn.Conv2d(32, 5, 1)

    def forward(self, images: Any) -> Any:
        fine = self.fine(images)
        middle = self.middle(fine)
        maps = middle + functional.interpolate(self.coarse(middle), scale_factor=2.0)
        maps = fine + functional.interpolate(self.up_middle(maps), scale_factor=2.0)
        return self.maps(self.up_fine(maps))


class _Decoded(nn.Module):  # type: ignore[misc]
    """The line network's outputs as probabilities, ink from 0 to 1, and offsets."""

    def __init__(self, network: LineNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, images: Any) -> tuple[Any, Any, Any]:
        scores, maps = self.network(images)
        return scores.softmax(2), maps[:, :2].sigmoid(), maps[:, 2]


def export_line(network: LineNetwork, path: Path) -> None:
    export(_Decoded(network), path, (1, 1, STRIP_HEIGHT, 64), {3: "width"})


def export_page(network: PageNetwork, path: Path) -> None:
    export(network, path, (1, 2, 64, 64), {2: "height", 3: "width"})
