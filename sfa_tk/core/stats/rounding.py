"""What rounding leaves undetermined in a covariance matrix."""

from sfa_tk.core.inputs.views import EPS

# However few the columns, summing many rows leaves about so many rounding errors in a covariance.
_LEAST_ROUNDINGS = 256


def rounding_floor(size: int) -> float:
    """Return the eigenvalue, relative to the largest, that rounding alone can give a covariance."""
    return max(size, _LEAST_ROUNDINGS) * EPS
