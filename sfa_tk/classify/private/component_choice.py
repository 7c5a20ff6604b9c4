"""The choice between the principal components and a few telling ones, if ``pp_range`` is unset.

Each choice is tried by cross-validation of the very classification that was asked for. The
principal components are V2.8's choice, so they stand unless they are clearly worse.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from sfa_tk.classify.private.components import principal_components, telling_components
from sfa_tk.classify.private.gauss_handle import predicted_codes, trained_classifier
from sfa_tk.classify.private.plan import Plan, planned
from sfa_tk.classify.private.trained_sfa import trained_sfa
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.classify.sfaPBootstrap import augmented
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.matlab.arguments import is_nothing, range_size
from sfa_tk.matlab.options import Pars
from sfa_tk.sfa.sfa_execute import outputs

logger = logging.getLogger(__name__)

# The numbers of telling components that are tried.
_SIZES = (1, 2, 4, 8, 16, 32, 64)
_FOLDS = 5
# So many held-out rows show any difference that matters, so large sets need only one fold.
_ENOUGH_ROWS = 400
# A rival must win by so many standard deviations. A few rows can seldom prove that much, so less
# is asked where there is little to lose: it must halve mistakes that are at least this common.
_CLEARLY, _CLEARLY_IF_HALVED, _FAILING = 2.0, 1.5, 0.3
# A trial may have too few components for the outputs that opts asks for or for the user's
# expansion, or its fold may lack the rows that vary. A fault of the whole shows in the real run.
_UNFIT = (ValueError, IndexError)


def chosen_components(data: TrainingSet, plan: Plan) -> tuple[Plan, Whitening | None]:
    """Return the plan to follow, and its components. None stands for the principal ones."""
    count = range_size(plan.pp_range)
    if plan.literal or not is_nothing(plan.opts.pp_range) or count == data.x.shape[1]:
        return plan, None
    rivals = {}
    for size in sorted({min(size, count) for size in _SIZES}):
        with suppress(*_UNFIT):
            rivals[size] = planned(data, plan.opts, size)
    folds = list(_folds(data, count))
    mistakes = _mistakes(folds, plan, telling=False)
    if not _clearly_fewer(np.zeros_like(mistakes), mistakes):
        return plan, None
    telling = {size: _mistakes(folds, rival, telling=True) for size, rival in rivals.items()}
    size = min(telling, key=lambda size: telling[size].sum())
    if not _clearly_fewer(telling[size], mistakes):
        return plan, None
    # Having fewer components is enough for a modest win on a fold, which has fewer rows than the
    # whole. Such a rival must also beat as few principal components.
    modest = 2 * telling[size].sum() > mistakes.sum()
    if modest and not _clearly_fewer(telling[size], _mistakes(folds, rivals[size], telling=False)):
        return plan, None
    logger.info("%d telling components classify better than %d principal ones", size, count)
    return rivals[size], telling_components(data, size, principal_components(data.x))


def _clearly_fewer(mistakes: Array, others: Array) -> bool:
    """Compare two sets of mistakes on the same rows, by McNemar's test."""
    gain, deviation = others.sum() - mistakes.sum(), np.sqrt(np.sum(mistakes != others))
    rescued = 2 * mistakes.sum() <= others.sum() >= _FAILING * len(others)
    return bool(gain > (_CLEARLY_IF_HALVED if rescued else _CLEARLY) * deviation)


class _Fold(NamedTuple):
    """Rows to train on, their components of both kinds, and the rows that are held out."""

    train: TrainingSet
    principal: Whitening
    telling: Whitening
    test: TrainingSet


def _folds(data: TrainingSet, count: int) -> Iterator[_Fold]:
    labels = data.labels
    numbers = np.empty(len(data.x), dtype=np.intp)
    numbers[np.concatenate(labels.members())] = np.arange(len(numbers)) % _FOLDS
    # Every class must keep two rows to train on.
    numbers[labels.counts[labels.codes] <= 2] = -1
    for number in np.unique(numbers[numbers >= 0])[: -(-_ENOUGH_ROWS * _FOLDS // len(numbers))]:
        train, test = _rows(data, numbers != number), _rows(data, numbers == number)
        with suppress(*_UNFIT):
            white = principal_components(train.x)
            telling = telling_components(train, count, white)
            # A copy lets go of the other components, which for wide data are large.
            yield _Fold(train, deepcopy(white.select(slice(count))), telling, test)


def _mistakes(folds: list[_Fold], plan: Plan, telling: bool) -> Array:
    """Mark the held-out rows that the plan gets wrong, on telling or on principal components."""
    wrong = [_predicted(fold, plan, telling) != fold.test.labels.codes for fold in folds]
    return np.concatenate([np.zeros(0, dtype=bool), *wrong])


def _rows(data: TrainingSet, chosen: Array) -> TrainingSet:
    rows = np.flatnonzero(chosen)
    codes = data.labels.codes[rows]
    labels = data.labels._replace(codes=codes, counts=np.bincount(codes))
    return TrainingSet(Subset(data.x, rows), labels)


def _predicted(fold: _Fold, plan: Plan, telling: bool) -> Array:
    """Return the class of each held-out row, or no class if the trial cannot be made."""
    try:
        # The default pars never warn, and leave the user's random generator alone.
        train = augmented(fold.train, plan, Pars())
        # The principal components are those of the rows with their noisy copies, if they get any.
        principal = fold.principal if len(train.x) == len(fold.train.x) else None
        hdl = trained_sfa(train, plan, fold.telling if telling else principal)[0]
        y = outputs(hdl, train.x, "x", plan.gaussdim)
        hdg = trained_classifier(y, "x", train.labels, plan.classifier)[0]
        return predicted_codes(hdg, outputs(hdl, fold.test.x, "x", plan.gaussdim), "x")
    except _UNFIT:
        return np.full(len(fold.test.x), -1)
