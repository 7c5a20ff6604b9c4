"""The choice between the principal components and a few telling ones, if ``pp_range`` is unset.

Each choice is tried by cross-validation of the very classification that was asked for. The
principal components are V2.8's choice, so they stand unless they are clearly worse.
"""

from __future__ import annotations

import logging
from contextlib import suppress

import numpy as np

from sfa_tk.classify.components import telling_components
from sfa_tk.classify.gauss_handle import predicted_codes, trained_classifier
from sfa_tk.classify.plan import Plan, planned
from sfa_tk.classify.sfaPBootstrap import augmented
from sfa_tk.classify.trained_sfa import trained_sfa
from sfa_tk.classify.training_set import TrainingSet
from sfa_tk.core.inputs.views import Array, Subset, Table
from sfa_tk.core.spaces.whitening import Whitening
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
# is asked of one that halves the mistakes.
_CLEARLY, _CLEARLY_IF_HALVED = 2.0, 1.5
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
    principal, telling = _held_out_mistakes(data, plan, rivals)
    size = min(telling, key=lambda size: telling[size].sum())
    if not _clearly_fewer(telling[size], principal):
        return plan, None
    logger.info("%d telling components classify better than %d principal ones", size, count)
    return rivals[size], telling_components(data, size)


def _clearly_fewer(mistakes: Array, others: Array) -> bool:
    """Compare two sets of mistakes on the same rows, by McNemar's test."""
    gain, deviation = others.sum() - mistakes.sum(), np.sqrt(np.sum(mistakes != others))
    halved = 2 * mistakes.sum() <= others.sum()
    return bool(gain > (_CLEARLY_IF_HALVED if halved else _CLEARLY) * deviation)


def _held_out_mistakes(
    data: TrainingSet, plan: Plan, rivals: dict[int, Plan]
) -> tuple[Array, dict[int, Array]]:
    """Mark the rows that the principal components get wrong, and those that each rival does."""
    x, labels = data
    folds = np.empty(len(x), dtype=np.intp)
    folds[np.concatenate(labels.members())] = np.arange(len(x)) % _FOLDS
    # Every class must keep two rows to train on.
    folds[labels.counts[labels.codes] <= 2] = -1
    principal, telling = np.zeros(len(x), bool), {size: np.zeros(len(x), bool) for size in rivals}
    for fold in np.unique(folds[folds >= 0])[: -(-_ENOUGH_ROWS * _FOLDS // len(x))]:
        held, kept = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        train, test = _rows(data, kept), Subset(x, held)
        with suppress(*_UNFIT):
            white = telling_components(train, max(rivals))
            principal[held] = _predicted(train, plan, None, test) != labels.codes[held]
            for size, rival in rivals.items():
                predicted = _predicted(train, rival, white.select(slice(size)), test)
                telling[size][held] = predicted != labels.codes[held]
    return principal, telling


def _rows(data: TrainingSet, rows: Array) -> TrainingSet:
    codes = data.labels.codes[rows]
    labels = data.labels._replace(codes=codes, counts=np.bincount(codes))
    return TrainingSet(Subset(data.x, rows), labels)


def _predicted(train: TrainingSet, plan: Plan, white: Whitening | None, test: Table) -> Array:
    """Return the class of each test row, or no class if the trial cannot be made."""
    try:
        # The default pars never warn, and leave the user's random generator alone.
        train = augmented(train, plan, Pars())
        hdl = trained_sfa(train, plan, white)[0]
        y = outputs(hdl, train.x, "x", plan.gaussdim)
        hdg = trained_classifier(y, "x", train.labels, plan.classifier)[0]
        return predicted_codes(hdg, outputs(hdl, test, "x", plan.gaussdim), "x")
    except _UNFIT:
        return np.full(len(test), -1)
