"""The covariance object."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.algorithm import SlowSums
from sfa_tk.core.engine.moments import NO_SUMS, Moments, Sums
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.engine.whitening import principal
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import as_range, is_nothing, range_slice, require_within
from sfa_tk.matlab.handle import Handle


class CovarianceHandle(Handle):
    """A covariance that is accumulated in chunks."""

    creator = "lcov_create"

    dim: int
    """Number of variables."""
    tlen: int
    """Number of rows seen."""
    COV_MTX: Array
    """The covariance, over n - 1. Before `lcov_fix`, the sum of the rows' outer products."""
    avg: Array
    """The mean. Before `lcov_fix`, the sum of the rows."""
    eps: Any
    """Machine epsilon of the dtype in which the data arrived."""
    training: Stream
    """The sums so far, until `lcov_fix`."""

    def __missing__(self, key: str) -> Array:
        """Before the fix, give ``COV_MTX`` and ``avg`` as the plain sums that sfa-tk holds then."""
        if not self._is_running_sum(key):
            raise KeyError(key)
        nothing = Moments(0, np.zeros(self.dim), np.zeros((self.dim, self.dim)))
        n, mean, scatter = self.training.total(measure).signal if self.tlen else nothing
        total = n * mean if key == "avg" else scatter + n * np.outer(mean, mean)
        # It is only a copy, so an edit would be lost.
        total.flags.writeable = False
        return total

    def __setitem__(self, key: str, value: Any) -> None:
        """Refuse a value that `lcov_fix` would overwrite."""
        if self._is_running_sum(key):
            raise ValueError(f"h.{key} cannot be set yet. Call lcov_fix(h) first, then change it.")
        super().__setitem__(key, value)

    def _is_running_sum(self, key: str) -> bool:
        return key in ("COV_MTX", "avg") and "training" in self


def measure(earlier: Sums | None, chunk: Source) -> Sums:
    """Add rows to the sums of the columns."""
    return SlowSums(sums=earlier or NO_SUMS).add(chunk).sums


def require_fixed(h: CovarianceHandle) -> None:
    """Insist on a covariance object that `lcov_fix` has finished."""
    CovarianceHandle.require(h, "h")
    if "training" in h:
        raise ValueError("h is still collecting data. Call lcov_fix(h) first.")


def components(h: CovarianceHandle, dim_range: Any) -> tuple[Array, Array, Array, slice]:
    """Return W, DW and D for all components, with zeros for null ones, and the range's slice."""
    require_fixed(h)
    span = h.dim if is_nothing(dim_range) else as_range(dim_range, "dim_range")
    require_within(span, "dim_range", h.dim, "h")
    moments = Moments(h.tlen, h.avg, h.COV_MTX * (h.tlen - 1))
    white = principal(moments, h.eps, "the data in h")
    null = (0, h.dim - len(white.W))
    W, DW = np.pad(white.W, (null, (0, 0))), np.pad(white.DW, ((0, 0), null))
    return W, DW, np.pad(white.variances, null), range_slice(span)
