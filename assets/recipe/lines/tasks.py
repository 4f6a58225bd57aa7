"""What each network is shown, and what it is scored on."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from digitree.assets.recipe.lines.glyphs import Glyphs
from digitree.assets.recipe.lines.line_scenes import LineScene, line_scene
from digitree.assets.recipe.lines.networks import LineNetwork, PageNetwork
from digitree.assets.recipe.lines.page_scenes import SHAPES, page_scene
from digitree.assets.recipe.lines.training import Batch, Task, run_halved
from digitree.core.pages.networks import ALPHABET, CELL, FRAME, OFFSET_UNIT, STRIP_HEIGHT

_WIDTHS = (48, 64, 80, 96, 112, 128, 160, 192, 256, 320)
_COLUMNS_A_BATCH = 4096


def line_task(glyphs: Glyphs) -> Task:
    return Task(LineNetwork, partial(_line_batches, glyphs), _line_losses, 1.5e-3)


def page_task(glyphs: Glyphs) -> Task:
    return Task(PageNetwork, partial(_page_batches, glyphs), _page_losses, 3e-3)


def _line_batches(glyphs: Glyphs, random: Random) -> Iterator[Batch]:
    waiting = defaultdict(list)
    while True:
        scene = line_scene(glyphs, random)
        width = next(width for width in _WIDTHS if width >= scene.image.shape[1])
        waiting[width].append(scene)
        if len(waiting[width]) == _COLUMNS_A_BATCH // width:
            yield _line_batch(waiting.pop(width), width, random)


def _line_batch(scenes: list[LineScene], width: int, random: Random) -> Batch:
    planes = np.zeros((len(scenes), 4, STRIP_HEIGHT, width), np.float32)
    planes[:, 3] = np.nan
    allowed = np.zeros((len(scenes), width // FRAME, len(ALPHABET) + 1), bool)
    allowed[..., -1] = True
    for row, scene in enumerate(scenes):
        start = random.randint(0, width - scene.image.shape[1])
        stop = start + scene.image.shape[1]
        planes[row, :, :, start:stop] = scene.image, scene.number_ink, scene.word_ink, scene.offsets
        for character, (left, right) in zip(scene.text, scene.spans, strict=True):
            first, last = (max(round((start + x) / FRAME), 0) for x in (left, right))
            allowed[row, first:last, ALPHABET.index(character)] = True
    labels = [ALPHABET.index(character) for scene in scenes for character in scene.text]
    return planes, allowed, np.array(labels, np.int64), np.array([len(s.text) for s in scenes])


def _line_losses(network: Any, batch: Batch) -> Any:
    planes, allowed, labels, lengths = batch
    mapped = len(planes) // 3  # the maps are the easier task, and cost as much as a third
    scores, maps = run_halved(network, planes[:, :1], mapped)
    # A character may be read only near its middle, which is where its pixels point.
    logs = (scores.float().log_softmax(2) - 30 * ~allowed).transpose(0, 1)
    frames = torch.full_like(lengths, len(logs))
    text = functional.ctc_loss(logs, labels, frames, lengths, len(ALPHABET), "sum", True)
    # PyTorch's CTC gradient assumes that each frame sums to 1. This takes that term out again.
    total = logs.exp().sum()
    text = (text - total + total.detach()) / 128

    maps, truth = maps.float(), planes[:mapped]
    ink = functional.binary_cross_entropy_with_logits(maps[:, :2], truth[:, 1:3])
    known = truth[:, 3].isfinite() * truth[:, 1]
    gaps = functional.smooth_l1_loss(
        maps[:, 2], truth[:, 3].nan_to_num() / OFFSET_UNIT, reduction="none", beta=0.2
    )
    return torch.stack([text, 3 * ink, 0.5 * (gaps * known).sum() / (known.sum() + 1)])


def _page_batches(glyphs: Glyphs, random: Random) -> Iterator[Batch]:
    """Small pictures are laid out on squares like the large ones, so that each batch has all."""
    small, wide, square = SHAPES
    while True:
        images = np.zeros((12, 2, *square), np.float32)
        truths = np.zeros((12, 5, square[0] // CELL, square[1] // CELL), np.float32)
        for row in range(12):
            tiles = [(0, 0, square)] if row < 6 else [(0, 0, wide), (96, 0, wide)]
            if row >= 9:
                tiles = [(top, left, small) for top in (0, 56, 112) for left in (0, 96)]
            for top, left, shape in tiles:
                scene = page_scene(glyphs, random, shape)
                for batch, part, step in ((images, scene.image, 1), (truths, scene.truth, CELL)):
                    place = batch[row, :, top // step :, left // step :]
                    place[:, : part.shape[1], : part.shape[2]] = part
        yield images, truths


def _page_losses(network: Any, batch: Batch) -> Any:
    images, truth = batch
    maps = run_halved(network, images).float()
    middles, cross_entropy = truth[:, 0], functional.binary_cross_entropy_with_logits
    found = cross_entropy(
        maps[:, 0], middles.nan_to_num(), middles.isfinite() * (1 + (middles == 1))
    )
    on_line = (truth[:, 1] != 0) / ((truth[:, 1] != 0).sum() + 1)
    gaps = functional.smooth_l1_loss(maps[:, 1:4], truth[:, 1:4], reduction="none", beta=0.05).sum(
        1
    )
    light = cross_entropy(maps[:, 4], truth[:, 4], reduction="none")
    return torch.stack([8 * found, (gaps * on_line).sum(), 0.5 * (light * on_line).sum()])
