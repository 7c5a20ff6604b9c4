"""Append noisy copies of the training rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.classify.private.training_set import TrainingSet, training_set
from sfa_tk.core.classes.bootstrap import noisy_copies
from sfa_tk.core.inputs.checks import as_count, as_generator, as_number, as_switch
from sfa_tk.core.inputs.labels import require_class_rows
from sfa_tk.core.inputs.tables import require_finite
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.options import Pars


def add_noisy_copies(
    realclass: ArrayLike, x: ArrayLike, pars: Mapping[str, Any] | None = None
) -> tuple[Array, Array]:
    """Append exactly ``pars.ncopies`` noisy rows to a training set.

    The copies stem from whole passes over the rows, and the rest from rows drawn without
    replacement. Each keeps its row's class, and is a centre plus ``ncsigma * σ * N(0, 1)``.

    Parameters
    ----------
    realclass : array_like, shape (n,)
        The labels.
    x : array_like, shape (n, d)
        The rows.
    pars : dict
        ``ncopies``, ``ncsigma``, ``ncsort``, ``seed`` and ``ncmethod``: 1 centres on the row and
        2 on its class mean, both with each column's overall σ; 3 uses the class's mean and σ.

    Returns
    -------
    realclass : ndarray, shape (n + ncopies,)
    x : ndarray, shape (n + ncopies, d)

    See Also
    --------
    sfaPBootstrap

    Examples
    --------
    >>> from sfa_tk import add_noisy_copies
    >>> realclass, x = add_noisy_copies(list("aabb"), [[0], [1], [8], [9]], {"ncopies": 4})
    >>> "".join(realclass), x.shape
    ('aabbaabb', (8, 1))
    """
    pars = Pars(pars)
    count = as_count(pars.ncopies, "pars.ncopies", 0)
    data = with_copies(training_set(x, realclass), count, pars)
    if pars.ncsort and not count:
        return as_arrays(data, np.concatenate(data.labels.members()))
    return as_arrays(data)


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


def as_arrays(data: TrainingSet, order: slice | Array = slice(None)) -> tuple[Array, Array]:
    """Return labels and rows that share no memory with the caller's."""
    require_finite(data.x, "x")
    return data.realclass[order], np.array(data.x[order], dtype=np.float64)
