"""The eigenproblem of SFA: A w = value * B w, slowest first, with w' B w = 1."""

from __future__ import annotations

import numpy as np
from scipy.linalg import eigh
from scipy.linalg.lapack import dpotrf

from sfa_tk.core.fit.signs import leading_signs
from sfa_tk.core.inputs.tables import Array
from sfa_tk.core.runtime.threads import threads_for
from sfa_tk.core.spaces.whitening import Whitening

# NumPy and SciPy each bring a BLAS, and the idle threads of one hold up the other for
# milliseconds. So only the problems that gain from SciPy's routines leave NumPy.
_SMALL = 128


def exceeds(B: Array, floor: float | Array) -> bool:
    """Tell whether B - diag(floor) is positive definite, at a fraction of an eigensolve's cost."""
    shifted = B.copy()
    shifted.flat[:: len(B) + 1] -= floor
    with threads_for(len(B)):
        if len(B) > _SMALL:
            return dpotrf(shifted.T, lower=True, clean=False, overwrite_a=True)[1] == 0
        try:
            np.linalg.cholesky(shifted)
        except np.linalg.LinAlgError:
            return False
    return True


def slowest(A: Array, B: Array | None, count: int) -> tuple[Array, Array]:
    """Return up to `count` eigenvalues, and their vectors as rows. B must be regular, or None."""
    with threads_for(len(A)):
        if len(A) > _SMALL:
            # Beyond a small share of the vectors, divide and conquer on all of them is faster.
            subset = (0, count - 1) if 8 * count <= len(A) else None
            driver = "evd" if B is None and subset is None else None
            values, vectors = eigh(A, B, subset_by_index=subset, driver=driver, check_finite=False)
        elif B is None:
            values, vectors = np.linalg.eigh(A)
        else:
            white = np.linalg.inv(np.linalg.cholesky(B))
            values, vectors = np.linalg.eigh(white @ A @ white.T)
            vectors = white.T @ vectors[:, :count]
    return np.maximum(values[:count], 0.0), np.ascontiguousarray(vectors[:, :count].T)


def slowest_linear(white: Whitening, A: Array, count: int) -> Whitening:
    """Rotate whitened components, in which A is given, into the slowest ones.

    The eigenvalues take the place of the result's `variances`.
    """
    values, rotation = slowest(A, None, count)
    return white.rotated(leading_signs(rotation @ white.W * white.deviations) * rotation, values)


def slowest_truncated(
    A: Array, B: Array, count: int, cutoff: float, noise: Array | float = 0.0
) -> tuple[Array, Array]:
    """Solve within the eigenvectors of B whose eigenvalue is at least `cutoff` of the largest.

    Directions that vary no more than the `noise` variances of their features are left out too.
    """
    # The norm is at least the largest eigenvalue, so success proves that nothing is cut off.
    if exceeds(B, cutoff * np.sqrt(np.einsum("ij,ij", B, B)) + noise):
        return slowest(A, B, count)
    values, vectors = np.linalg.eigh(B)
    kept = (values >= cutoff * values[-1]) & (values > (vectors.T**2 * noise).sum(axis=1))
    W = (vectors[:, kept] / np.sqrt(values[kept])).T
    values, rotation = slowest(W @ A @ W.T, None, count)
    return values, rotation @ W
