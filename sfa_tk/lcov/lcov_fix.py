"""Finish a covariance object."""

from __future__ import annotations

from sfa_tk.lcov.private.handle import CovarianceHandle, measure


def lcov_fix(h: CovarianceHandle) -> None:
    """Set ``h.COV_MTX`` (mean removed, over n - 1) and ``h.avg`` from the chunks so far.

    Parameters
    ----------
    h : CovarianceHandle
        With at least two rows. Fixing it a second time changes nothing.

    See Also
    --------
    lcov_update, lcov_pca
    """
    CovarianceHandle.require(h, "h")
    if "training" not in h:
        return
    if h.tlen < 2:
        raise ValueError(
            f"A covariance needs two rows, and h has {h.tlen}. Call lcov_update first."
        )
    moments = h.training.total(measure).signal
    h.update(COV_MTX=moments.covariance(), avg=moments.mean)
    del h.training
