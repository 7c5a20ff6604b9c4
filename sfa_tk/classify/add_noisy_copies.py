"""Append noisy copies of the training rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.classify.private.copies import with_copies
from sfa_tk.classify.private.training_set import training_set
from sfa_tk.core.inputs.checks import as_count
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
        return data.as_arrays(np.concatenate(data.labels.members()))
    return data.as_arrays()
