"""The training loop of both networks, on scenes that are generated as it goes."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import cv2
import torch

Batch = tuple[Any, ...]

_SAVE_EVERY = 500
_COOLING = 0.45  # the share of the steps over which the learning rate falls
_FROZEN = 0.08  # the last share, in which batch norm uses its running statistics, as reading does


class Task(NamedTuple):
    network: Callable[[], Any]
    batches: Callable[[Random], Iterator[Batch]]
    losses: Callable[[Any, Batch], Any]
    rate: float


class _Stream(torch.utils.data.IterableDataset):  # type: ignore[misc]
    def __init__(self, task: Task, seed: int) -> None:
        self._batches, self._seed = task.batches, seed

    def __iter__(self) -> Iterator[Batch]:
        cv2.setNumThreads(0)
        return self._batches(Random(self._seed))


def run_halved(network: Any, images: Any, *arguments: Any) -> Any:
    """In bfloat16, unless the processor would have to emulate that."""
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported()):
        return network(images.contiguous(memory_format=torch.channels_last), *arguments)


def train(task: Task, steps: int, checkpoint: Path) -> Any:
    """Carries on from `checkpoint`, if there is one."""
    torch.manual_seed(0)
    torch.set_num_threads(1)  # the other core generates the scenes
    network = task.network().to(memory_format=torch.channels_last)
    # Muon serves the hidden convolutions, as matrices that share their memory.
    hidden = [m for m in network.modules() if isinstance(m, torch.nn.Conv2d)]
    kernels = [
        m.weight for m in hidden if min(m.weight.shape[:2]) >= 16 and m.out_channels % 16 == 0
    ]
    others = [p for p in network.parameters() if all(p is not kernel for kernel in kernels)]
    matrices = [_as_matrix(kernel.detach()) for kernel in kernels]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.05, adjust_lr_fn="match_rms_adamw", ns_steps=4),
        torch.optim.AdamW(others, weight_decay=0, betas=(0.9, 0.98), fused=True),
    ]
    parts, first = [network, *optimisers], 0
    if checkpoint.exists():
        first, *states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    batches = torch.utils.data.DataLoader(
        _Stream(task, first), None, num_workers=1, prefetch_factor=16
    )
    sums, started = 0, time.monotonic()
    for step, batch in zip(range(first + 1, steps + 1), batches, strict=False):
        network.train(step < (1 - _FROZEN) * steps)
        losses = task.losses(network, batch)
        network.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        for optimiser in optimisers:
            share = min(step / 200, 1, (1.005 - step / steps) / _COOLING)
            optimiser.param_groups[0]["lr"] = task.rate * share
            optimiser.step()
        sums += losses.detach()
        if step % _SAVE_EVERY == 0 or step == steps:
            scratch = checkpoint.with_suffix(".new")
            torch.save([step, *(part.state_dict() for part in parts)], scratch)
            scratch.replace(checkpoint)
            means = " ".join(f"{mean:.4f}" for mean in torch.as_tensor(sums) / _SAVE_EVERY)
            seconds, sums = time.monotonic() - started, 0
            print(f"{checkpoint.stem} {step:,} of {steps:,}: {means}, {seconds:.0f} s", flush=True)
    return network.eval()


def _as_matrix(kernel: Any) -> Any:
    return kernel.permute(0, 2, 3, 1).flatten(1)
