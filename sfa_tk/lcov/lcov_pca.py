"""Whitening from a covariance object."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.lcov.private.handle import CovarianceHandle, components


def lcov_pca(h: CovarianceHandle, dim_range: Any = None) -> tuple[Array, Array, Array, float]:
    """Return the whitening and dewhitening matrices. The columns may have any units.

    Parameters
    ----------
    h : CovarianceHandle
        A fixed covariance object.
    dim_range : int or [a, b], optional
        The first n principal components, or components a to b. All by default.

    Returns
    -------
    W : ndarray, shape (k, dim)
        Each row is an eigenvector divided by the root of its eigenvalue.
    DW : ndarray, shape (dim, k)
        Each column is an eigenvector times the root of its eigenvalue.
    D : ndarray, shape (k,)
        The eigenvalues, largest first.
    kvar : float
        Their share of the total variance.

    Raises
    ------
    ValueError
        If the range includes a direction without variance.

    See Also
    --------
    lcov_pca2
    """
    W, DW, D, kept = components(h, dim_range)
    rank = np.count_nonzero(D)
    if kept.stop > rank:
        raise ValueError(
            f"The data in h vary in only {rank} of {h.dim} directions, and the others cannot be "
            f"whitened. End dim_range at {rank}, or use lcov_pca2, which zeroes them."
        )
    return W[kept], DW[:, kept], D[kept], float(D[kept].sum() / D.sum())
