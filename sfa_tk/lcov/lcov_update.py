"""Add a chunk to a covariance object."""

from __future__ import annotations

from numpy.typing import ArrayLike

from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import coarser, rounding_unit
from sfa_tk.core.runtime.threads import lock_of
from sfa_tk.lcov.private.handle import CovarianceHandle, measure
from sfa_tk.matlab.handle import matching_table, named_columns


def lcov_update(h: CovarianceHandle, x: ArrayLike) -> None:
    """Add rows to a covariance object. A refused chunk leaves it as it was.

    Parameters
    ----------
    h : CovarianceHandle
        From `lcov_create`, and not yet fixed.
    x : array_like, shape (n, dim) or (dim,)
        The chunk.

    See Also
    --------
    lcov_create, lcov_fix
    """
    CovarianceHandle.require(h, "h")
    if "training" not in h:
        raise ValueError("h is already fixed. Pass all chunks before calling lcov_fix.")
    table = matching_table(h, x, "x", h.dim)
    with lock_of(h):
        h.update(
            {} if h.tlen else named_columns(x),
            training=h.training.add(Source(table, "x"), measure, h.dim),
            tlen=h.tlen + len(table),
            eps=coarser(h.eps, rounding_unit(table)),
        )
