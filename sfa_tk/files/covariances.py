"""The check that a matrix from a file can be a covariance."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import Array

# Far above what rounding does to a correlation, even in single precision.
_SLACK = 1e-4
# The eigenvalues of a larger matrix would take longer than the rest of loading it.
_MAX_CHECKED = 500


def require_covariance(matrix: Array, name: str, noise: float = 0.0) -> None:
    """Refuse negative variances, and a matrix that is asymmetric or gives a direction one.

    A 1-D array holds the variances alone. Of a large matrix, the leading block is checked, and
    all variances. Rounding may have moved each entry by a tiny share of `noise`.
    """
    variances = (matrix if matrix.ndim == 1 else matrix.diagonal()) + noise
    possible = variances.min() >= 0
    if possible and matrix.ndim == 2:
        deviations = np.sqrt(variances[:_MAX_CHECKED])
        deviations[deviations == 0] = 1
        correlations = matrix[:_MAX_CHECKED, :_MAX_CHECKED] / deviations / deviations[:, None]
        possible = (
            np.abs(correlations - correlations.T).max() <= _SLACK
            and np.linalg.eigvalsh(correlations)[0] >= -_SLACK
        )
    if not possible:
        raise ValueError(f"{name} holds values that no covariance can have")
