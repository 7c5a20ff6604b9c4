"""Covariance objects."""

from sfa_tk.lcov.lcov_clear import lcov_clear
from sfa_tk.lcov.lcov_clearall import lcov_clearall
from sfa_tk.lcov.lcov_create import lcov_create
from sfa_tk.lcov.lcov_fix import lcov_fix
from sfa_tk.lcov.lcov_pca import lcov_pca
from sfa_tk.lcov.lcov_pca2 import lcov_pca2
from sfa_tk.lcov.lcov_transform import lcov_transform
from sfa_tk.lcov.lcov_update import lcov_update

__all__ = [
    "lcov_clear",
    "lcov_clearall",
    "lcov_create",
    "lcov_fix",
    "lcov_pca",
    "lcov_pca2",
    "lcov_transform",
    "lcov_update",
]
