"""Dynamic time warping of all pairs of two sets of paths, in NumPy."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array

# Steps are matched only if they lie within this share of the path of each other.
BAND = 0.25
# The price of holding one path still for a step. Points are about 1 from their mean.
HOLD_COST = 0.05
# Added to each squared distance, and as a share to each squared length. These exceed the rounding
# error of single precision, so no root is taken of a negative number.
SOFTENING, _MARGIN = 1e-4, 1e-5
# This many pairs advance together, which fits the cache and still hides NumPy's overhead.
TILE_PAIRS = 8192


def warping_costs(first: Array, second: Array) -> Array:
    """Return the cost per step of the cheapest alignment of each first path with each second.

    With c[i, j] the Euclidean distance between step i of one path and step j of the other,

        D[i, j] = c[i, j] + min(D[i-1, j-1], D[i-1, j] + HOLD_COST, D[i, j-1] + HOLD_COST),

    for i and j within `BAND` of each other (Sakoe and Chiba's band).

    Parameters
    ----------
    first, second : ndarray of shape (paths, channels, steps)
        If they are the same object, only half of the pairs are computed.

    Returns
    -------
    ndarray of shape (len(first), len(second))
    """
    # |u - v|² is the product of [u, |u|², 1] and [-2 v, 1, |v|²], so BLAS gives all the costs.
    left = np.concatenate([first, _squares(first), np.ones_like(first[:, :1])], axis=1)
    right = np.concatenate([-2 * second, np.ones_like(second[:, :1]), _squares(second)], axis=1)
    left = np.ascontiguousarray(left.transpose(2, 0, 1), dtype=np.float32)
    right = np.ascontiguousarray(right.T[::-1], dtype=np.float32)
    costs = np.empty((len(first), len(second)))
    for rows in row_blocks(len(first), max(1, TILE_PAIRS // len(second))):
        if first is second:
            costs[rows, : rows.stop] = _aligned(left[:, rows], right[:, :, : rows.stop])
            costs[: rows.start, rows] = costs[rows, : rows.start].T
        else:
            costs[rows] = _aligned(left[:, rows], right)
    return costs / len(left)


def _squares(paths: Array) -> Array:
    return (paths**2).sum(axis=1, keepdims=True) * (1 + _MARGIN) + SOFTENING / 2


def _aligned(left: Array, backwards: Array) -> Array:
    """Fill D for a tile of pairs, one antidiagonal i + j at a time, as its cells are independent.

    Only the latest cell of each diagonal i - j is kept. An antidiagonal meets every other
    diagonal, and the ones between hold its neighbours D[i-1, j] and D[i, j-1].
    """
    steps, tile = len(left), (left.shape[1], backwards.shape[2])
    band = max(1, round(BAND * steps))
    main = band + 1
    latest = np.full((2 * main + 1, *tile), np.inf, dtype=np.float32)
    latest[main] = 0.0
    scratch = np.empty((2, main, *tile), dtype=np.float32)
    for total in range(2 * steps - 1):
        low = max(0, total - steps + 1, (total - band + 1) // 2)
        high = min(steps - 1, total, (total + band) // 2) + 1
        cost, before = scratch[:, : high - low]
        turned = steps - 1 - total
        np.matmul(left[low:high], backwards[turned + low : turned + high], out=cost)
        np.sqrt(cost, out=cost)
        start, stop = main + 2 * low - total, main + 2 * high - total - 1
        cells = latest[start:stop:2]
        np.minimum(latest[start - 1 : stop - 1 : 2], latest[start + 1 : stop + 1 : 2], out=before)
        before += np.float32(HOLD_COST)
        np.minimum(before, cells, out=before)
        np.add(before, cost, out=cells)
    return latest[main]
