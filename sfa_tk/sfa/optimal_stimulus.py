"""The input of a given norm that excites a quadratic function most."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.rounding import leading_signs
from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import as_vector, is_nothing


def optimal_stimulus(H: ArrayLike, f: ArrayLike, r: float, eps: float | None = None) -> Array:
    """Return the x of norm `r` that maximises ``x @ H @ x / 2 + f @ x``.

    This is the optimal excitatory stimulus of Berkes and Wiskott (2006). Negate `H` and `f` for
    the inhibitory one.

    Parameters
    ----------
    H : array_like, shape (m, m)
    f : array_like, shape (m,)
        A quadratic form, as `sfa_getHf` returns it.
    r : float
        The norm, usually the mean norm of the training rows.
    eps : float, optional
        The tolerance on the norm in qforms-tk. Here the norm is always met up to rounding.

    Returns
    -------
    ndarray, shape (m,)

    See Also
    --------
    invariances, sfa_getHf

    Examples
    --------
    >>> from sfa_tk import optimal_stimulus
    >>> optimal_stimulus([[2, 0], [0, 1]], [0, 3], 5).round(6).tolist()
    [4.0, 3.0]
    """
    matrix, vector = as_form(H, f)
    r = as_number(r, "r")
    if not is_nothing(eps):
        as_number(eps, "eps")
    if r == 0:
        return np.zeros(len(vector))
    values, axes = np.linalg.eigh(matrix)
    axes = axes * leading_signs(axes.T).T
    return r * axes @ _unit_maximum(values[-1] - values, vector @ axes / r)


def _unit_maximum(gaps: Array, pull: Array) -> Array:
    """Maximise ``pull @ x - gaps @ x**2 / 2`` on the unit sphere. The last gap is zero.

    The maximum is x = pull / (gaps + shift), for the shift ≥ 0 that gives it unit norm. As
    1 / ‖x‖ is concave in the shift, Newton's method rises to it from below without overshooting
    (Moré and Sorensen 1983).
    """
    x, pulled = np.zeros(len(pull)), pull != 0
    gaps, pull = gaps[pulled], pull[pulled]
    # Below this shift, one entry alone would be longer than 1.
    shift = np.max(np.abs(pull) - gaps, initial=0.0)
    while True:
        x[pulled] = pull / (gaps + shift)
        norm = np.linalg.norm(x)
        if norm <= 1:
            break
        higher = shift + (norm - 1) * norm**2 / np.sum(x[pulled] ** 2 / (gaps + shift))
        if not higher > shift:
            break
        shift = higher
    if shift == 0 and norm < 1:
        # Nothing pulls along the top axis, and the others fall short, so it makes up the rest.
        x[-1] = np.sqrt(1 - norm**2)
    return x / np.linalg.norm(x)


def as_form(H: Any, f: Any) -> tuple[Array, Array]:
    """Check H and f. Only the symmetric part of H counts in x'Hx, so that is returned."""
    matrix = as_matrix(H, "H")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"H has shape {matrix.shape}. Pass the square matrix from sfa_getHf.")
    return (matrix + matrix.T) / 2, as_vector(f, "f", len(matrix))
