"""Symmetric eigenproblems, each by the LAPACK routine that is fastest for its size."""

from __future__ import annotations

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.lapack import dpotrf

from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import threads_for

# NumPy and SciPy each bring a BLAS, and the idle threads of one hold up the other for
# milliseconds. So matrices up to this size, which gain nothing from SciPy, stay in NumPy.
_SMALL = 128
# Beyond this share of the eigenvectors, divide and conquer on all of them is faster.
_FEW_VECTORS = 1 / 8


def lowest(A: Array, B: Array | None, count: int) -> tuple[Array, Array]:
    """Return up to `count` eigenvalues, and their vectors as rows. B is regular, or None for I."""
    with threads_for(len(A)):
        if len(A) > _SMALL:
            subset = (0, count - 1) if count <= _FEW_VECTORS * len(A) else None
            driver = "evd" if B is None and subset is None else None
            values, vectors = eigh(A, B, subset_by_index=subset, driver=driver, check_finite=False)
        elif B is None:
            values, vectors = np.linalg.eigh(A)
        else:
            white = np.linalg.inv(np.linalg.cholesky(B))
            values, vectors = np.linalg.eigh(white @ A @ white.T)
            vectors = white.T @ vectors[:, :count]
    return np.maximum(values[:count], 0.0), np.ascontiguousarray(vectors[:, :count].T)


def roughly_highest(matrix: Array, count: int) -> Array:
    """Return the eigenvectors of the `count` largest eigenvalues as rows, to about six digits."""
    if len(matrix) <= _SMALL or not matrix.any():
        return np.linalg.eigh(matrix)[1][:, -count:].T
    from scipy.sparse.linalg import eigsh

    return eigsh(matrix, count, which="LA", v0=np.ones(len(matrix)), tol=1e-6)[1].T


def exceeds(B: Array, floor: float | Array) -> bool:
    """Tell whether B - diag(floor) is positive definite, at a fraction of an eigensolve's cost."""
    shifted = B.copy()
    shifted.flat[:: len(B) + 1] -= floor
    with threads_for(len(B)):
        return dpotrf(shifted.T, lower=True, clean=False, overwrite_a=True)[1] == 0
