"""Noisy copies of training rows: the parametric bootstrap of Konen (2012)."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.engine.column_moments import class_column_moments, column_moments
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.views import Array, Table


def noisy_copies(
    x: Table,
    name: str,
    labels: Labels,
    count: int,
    strength: float,
    method: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Return the row that each of `count` copies stems from, and the copies.

    Method 1 scatters about the row itself and 2 about its class mean, both with each column's
    overall deviation. Method 3 scatters about the class mean with the class's deviations, so it
    needs two rows in every class.
    """
    n = len(x)
    sources = np.concatenate([np.tile(np.arange(n), count // n), rng.permutation(n)[: count % n]])
    codes = labels.codes[sources]
    copies = rng.standard_normal((count, x.shape[1]))
    if method != 1:
        means, squares = class_column_moments(x, name, labels)
    if method == 3:
        copies *= (strength * np.sqrt(squares / (labels.counts[:, None] - 1)))[codes]
    else:
        copies *= strength * np.sqrt(column_moments(x, name)[1] / (n - 1))
    copies += x[sources] if method == 1 else means[codes]
    return sources, copies
