"""Prints the tables on teaching in docs/teaching.md.

python tests/bench/teaching.py [EVAL_FOLDER] [--orders N]
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from accuracy import is_sure, is_wrong, row, table
from drawn_sets import DEFAULT_FOLDER, load, read

from digitree.core import Recognizer, SampleStore

WRITERS = ("unipen-digits", "pen-crohme", "mouse", "pen-digilets", "pen-pendigits")
TAUGHT = 2  # samples of each digit
SYMBOLS, SYMBOL_SAMPLES, ALPHABETS = 8, 10, 20


class Stores:
    def __init__(self, folder):
        self._folders = (Path(folder, str(number)) for number in count())

    def of(self, samples, key="text"):
        store = SampleStore(next(self._folders))
        for sample in samples:
            store.add(sample["strokes"], sample[key])
        return store


def grouped(samples, key):
    groups = defaultdict(list)
    for sample in samples:
        groups[sample[key]].append(sample)
    return groups


def first_and_later(samples, key, first):
    groups = grouped(samples, key).values()
    return [s for g in groups for s in g[:first]], [s for g in groups for s in g[first:]]


def shuffled(samples, seed):
    """Seed 0 keeps the order of the file."""
    order = np.random.default_rng(seed).permutation(len(samples))
    return [samples[n] for n in order] if seed else samples


def carry_over(folder, stores, orders):
    plain, numbers = Recognizer(), grouped(load(folder, "numbers"), "writer")
    table("writers", "later digits", "errors before", "after", "wrong and sure, before", "after")
    on_numbers, on_others = np.zeros((2, 5), int)

    def counts(recognizer, samples):
        for sample in samples:
            if "plain" not in sample:
                sample["plain"] = read(plain, sample)
            readings = sample["plain"], read(recognizer, sample)
            wrong = [is_wrong(sample, reading) for reading in readings]
            yield 1, *wrong, *(w and is_sure(r) for w, r in zip(wrong, readings, strict=True))

    for name in WRITERS:
        total = np.zeros(5, int)
        for writer, samples in grouped(load(folder, name), "writer").items():
            for seed in range(orders):
                taught, later = first_and_later(shuffled(samples, seed), "text", TAUGHT)
                recognizer = Recognizer(store=stores.of(taught))
                total += sum(map(np.array, counts(recognizer, later)))
                if name == "pen-crohme":
                    on_numbers += sum(map(np.array, counts(recognizer, numbers[writer])))
                if name in WRITERS[:2]:
                    one = Recognizer(store=stores.of(taught[:1]))
                    on_others += sum(map(np.array, counts(one, later)))
        row(name, *(f"{number:,}" for number in total))
    row("whole numbers by CROHME's writers", *(f"{number:,}" for number in on_numbers))
    row("UNIPEN and CROHME, with only one sample taught", *(f"{number:,}" for number in on_others))


def slips(folder, stores):
    """Each writer's first 1 is taught as a 2."""
    outcomes = Counter()
    for name in WRITERS[:2]:
        for samples in grouped(load(folder, name), "writer").values():
            ones = [sample for sample in samples if sample["text"] == "1"]
            recognizer = Recognizer(store=stores.of({**one, "text": 2} for one in ones[:1]))
            for reading in (read(recognizer, one) for one in ones[1:]):
                outcomes[reading.text == "2", reading.text == "2" and is_sure(reading)] += 1
    table("a 1 taught as a 2", "the writer's later 1s", "read as 2", "as a sure 2")
    row(
        "UNIPEN and CROHME",
        f"{outcomes.total():,}",
        outcomes[1, 0] + outcomes[1, 1],
        outcomes[1, 1],
    )


def alphabets(folder, stores):
    samples = load(folder, "not-digits")
    names = sorted(grouped(samples, "symbol"))
    choices = {
        '`references="none"`, `gradients`': {"references": "none", "features": "gradients"},
        '`references="none"`, `shape`': {"references": "none"},
        '`references="none"`, `pixels`': {"references": "none", "features": "pixels"},
        "the default settings": {},
    }
    scores = defaultdict(list)
    for seed in range(1, ALPHABETS + 1):
        chosen = shuffled(names, seed)[:SYMBOLS]
        own = shuffled([sample for sample in samples if sample["symbol"] in chosen], seed)
        taught, later = first_and_later(own, "symbol", SYMBOL_SAMPLES)
        store = stores.of(taught, "symbol")
        for name, settings in choices.items():
            recognizer = Recognizer(store=store, **settings)
            readings = [read(recognizer, sample) for sample in later]
            right = np.equal([r.text for r in readings], [s["symbol"] for s in later])
            sure = np.array([is_sure(reading) for reading in readings])
            scores[name].append([right.mean(), sure.mean(), (sure & ~right).mean()])
    table("eight new symbols", "right", "in the worst alphabet", "sure", "wrong among the sure")
    for name, values in scores.items():
        right, sure, silent = 100 * np.array(values).T
        row(name, right.mean(), right.min(), sure.mean(), 100 * silent.sum() / sure.sum())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--orders", type=int, default=1, help="ways to pick the taught samples")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        made = Stores(scratch)
        carry_over(arguments.folder, made, arguments.orders)
        slips(arguments.folder, made)
        alphabets(arguments.folder, made)
