"""What builds up from row to row: running averages, and runs of repeated values."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import Array

# A running average gives this weight to the newest row. A longer memory would find weaker faults,
# but a few hundred training rows would hold too few independent values to set its limit.
NEWEST = 0.1
# After this many steps an average has lost nearly all of itself, so a gap of this length starts
# a new sequence.
FORGOTTEN = 255
# Beyond three deviations, a value u enters the averages as 3 + ln(u / 3) / 2. So one spike raises
# no lasting alarm, and yet no limit is out of reach.
BEND, _SLOPE = 3.0, 0.5
# The averages of this many rows are one matrix product.
SPAN = 16
_BELOW = np.tri(SPAN, k=-1, dtype=bool)


def compressed(values: Array) -> Array:
    """Return the values as they enter the averages."""
    result = values.clip(-BEND, BEND)
    (far,) = (result != values).ravel().nonzero()
    if len(far):
        result.flat[far] *= 1 + _SLOPE / BEND * np.log(np.abs(values.flat[far]) / BEND)
    return result


def expanded(sizes: Array) -> Array:
    """Undo `compressed`, for values that are not negative."""
    return np.minimum(sizes, BEND) * np.exp(np.maximum(sizes - BEND, 0) / _SLOPE)


def running_sums(added: Array, kept: Array, start: Array) -> Array:
    """Return y[t] = kept[t] * y[t - 1] + added[t], without a loop over the rows.

    Within a span of rows, y is a triangular matrix times `added`. What each span inherits from
    the one before follows the same recurrence, with a row for each span.

    Parameters
    ----------
    added : ndarray of shape (rows, columns)
        It may be overwritten.
    kept : ndarray of shape (rows,)
    start : ndarray of shape (columns,)
        y before the first row.

    Returns
    -------
    ndarray of shape (rows, columns)
    """
    rows, span = len(kept), min(len(kept), SPAN)
    if rest := -rows % span:
        added, kept = np.vstack([added, added[:rest]]), np.append(kept, kept[:rest])
    added, kept = added.reshape(-1, span, len(start)), kept.reshape(-1, span)
    distinct = kept[:1] if (kept == kept[0]).all() else kept
    below = _BELOW[:span, :span]
    shares = np.where(below, distinct[:, :, None], 1.0).cumprod(axis=1) * ~below.T
    added[0, 0] += kept[0, 0] * start
    if len(kept) > 1:
        ends = running_sums((shares[:, -1:] @ added)[:, 0], kept.prod(axis=1), 0 * start)
        added[1:, 0] += kept[1:, :1] * ends[:-1]
    return (shares @ added).reshape(-1, len(start))[:rows]


def repeats(
    block: Array, restarts: Array, known: Array, start: Array, gains: Array | float, bridge: bool
) -> tuple[Array, Array]:
    """Count how often in a row each sensor has repeated its value.

    Parameters
    ----------
    block : ndarray of shape (rows, sensors)
    restarts : ndarray of bool, of shape (rows,)
        True for a row that continues no earlier one.
    known, start : ndarray of shape (sensors,)
        The last values and the counts before the block.
    gains : ndarray of shape (sensors,), or float
        What one repeat counts.
    bridge : bool
        Whether a run goes on through missing values.

    Returns
    -------
    counts : ndarray of shape (rows, sensors)
    known : ndarray of shape (sensors,)
    """
    values = np.concatenate([known[None], block])
    skipped = np.isnan(block) & bridge
    if skipped.any():
        latest = np.maximum.accumulate(np.arange(1, len(values))[:, None] * ~skipped, axis=0)
        values[1:] = np.take_along_axis(values, latest, axis=0)
    same = block == values[:-1]
    counts = np.zeros(block.shape)
    # Most sensors never repeat, and need no counting.
    if (same | skipped).any():
        columns = np.flatnonzero((same | skipped).any(axis=0))
        ended = ~(same | skipped)[:, columns] | restarts[:, None]
        totals = np.cumsum(same[:, columns], axis=0)
        counts[:, columns] = totals - np.maximum.accumulate(totals * ended, axis=0)
        counts *= gains
        counts[:, columns] += start[columns] * ~np.logical_or.accumulate(ended, axis=0)
    return counts, values[-1].copy()
