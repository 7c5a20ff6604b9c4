"""A random split into training and test rows."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.checks import as_generator, as_number, as_switch
from sfa_tk.core.inputs.labels import as_labels, encode
from sfa_tk.core.inputs.tables import as_table, require_finite
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.options import Pars

# A class needs this many training rows to have a spread.
_TRAINING_ROWS = 2


def divide_rand(
    x: ArrayLike,
    realclass: ArrayLike,
    pars: Mapping[str, Any] | None = None,
    groups: ArrayLike | None = None,
) -> tuple[Array, Array, Array, Array]:
    """Set ⌊N * tstfrac⌋ + 1 random rows aside for testing. Both parts keep the order of the rows.

    Every class keeps two rows for training, even if that makes the test set smaller. A class of
    one row cannot be learnt, so that row is tested.

    Parameters
    ----------
    x : array_like, shape (n, d)
        The rows.
    realclass : array_like, shape (n,)
        Their labels.
    pars : dict, optional
        ``tstfrac`` and ``seed``; ``tstvarseed=1`` draws a fresh split each time.
    groups : array_like, shape (n,), optional
        The person or session of each row. Whole groups are then set aside, as near to that
        number of rows as they allow.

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
    codes = encode(labels).codes
    if groups is None:
        held_out = _random_rows(codes, count, rng)
    else:
        members = encode(as_labels(groups, "groups", len(table))).members()
        held_out = _random_groups(codes, members, count, rng)
    if not held_out.any():
        raise ValueError(
            f"No {'row' if groups is None else 'group'} can be set aside for testing, since every "
            f"class needs {_TRAINING_ROWS} training rows. Add data, or set pars.tstfrac to 0."
        )
    train, test = (np.asarray(table[np.flatnonzero(r)], np.float64) for r in (~held_out, held_out))
    return train, test, labels[~held_out], labels[held_out]


def _random_rows(codes: Array, count: int, rng: np.random.Generator) -> Array:
    """Mark the first `count` rows of a random order, passing over the last two of each class."""
    order = np.argsort(rng.permutation(len(codes)))
    classes = encode(codes[order])
    urgency = np.zeros(len(codes), np.int8)
    for places in classes.members():
        urgency[places[-_TRAINING_ROWS:]] = 1 if len(places) < _TRAINING_ROWS else -1
    queue = np.concatenate([order[urgency > 0], order[urgency == 0]])
    return np.isin(np.arange(len(codes)), queue[:count])


def _random_groups(
    codes: Array, members: list[Array], count: int, rng: np.random.Generator
) -> Array:
    """Mark groups in a random order, if they bring the marked rows nearer to `count`."""
    held_out, taken = np.zeros(len(codes), bool), 0
    spare = np.bincount(codes) - _TRAINING_ROWS
    spare[spare < 0] = 1  # a class of one row cannot be learnt anyway
    for group in rng.permutation(len(members)):
        rows = members[group]
        needs = np.bincount(codes[rows], minlength=len(spare))
        if (needs <= spare).all() and (not taken or taken + len(rows) / 2 <= count):
            held_out[rows], taken, spare = True, taken + len(rows), spare - needs
    return held_out
