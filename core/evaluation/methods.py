"""The experiments that score every method on the same test samples."""

from dataclasses import replace

from digitree.core.evaluation.experiment import Experiment
from digitree.core.model.methods import METHODS

_SPLIT = 0.8


def preset_methods(data: Experiment) -> tuple[Experiment, ...]:
    """One for each of METHODS, with the test data, k and p of `data`.

    Where that data is a method's references too, all methods are tested on one part of it.
    """
    is_shared = any(data.data == method.settings.references for method in METHODS)
    experiments = []
    for method in METHODS:
        chosen = method.settings
        splits = chosen.references == data.data
        experiments.append(
            replace(
                data,
                train=None if splits else chosen.references,
                split=_SPLIT if splits else None,
                skip=_SPLIT if is_shared and not splits else None,
                by_writer=False,
                rescale=chosen.features == "raw" and not splits,
                grid=chosen.grid,
                features=chosen.features,
                vote=chosen.vote,
                search=(chosen.search,),
                split_rule="variance",
            )
        )
    return tuple(experiments)
