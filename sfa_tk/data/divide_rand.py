"""A random split into training and test rows."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.checks import as_generator, as_number, as_switch
from sfa_tk.core.inputs.labels import as_labels
from sfa_tk.core.inputs.tables import as_table, require_finite
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.options import Pars


def divide_rand(
    x: ArrayLike, realclass: ArrayLike, pars: Mapping[str, Any] | None = None
) -> tuple[Array, Array, Array, Array]:
    """Set ⌊N * tstfrac⌋ + 1 random rows aside for testing. Both parts keep the order of the rows.

    Parameters
    ----------
    x : array_like, shape (n, d)
        The rows.
    realclass : array_like, shape (n,)
        Their labels.
    pars : dict, optional
        ``tstfrac`` and ``seed``; ``tstvarseed=1`` draws a fresh split each time.

    Returns
    -------
    x, xtst, realclass, realc_tst : ndarray

    Examples
    --------
    >>> from sfa_tk import divide_rand
    >>> [len(part) for part in divide_rand(range(10), list("ababababab"), {"tstfrac": 0.2})]
    [7, 3, 7, 3]
    """
    pars, table = Pars(pars), as_table(x, "x")
    labels = as_labels(realclass, "realclass", len(table))
    require_finite(table, "x")
    count = math.floor(len(table) * as_number(pars.tstfrac, "pars.tstfrac", 0, 1)) + 1
    if count >= len(table):
        raise ValueError(
            f"pars.tstfrac = {pars.tstfrac} leaves none of the {len(table)} rows for training. "
            "Lower it."
        )
    fresh = as_switch(pars.tstvarseed, "pars.tstvarseed")
    rng = as_generator(None if fresh else pars.seed, "pars.seed")
    held_out = rng.permutation(len(table)) < count
    train, test = (np.asarray(table[np.flatnonzero(r)], np.float64) for r in (~held_out, held_out))
    return train, test, labels[~held_out], labels[held_out]
