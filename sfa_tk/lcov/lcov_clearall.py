"""Release all covariance objects."""

from __future__ import annotations

from sfa_tk.lcov.private.handle import CovarianceHandle


def lcov_clearall() -> None:
    """Release the arrays of every live covariance object.

    See Also
    --------
    lcov_clear
    """
    CovarianceHandle.release_all()
