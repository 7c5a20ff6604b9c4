"""The arguments H and f of a quadratic form."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import as_vector


def as_form(H: Any, f: Any) -> tuple[Array, Array]:
    """Check H and f. Only the symmetric part of H counts in x'Hx, so that is returned."""
    matrix = as_matrix(H, "H")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"H has shape {matrix.shape}. Pass the square matrix from sfa_getHf.")
    return (matrix + matrix.T) / 2, as_vector(f, "f", len(matrix))
