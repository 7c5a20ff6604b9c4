"""The parametric bootstrap, applied when there are too few training rows."""

from __future__ import annotations

import logging
import math
import warnings
from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.add_noisy_copies import as_arrays, with_copies
from sfa_tk.classify.private.plan import Plan, planned
from sfa_tk.classify.private.training_set import TrainingSet, training_set
from sfa_tk.core.inputs.checks import as_count, as_number, as_switch
from sfa_tk.core.inputs.labels import require_classes
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.options import Opts, Pars

logger = logging.getLogger(__name__)


def sfaPBootstrap(
    realclass: ArrayLike,
    x: ArrayLike,
    opts: Mapping[str, Any] | None = None,
    pars: Mapping[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Add noisy copies if the training set is too small for the expanded dimension.

    With D expanded dimensions and K classes, a set of at most ⌈1.2 (D + K)⌉ rows grows to
    ⌈ncalpha (D + K)⌉ rows.

    Parameters
    ----------
    realclass : array_like, shape (n,)
        The labels.
    x : array_like, shape (n, d)
        The rows.
    opts : dict, optional
        ``deg``, ``pp_range`` and any ``expansion`` give D.
    pars : dict, optional
        ``doPB=0`` warns instead of adding. ``ncopies`` above 0 asks for that many copies in any
        case. See `add_noisy_copies` for the noise.

    Returns
    -------
    realclass : ndarray
    x : ndarray
        The original rows come first, unless ``pars.ncsort`` is 1.

    See Also
    --------
    add_noisy_copies, sfa_classify
    """
    data = training_set(x, realclass)
    require_classes(data.labels, "realclass")
    return as_arrays(bootstrapped(data, planned(data, Opts(opts)).dim, Pars(pars)))


def augmented(data: TrainingSet, plan: Plan, pars: Pars) -> TrainingSet:
    """Return the set that a classification trains on. Shrinkage replaces the automatic copies."""
    if plan.shrinkage == 0:
        return bootstrapped(data, plan.dim, pars)
    return with_copies(data, as_count(pars.ncopies, "pars.ncopies", 0), pars)


def bootstrapped(data: TrainingSet, dim: int, pars: Pars) -> TrainingSet:
    """Return the set with the copies that `pars` and the expanded dimension call for."""
    count, automatic = as_count(pars.ncopies, "pars.ncopies", 0), as_switch(pars.doPB, "pars.doPB")
    alpha = as_number(pars.ncalpha, "pars.ncalpha")
    rows, needed = len(data.x), dim + len(data.labels.classes)
    if not count and rows <= math.ceil(1.2 * needed):
        if automatic:
            count = max(math.ceil(alpha * needed) - rows, 0)
        else:
            warnings.warn(
                f"N = {rows} training rows are too few for D_x + K = {needed}, so SFA will "
                "overfit. Set pars.doPB = 1, or lower opts.pp_range.",
                stacklevel=3,
            )
    if count:
        logger.info("Adding %d noisy copies to %d training rows", count, rows)
    return with_copies(data, count, pars)
