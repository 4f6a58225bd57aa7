"""Trains the small convolutional network whose layers become the `shape` coordinates."""

import math
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from digitree.assets.recipe.samples import NOT_A_DIGIT
from digitree.core.features.grid import FULL_SIZE
from digitree.core.features.ink import Bitmap

# (kernel side, stride, channels) of each convolution. Both stacks end on 4×4 cells.
CONVOLUTIONS = {
    32: [(5, 2, 32), (3, 1, 32), (3, 2, 64), (3, 1, 64), (3, 2, 96)],
    8: [(3, 1, 32), (3, 1, 48), (3, 2, 64), (3, 1, 96)],
}
HIDDEN = 128
BATCH = 128


def train_shape(grids: Bitmap, labels: Bitmap, size: int, steps: int) -> Any:
    """A network that tells the ten digits apart, and digits from other ink."""
    torch.manual_seed(size)
    torch.set_num_threads(1)  # the two grids train side by side
    network = _network(size).to(memory_format=torch.channels_last)
    optimiser = torch.optim.SGD(
        network.parameters(), momentum=0.9, nesterov=True, weight_decay=2e-4, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 0.12, steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    images, targets = torch.from_numpy(grids), torch.from_numpy(labels).long()
    order = torch.cat([torch.randperm(len(grids)) for _ in range(steps * BATCH // len(grids) + 1)])
    # Where the processor has no bfloat16, emulating it is far slower than float32.
    halved = torch.cpu._is_avx512_bf16_supported()
    for step in trange(steps, desc=f"training {size}×{size}", disable=None):
        batch = order[step * BATCH : (step + 1) * BATCH]
        inputs = functional.avg_pool2d(_jitter(images[batch], size), FULL_SIZE // size)
        with torch.autocast("cpu", torch.bfloat16, enabled=halved):
            outputs = network(inputs.contiguous(memory_format=torch.channels_last))
        optimiser.zero_grad()
        _loss(outputs.float(), targets[batch]).backward()
        optimiser.step()
        schedule.step()
    return network.eval().requires_grad_(False)


def _network(size: int) -> Any:
    layers, inputs = [], 1
    for side, stride, channels in CONVOLUTIONS[size]:
        convolution = nn.Conv2d(inputs, channels, side, stride, side // 2, bias=False)
        layers += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
        inputs = channels
    layers += [nn.Conv2d(inputs, HIDDEN, 4, bias=False), nn.BatchNorm2d(HIDDEN), nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(HIDDEN, NOT_A_DIGIT + 1))


def _loss(outputs: Any, targets: Any) -> Any:
    """Which digit and whether a digit are learned apart, so that a sloppy digit keeps its class."""
    other = targets == NOT_A_DIGIT
    which = functional.cross_entropy(
        outputs[:, :NOT_A_DIGIT], targets, ignore_index=NOT_A_DIGIT, label_smoothing=0.02
    )
    whether = functional.binary_cross_entropy_with_logits(outputs[:, NOT_A_DIGIT], other.float())
    return which + 0.5 * whether


def _jitter(grids: Any, size: int) -> Any:
    """A fresh small warp of each grid, so that no sample is seen twice."""
    count = len(grids)
    strength = torch.rand(count, 1, 1, 1) * (1.0 if size == FULL_SIZE else 0.6)
    bends = torch.randn(count, 2, 4, 4) * 0.075
    line = torch.linspace(-1, 1, FULL_SIZE) * (1 - 1 / FULL_SIZE)
    knots = torch.linspace(-1, 1, 4)
    lean = torch.randn(count, 2, 2, 1, 1) * 0.11
    bends += lean[:, :, 0] * knots + lean[:, :, 1] * knots[:, None]
    spread = torch.cos((line[:, None] - knots).clamp(-2 / 3, 2 / 3) * (0.75 * math.pi)) ** 2
    field = spread @ (bends * strength) @ spread.T
    field += torch.stack(torch.meshgrid(line, line, indexing="xy"))
    return functional.grid_sample(
        grids[:, None] / 255.0, field.permute(0, 2, 3, 1), align_corners=False
    )
