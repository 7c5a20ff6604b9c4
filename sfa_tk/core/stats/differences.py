"""Time differences."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import Array

Taps = tuple[float, ...]

# Row t of a difference is the sum over k of taps[k] * x[t - k].
FILTERS: dict[str, Taps] = {
    "ORD1": (1.0, -1.0),
    "ORD3a": (2 / 6, -9 / 6, 18 / 6, -11 / 6),
    "SCD": (1.0, -2.0, 1.0),
    "TRD": (-1.0, 3.0, -3.0, 1.0),
}
FIRST_ORDER = FILTERS["ORD1"]


def filtered(x: Array, taps: Taps, out: Array | None = None) -> Array:
    """Apply a filter whose taps sum to zero along the first axis, where all its terms exist."""
    if taps == FIRST_ORDER:
        return np.subtract(x[1:], x[:-1], out=out)
    # Written in first differences, the filter loses nothing to an offset.
    steps = x[1:] - x[:-1]
    span = len(taps) - 2
    length = max(len(steps) - span, 0)
    weights = np.cumsum(taps[:-1])
    out = np.multiply(steps[span : span + length], weights[0], out=out)
    for k in range(1, span + 1):
        out += weights[k] * steps[span - k : span - k + length]
    return out
