"""Whitening from a covariance object that may be singular."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.engine.whitening import TOOLKIT_CUTOFF
from sfa_tk.core.inputs.views import Array
from sfa_tk.lcov.private.handle import CovarianceHandle, components


def lcov_pca2(h: CovarianceHandle, dim_range: Any = None) -> tuple[Array, Array, Array, float]:
    """Whiten as `lcov_pca` does, with zeros for the components of negligible variance.

    Parameters
    ----------
    h : CovarianceHandle
        A fixed covariance object.
    dim_range : int or [a, b], optional
        The first n principal components, or components a to b. All by default.

    Returns
    -------
    W, DW, D, kvar
        As from `lcov_pca`, but rows of W and columns of DW are zero where D is below 1e-7 of the
        largest eigenvalue. The rule is on D as it stands, so it also zeroes a column in very
        small units; `lcov_pca` whitens such a column.

    See Also
    --------
    lcov_pca
    """
    W, DW, D, kept = components(h, dim_range)
    negligible = TOOLKIT_CUTOFF * D[0] > D
    W[negligible] = DW.T[negligible] = 0.0
    return W[kept], DW[:, kept], D[kept], float(D[kept].sum() / D.sum())
