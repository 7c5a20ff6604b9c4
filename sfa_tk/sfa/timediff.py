"""Time differences."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.graphs import FILTERS, filtered
from sfa_tk.core.inputs.checks import as_choice
from sfa_tk.core.inputs.tables import as_table, require_finite, scan_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import is_nothing


def timediff(x: ArrayLike, ax_type: str = "ORD1") -> Array:
    """Return the time differences of each column, for the rows where all terms exist.

    Parameters
    ----------
    x : array_like, shape (n, d) or (n,)
        One row per time step.
    ax_type : {"ORD1", "ORD3a", "SCD", "TRD"}
        Row t is the sum of ``b[k] * x[t - k]``, with b = (1, -1), (2, -9, 18, -11) / 6,
        (1, -2, 1) or (-1, 3, -3, 1).

    Returns
    -------
    ndarray
        Shorter than `x` by one row less than the length of b.

    Examples
    --------
    >>> from sfa_tk import timediff
    >>> timediff([1, 4, 9, 16], "SCD")
    array([2., 2.])
    """
    taps = FILTERS["ORD1" if is_nothing(ax_type) else as_choice(ax_type, "ax_type", (*FILTERS,))]
    table, span = as_table(x, "x"), len(taps) - 1
    if len(table) <= span:
        raise ValueError(
            f"x has {len(table)} rows, and this difference needs {len(taps)}. "
            "Pass one row per time step."
        )
    require_finite(table, "x")
    result = np.empty((len(table) - span, table.shape[1]))
    for block in scan_blocks(result):
        rows = np.asarray(table[block.start : block.stop + span], dtype=np.float64)
        filtered(rows, taps, out=result[block])
    return result[:, 0] if np.ndim(x) == 1 else result
