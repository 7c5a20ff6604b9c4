"""The function space of an SFA object: linear, quadratic or the user's own."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.monomials import expanded_dim, require_affordable
from sfa_tk.core.engine.rounding import probe_points
from sfa_tk.core.engine.spaces import Custom, Polynomial, Space, typical_row
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.tables import as_matrix, as_real, require_finite
from sfa_tk.core.inputs.views import Array, Mapped, Table
from sfa_tk.matlab.arguments import as_vector, range_size, range_slice, require_within, shrunk
from sfa_tk.sfa.private.handle import SFAHandle


def declared_dim(hdl: SFAHandle, inputs: int) -> int | None:
    """Return the expanded dimension, if it is known without calling the expansion."""
    if "expansion" not in hdl:
        return expanded_dim(inputs, 2)
    return as_count(hdl.xp_dim(inputs), f"xp_dim({inputs})") if "xp_dim" in hdl else None


def require_size(hdl: SFAHandle, dim: int | None, lower: str = "pp_range") -> None:
    """Check an expanded dimension against the limit and against the outputs asked for."""
    if dim is not None:
        require_affordable(dim, hdl.max_xp_dim, lower, "opts.max_xp_dim")
        if hdl.sfa_range is not None:
            require_within(hdl.sfa_range, "sfa_range", dim, "the expansion")


def _custom_function(hdl: SFAHandle, x: Table, mean: Array, W: Array) -> Callable[[Array], Array]:
    """Return the user's expansion as a checked function of raw rows of `x`."""
    require_finite(x, "x")

    def expand(rows: Array) -> Array:
        u = (rows - mean) @ W.T
        z = as_real(hdl.expansion(hdl, u), "The result of expansion")
        if z.ndim == 1:
            z = z[:, None]
        if z.ndim != 2 or len(z) != len(u) or not z.size or hdl.xp_range not in (None, z.shape[1]):
            raise ValueError(
                f"expansion returned shape {z.shape} for input of shape {u.shape}, where "
                f"({len(u)}, {hdl.xp_range or 'D'}) is expected. It must return one row per input "
                "row, with as many columns as xp_dim says and as in training."
            )
        if not np.isfinite(z).all():
            column = np.argwhere(~np.isfinite(z))[0, 1] + 1
            raise ValueError(
                f"expansion returned NaN or infinity in column {column}. Its input is centred and "
                "whitened, so it must be defined for all real numbers."
            )
        return z

    return expand


def feature_map(hdl: SFAHandle, x: Table, weights: Array, preprocessed: bool = False) -> FeatureMap:
    """Return the functions with these weights on the expansion of a trained handle, for `x`."""
    if hdl["deg"] == 1:
        return FeatureMap(Space(hdl["avg0"]), hdl["avg0"], weights)
    mean, W = hdl["avg0"], hdl["W0"]
    if preprocessed:
        mean, W = np.zeros(len(W)), np.eye(len(W))
    if "expansion" in hdl:
        return FeatureMap(Custom(_custom_function(hdl, x, mean, W), hdl.avg1), hdl.avg1, weights)
    return FeatureMap(Polynomial(mean, W, 2), hdl["avg1"], weights)


def size_expansion(hdl: SFAHandle, x: Table) -> None:
    """Fit the ranges to the components in ``W0``, before the first rows are expanded."""
    hdl.W0 = as_matrix(hdl.W0, "hdl.W0", x.shape[1])
    hdl.avg0 = as_vector(hdl.avg0, "hdl.avg0", x.shape[1])
    components, asked = len(hdl.W0), range_size(hdl.pp_range)
    first = range_slice(hdl.pp_range).start
    hdl.pp_range = components if type(hdl.pp_range) is int else [first + 1, first + components]
    hdl.xp_range = declared_dim(hdl, components)
    if hdl.xp_range is None:
        hdl.xp_range = _custom_function(hdl, x, hdl.avg0, hdl.W0)(x[:2]).shape[1]
    if hdl.sfa_range is not None and components < asked:
        hdl.sfa_range = shrunk(hdl.sfa_range, "sfa_range", hdl.xp_range)
    require_size(hdl, hdl.xp_range)
    if len(hdl.training.probes) != components:
        probes = probe_points(np.eye(components), np.ones(components))
        hdl.training = hdl.training._replace(probes=probes)


def custom_features(hdl: SFAHandle, x: Table) -> Mapped:
    """Return the user's expansion of the rows of `x`, to be computed as it is read."""
    return Mapped(x, _custom_function(hdl, x, hdl.avg0, hdl.W0), hdl.xp_range)


def expansion_space(hdl: SFAHandle, x: Table) -> Space:
    """Return the features that the expansion step makes of the rows of `x`."""
    if "expansion" not in hdl:
        return Polynomial(hdl.avg0, hdl.W0, 2)
    expanded = custom_features(hdl, x)
    return Custom(expanded.function, typical_row(expanded))
