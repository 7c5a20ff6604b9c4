"""Apply a linear map to a covariance object."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.rounding import rounding_floor
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.lcov.private.handle import CovarianceHandle, require_fixed


def lcov_transform(h: CovarianceHandle, A: ArrayLike) -> None:
    """Make `h` describe ``A @ x``: ``avg`` becomes A avg, and ``COV_MTX`` becomes A C A'.

    Parameters
    ----------
    h : CovarianceHandle
        A fixed covariance object.
    A : array_like, shape (k, dim)
        The map.

    See Also
    --------
    lcov_fix, lcov_pca
    """
    require_fixed(h)
    A = as_matrix(A, "A", h.dim)
    covariance = A @ h.COV_MTX @ A.T
    # What cancels to rounding error must not pass for a variable in small units later.
    terms = (np.abs(A) @ np.sqrt(np.abs(h.COV_MTX.diagonal()))) ** 2
    cancelled = covariance.diagonal() <= rounding_floor(h.dim) / 16 * terms
    covariance[cancelled] = covariance.T[cancelled] = 0.0
    h.update(COV_MTX=covariance, avg=A @ h.avg, dim=len(A), eps=np.max(h.eps))
    h.pop("var_names", None)
