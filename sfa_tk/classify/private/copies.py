"""The noisy copies that `pars` asks for: how many, why, and the set that holds them."""

from __future__ import annotations

import logging
import math
import warnings

import numpy as np

from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.classes.gaussian import noisy_copies
from sfa_tk.core.inputs.checks import as_count, as_generator, as_number, as_switch
from sfa_tk.core.inputs.labels import require_class_rows
from sfa_tk.core.inputs.tables import require_finite
from sfa_tk.matlab.options import Pars

logger = logging.getLogger(__name__)


def bootstrapped(data: TrainingSet, dim: int | None, pars: Pars) -> tuple[TrainingSet, str]:
    """Return the set with its copies, and a sentence on them, which is empty if there are none.

    `dim` is the expanded dimension that the rows must support, or None if any number will do.
    """
    count, reason = as_count(pars.ncopies, "pars.ncopies", 0), "pars.ncopies asks for that"
    automatic, alpha = as_switch(pars.doPB, "pars.doPB"), as_number(pars.ncalpha, "pars.ncalpha")
    rows, classes = len(data.x), len(data.labels.classes)
    if dim and not count and rows <= math.ceil(1.2 * (dim + classes)):
        if automatic:
            count = max(math.ceil(alpha * (dim + classes)) - rows, 0)
            reason = f"{rows} rows are too few for {dim} dimensions and {classes} classes"
        else:
            warnings.warn(
                f"N = {rows} training rows are too few for D_x + K = {dim + classes}, so SFA will "
                "overfit. Set pars.doPB = 1, or lower opts.pp_range.",
                stacklevel=3,
            )
    note = ""
    if count:
        note = f"Added {count} noisy {'copy' if count == 1 else 'copies'}, because {reason}."
        logger.info(note)
    return with_copies(data, count, pars), note


def with_copies(data: TrainingSet, count: int, pars: Pars) -> TrainingSet:
    """Return the set with `count` copies. Without any, it is the set itself."""
    method = as_count(pars.ncmethod, "pars.ncmethod", 1, 3)
    strength = as_number(pars.ncsigma, "pars.ncsigma")
    sort, rng = as_switch(pars.ncsort, "pars.ncsort"), as_generator(pars.seed, "pars.seed")
    if not count:
        return data
    if method == 3 or len(data.x) < 2:
        require_class_rows(data.labels, "realclass")
    require_finite(data.x, "x")
    sources, copies = noisy_copies(data.x, "x", data.labels, count, strength, method, rng)
    x = np.concatenate([data.x[:], copies], dtype=np.float64)
    codes = np.concatenate([data.labels.codes, data.labels.codes[sources]])
    if sort:
        order = np.argsort(codes, kind="stable")
        x, codes = x[order], codes[order]
    return TrainingSet(x, data.labels._replace(codes=codes, counts=np.bincount(codes)))
