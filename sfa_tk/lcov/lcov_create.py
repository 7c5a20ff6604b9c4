"""Create a covariance object."""

from __future__ import annotations

from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import EPS
from sfa_tk.lcov.private.handle import CovarianceHandle


def lcov_create(dim: int) -> CovarianceHandle:
    """Create an object that accumulates a covariance matrix in chunks.

    Parameters
    ----------
    dim : int
        Number of variables.

    Returns
    -------
    CovarianceHandle
        After `lcov_fix` it holds ``COV_MTX``, ``avg`` and ``tlen``.

    See Also
    --------
    lcov_update, lcov_fix, lcov_pca

    Examples
    --------
    >>> from sfa_tk import lcov_create, lcov_fix, lcov_update
    >>> h = lcov_create(2)
    >>> lcov_update(h, [[1, 0], [2, 2]])
    >>> lcov_update(h, [3, 4])
    >>> lcov_fix(h)
    >>> h.COV_MTX
    array([[1., 2.],
           [2., 4.]])
    """
    return CovarianceHandle(dim=as_count(dim, "dim"), tlen=0, eps=EPS, training=Stream())
