"""Rows with missing values."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from sfa_tk.core.inputs.tables import require_finite, scan_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.threads import share


def complete_rows(x: Table, name: str) -> Array:
    """Tell for each row whether it is free of NaN. Infinity is an error."""
    complete, ones = np.ones(len(x), dtype=bool), np.ones(x.shape[1])

    def work(blocks: Iterator[slice]) -> None:
        for block in blocks:
            rows = x[block]
            # Sums are the fastest way to look at every value.
            if math.isfinite(np.vdot(rows.ravel("K"), rows.ravel("K"))):
                continue
            suspects = np.flatnonzero(~np.isfinite(rows.dot(ones)))
            if np.isinf(rows[suspects]).any():
                require_finite(x, name, gaps=True)
            complete[block][suspects] = ~np.isnan(rows[suspects]).any(axis=1)

    share(work, scan_blocks(x))
    return complete
