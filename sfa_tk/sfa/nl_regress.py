"""Regression in the expanded space."""

from __future__ import annotations

from numpy.typing import ArrayLike
from scipy.linalg import pinvh

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Targets
from sfa_tk.core.engine.rounding import rounding_floor
from sfa_tk.core.engine.whitening import decorrelate
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, rounding_unit
from sfa_tk.matlab.arguments import as_vector
from sfa_tk.matlab.handle import matching_table
from sfa_tk.sfa.private.function_space import feature_map
from sfa_tk.sfa.private.handle import SFAHandle, require_trained


def nl_regress(hdl: SFAHandle, x: ArrayLike, func: ArrayLike) -> tuple[Array, Array]:
    """Regress a signal on the expansion z of `x`, without an intercept.

    ``rcoef = pinv(myB) @ mean((z - avg1) * func)``. A model without ``myB`` (a linear one, or one
    saved by sfa-tk 1.0.1) uses the covariance of this z.

    Parameters
    ----------
    hdl : SFAHandle
        A trained object.
    x : array_like, shape (n, d)
        The input, normally the training data.
    func : array_like, shape (n,)
        The signal to approximate.

    Returns
    -------
    R : ndarray, shape (n,)
        ``(z - avg1) @ rcoef``, which approximates `func` less its mean.
    rcoef : ndarray
        The weights on the expansion.

    See Also
    --------
    sfa_execute
    """
    require_trained(hdl)
    table = matching_table(hdl, x, "x", len(hdl.avg0))
    target = as_vector(func, "func", len(table))
    space, mean, _ = feature_map(hdl, table, hdl.SF)
    signal, total = accumulate(Source(table, "x", targets=target[:, None]), space, Targets())
    cross = (total[0, 1:] - (mean - space.shift) * total[0, 0]) / len(table)
    if hdl.deg == 1:
        # Raw columns may differ too much in scale for a plain pseudo-inverse.
        W = decorrelate(signal, rounding_unit(table), "x").W
        rcoef = W.T @ (W @ cross)
    else:
        if "myB" not in hdl and len(table) < 2:
            raise ValueError("hdl has no myB, so x must give the covariance. Pass more rows.")
        B = hdl.myB if "myB" in hdl else signal.covariance()
        rcoef = pinvh(B, rtol=rounding_floor(len(B))) @ cross
    return FeatureMap(space, mean, rcoef[None]).apply(table, "x")[:, 0], rcoef
