"""The changes of an optimal stimulus that a quadratic function notices least."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.core.engine.rounding import leading_signs
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import as_vector
from sfa_tk.sfa.optimal_stimulus import as_form


def invariances(H: ArrayLike, f: ArrayLike, xp: ArrayLike) -> tuple[Array, Array]:
    """Return the directions in which `xp` can move on its sphere, the most invariant first.

    They are the principal curvatures of the function on the sphere (Berkes and Wiskott 2006).

    Parameters
    ----------
    H : array_like, shape (m, m)
    f : array_like, shape (m,)
        A quadratic form, as `sfa_getHf` returns it.
    xp : array_like, shape (m,)
        Its maximum or minimum, from `optimal_stimulus`.

    Returns
    -------
    V : ndarray, shape (m, m - 1)
        One direction per column. They have unit length and are orthogonal to `xp` and each other.
    d : ndarray, shape (m - 1,)
        The function's second derivative along the sphere in each direction, by rising magnitude.

    See Also
    --------
    optimal_stimulus, sfa_getHf
    """
    matrix, vector = as_form(H, f)
    x = as_vector(xp, "xp", len(vector))
    if not x.any():
        raise ValueError("xp is zero, and lies on no sphere. Pass the result of optimal_stimulus.")
    tangents = np.linalg.qr(x[:, None], mode="complete")[0][:, 1:]
    values, vectors = np.linalg.eigh(tangents.T @ matrix @ tangents)
    d = values - x @ (matrix @ x + vector) / (x @ x)
    order = np.argsort(np.abs(d), kind="stable")
    V = tangents @ vectors[:, order]
    return V * leading_signs(V.T).T, d[order]
