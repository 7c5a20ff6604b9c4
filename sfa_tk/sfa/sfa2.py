"""Expanded SFA in one call."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.core.inputs.checks import as_choice
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.sfa.private.handle import SOLVERS, Expansion, SFAHandle
from sfa_tk.sfa.sfa2_create import sfa2_create
from sfa_tk.sfa.sfa_execute import sfa_execute
from sfa_tk.sfa.sfa_step import sfa_step


def sfa2(
    x: ArrayLike,
    method: str = "SVDSFA",
    pp_type: str = "PCA",
    *,
    expansion: Expansion | None = None,
    xp_dim: Callable[[int], int] | None = None,
    opts: Mapping[str, Any] | None = None,
) -> tuple[Array, SFAHandle]:
    """Run expanded SFA, quadratic by default, on a time series, keeping every output.

    Parameters
    ----------
    x : array_like, shape (n, d)
        One row per time step.
    method : {"SVDSFA", "GENEIG"}
        The solver. ``"GENEIG"`` gives the numbers of sfa-tk 1.0.1.
    pp_type : {"PCA", "SFA1", "PCA2", "PCAVAR"}
        The preprocessing.
    expansion, xp_dim, opts : optional
        As for `sfa2_create`.

    Returns
    -------
    y : ndarray, shape (n, k)
        The outputs, slowest first. There are up to ``xp_dim(d)``; for a few, use `sfa2_create`.
    hdl : SFAHandle
        The trained object.

    See Also
    --------
    sfa1, sfa2_create, sfa_execute

    Examples
    --------
    >>> import numpy as np
    >>> from sfa_tk import sfa2
    >>> t = np.linspace(0, 2 * np.pi, 1000)
    >>> y, hdl = sfa2(np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)]))
    >>> print(round(abs(np.corrcoef(y[:, 0], np.sin(t))[0, 1]), 3))
    1.0
    """
    method = "SVDSFA" if is_nothing(method) else as_choice(method, "method", SOLVERS)
    pp_type = "PCA" if is_nothing(pp_type) else pp_type
    hdl = sfa2_create(None, None, pp_type, opts=opts, expansion=expansion, xp_dim=xp_dim)
    sfa_step(hdl, x, "preprocessing")
    sfa_step(hdl, x, "expansion")
    sfa_step(hdl, None, "sfa", method)
    return sfa_execute(hdl, x), hdl
