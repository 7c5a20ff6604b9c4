"""Apply a trained SFA object."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.checks import as_count, as_switch
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import matching_table
from sfa_tk.sfa.private.function_space import feature_map
from sfa_tk.sfa.private.handle import SFAHandle, require_trained


def sfa_execute(hdl: SFAHandle, x: ArrayLike, prj: int = 0, ncomp: int | None = None) -> Array:
    """Return the outputs of a trained SFA object, slowest first.

    Parameters
    ----------
    hdl : SFAHandle
        A trained object.
    x : array_like, shape (n, d) or (d,)
        The input.
    prj : {0, 1}
        1 says that `x` is already preprocessed: ``(x - avg0) @ W0.T``. Linear objects have no
        such stage, and refuse it.
    ncomp : int, optional
        Keep only the first outputs.

    Returns
    -------
    ndarray, shape (n, k)
        Shape (k,) if `x` is a single 1-D sample.

    See Also
    --------
    sfa_step, sfa_getHf
    """
    require_trained(hdl)
    preprocessed = not is_nothing(prj) and as_switch(prj, "prj")
    if not preprocessed:
        table = matching_table(hdl, x, "x", len(hdl["avg0"]))
    elif hdl.deg == 2:
        table = as_table(x, "x", len(hdl.W0))
    else:
        raise ValueError("A linear SFA object has no preprocessed input. Pass x, with prj=0.")
    count = None if ncomp is None or is_nothing(ncomp) else as_count(ncomp, "ncomp", 1, len(hdl.SF))
    y = outputs(hdl, table, "x", count, preprocessed)
    return y[0] if table is not x and len(y) == 1 and np.ndim(x) == 1 else y


def outputs(
    hdl: SFAHandle, x: Table, name: str, count: int | None = None, preprocessed: bool = False
) -> Array:
    """Return the first `count` outputs for a checked table."""
    return feature_map(hdl, x, hdl["SF"][:count], preprocessed).apply(x, name)
