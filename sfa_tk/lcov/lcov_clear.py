"""Release one covariance object."""

from __future__ import annotations

from sfa_tk.lcov.private.handle import CovarianceHandle


def lcov_clear(h: CovarianceHandle) -> None:
    """Release the arrays of one covariance object now, instead of when it goes out of scope.

    Parameters
    ----------
    h : CovarianceHandle
        Using it afterwards is an error.

    See Also
    --------
    lcov_clearall
    """
    CovarianceHandle.release(h, "h")
