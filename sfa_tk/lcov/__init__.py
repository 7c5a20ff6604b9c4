"""Covariance objects."""

from typing import TYPE_CHECKING

from sfa_tk.lcov.lcov_clear import lcov_clear as lcov_clear
from sfa_tk.lcov.lcov_clearall import lcov_clearall as lcov_clearall
from sfa_tk.lcov.lcov_create import lcov_create as lcov_create
from sfa_tk.lcov.lcov_fix import lcov_fix as lcov_fix
from sfa_tk.lcov.lcov_pca import lcov_pca as lcov_pca
from sfa_tk.lcov.lcov_pca2 import lcov_pca2 as lcov_pca2
from sfa_tk.lcov.lcov_transform import lcov_transform as lcov_transform
from sfa_tk.lcov.lcov_update import lcov_update as lcov_update

# Type checkers take each "as" above for an export, and cannot read a computed list.
if not TYPE_CHECKING:
    __all__ = [name for name, value in globals().items() if callable(value)]
