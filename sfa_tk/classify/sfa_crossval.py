"""Cross-validation of SFA classification."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.classify.private.classification import error_rates, predictions, trained_models
from sfa_tk.classify.private.result import Result, print_error_rates
from sfa_tk.classify.private.training_set import (
    TrainingSet,
    numbers_only,
    require_described,
    training_set,
)
from sfa_tk.core.classes.folds import assign_folds
from sfa_tk.core.inputs.checks import as_count, as_generator, as_switch
from sfa_tk.core.inputs.labels import as_labels
from sfa_tk.core.inputs.tables import require_finite
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.options import Opts, Pars


@numbers_only()
def sfa_crossval(
    x: ArrayLike,
    realclass: ArrayLike,
    opts: Mapping[str, Any] | None = None,
    pars: Mapping[str, Any] | None = None,
    groups: ArrayLike | None = None,
) -> Result:
    """Predict each row with a model of `sfa_classify` that was trained on the other folds.

    Each model chooses its components and makes its noisy copies from its own training rows, so it
    learns nothing of the rows that test it. Nothing is saved or drawn.

    Parameters
    ----------
    x : array_like, shape (n, d)
        The rows.
    realclass : array_like, shape (n,)
        Their labels, numbers or strings. Each fold gets its share of every class.
    opts : dict, optional
        See `optsDefault`.
    pars : dict, optional
        ``nfolds`` is the number of folds, unless there are fewer rows or groups. ``seed`` draws
        the folds and the copies, and ``tstvarseed=1`` draws fresh folds each time.
    groups : array_like, shape (n,), optional
        The person or session of each row. A group stays in one fold. The default is
        ``opts.groups``, which `dataLoad` fills in from ``pars.group``.

    Returns
    -------
    Result
        ``predT`` and ``predXT`` (each row's prediction with and without SFA), ``errtst`` (their
        error rates), ``errtrn`` (the means over the folds' training sets) and ``folds`` (each row's
        fold, from 1).

    See Also
    --------
    sfa_classify, mk_confmat

    Examples
    --------
    >>> from sfa_tk import dataLoad, mk_confmat, sfa_crossval
    >>> x, realclass, *_, opts = dataLoad({"verbose": 0}, {"dataset": "libras", "tstfrac": 0})
    >>> res = sfa_crossval(x, realclass, opts, {"nfolds": 5})
    >>> confmat, classerr = mk_confmat(realclass, res.predT, opts.nclass, opts.classes)
    >>> int(confmat.sum()), bool(res.errtst[0] < res.errtst[1])
    (360, True)
    """
    opts, pars = Opts(opts), Pars(pars)
    verbose, data = as_switch(opts.verbose, "opts.verbose"), training_set(x, realclass)
    require_described(data, opts)
    require_finite(data.x, "x")
    truth, groups = data.realclass, _checked_groups(groups, opts, pars, len(data.x))
    pars.seed = as_generator(pars.seed, "pars.seed")
    fresh = as_switch(pars.tstvarseed, "pars.tstvarseed")
    count = as_count(pars.nfolds, "pars.nfolds", 2)
    folds = assign_folds(truth, groups, count, np.random.default_rng() if fresh else pars.seed)
    res = Result(predT=truth.copy(), predXT=truth.copy(), folds=folds + 1)
    errtrn, note = [], ""
    for fold in range(folds.max() + 1):
        tested = np.flatnonzero(folds == fold)
        model, copies_note = trained_models(_without(data, tested), opts, pars)
        found = predictions(model.hdl, model.hdg, model.hdgx, Subset(data.x, tested), None)
        res.predT[tested], res.predXT[tested] = found.predT, found.predXT
        errtrn.append(model.errtrn)
        note = note or (copies_note and f"Fold {fold + 1}, for example: {copies_note}")
    res.update(errtrn=np.mean(errtrn, axis=0), errtst=error_rates(truth, res.predT, res.predXT))
    if verbose:
        whole = "" if groups is None else " of whole groups"
        print(f"Cross-validation in {len(errtrn)} folds{whole}")
        print_error_rates(res, note, "held-out rows")
    return res


def _checked_groups(groups: Any, opts: Opts, pars: Pars, rows: int) -> Array | None:
    for name, given in ("groups", groups), ("opts.groups", opts.groups):
        if not is_nothing(given):
            return as_labels(given, name, rows)
    if not is_nothing(pars.group):
        raise ValueError(
            "pars.group names a column of groups, but opts.groups is not set. Pass the opts that "
            "dataLoad returned, or each row's group as groups."
        )
    return None


def _without(data: TrainingSet, tested: Array) -> TrainingSet:
    """Return the other rows, less any class of which they hold too few to be learnt."""
    classes, codes, counts = data.labels
    learnable = counts - np.bincount(codes[tested], minlength=len(counts)) >= 2
    if learnable.sum() < 2:
        raise ValueError(
            "Without one of the folds, fewer than two classes have two rows to train on. Add rows "
            "or groups to the classes, or raise pars.nfolds."
        )
    if not learnable.all():
        warnings.warn(
            f"The classes {classes[~learnable].tolist()} have fewer than two rows outside one "
            "fold, so their rows in it count as errors. Add rows or groups to them.",
            stacklevel=4,
        )
    rows = np.setdiff1d(np.flatnonzero(learnable[codes]), tested)
    return TrainingSet(Subset(data.x, rows), data.labels.only(rows))
