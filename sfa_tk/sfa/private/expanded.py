"""The second pass over the data, in the expanded space, and the solve that ends it."""

from __future__ import annotations

from functools import partial

import numpy as np

from sfa_tk.core.algorithm import Rank, SlowSums, polynomial_rank
from sfa_tk.core.engine.moments import Moments
from sfa_tk.core.engine.monomials import monomials
from sfa_tk.core.engine.rounding import (
    probe_points,
    rounding_floor,
)
from sfa_tk.core.engine.spaces import Custom, Polynomial, Space, typical_row
from sfa_tk.core.engine.whitening import TOOLKIT_CUTOFF, Whitening, column_deviations
from sfa_tk.core.inputs.tables import as_matrix, require_finite
from sfa_tk.core.inputs.views import EPS, Array, Mapped, Table
from sfa_tk.matlab.arguments import as_range, as_vector, range_size, range_slice, shrunk
from sfa_tk.sfa.private.function_space import custom_function, declared_dim, require_size
from sfa_tk.sfa.private.handle import SFAHandle, kept_outputs, wanted_outputs
from sfa_tk.sfa.private.training import (
    Training,
    require_differences,
    require_enough_rows,
    step_sums,
    with_chunk,
)

# GENEIG promises unit variance to this tolerance. Rounding gives each entry of B a few errors,
# relative to its two terms' sizes, so a direction needs this much variance relative to its terms.
_GENEIG_TOLERANCE = 1e-3
_GENEIG_FLOOR = 4 * EPS / _GENEIG_TOLERANCE


def start_expansion(hdl: SFAHandle, white: Whitening, rows: int) -> None:
    """Close the preprocessing with these components. A script may still replace them."""
    hdl.update(avg0=white.mean, tlen0=rows, W0=white.W, DW0=white.DW, D0=white.variances)
    probes = probe_points(white.W, white.deviations)
    hdl.training = Training(columns=len(white.mean), probes=probes, errors=white.errors)
    hdl.step = "expansion"


def size_expansion(hdl: SFAHandle, x: Table) -> None:
    """Fit the ranges to the components in ``W0``, before the first rows are expanded."""
    hdl.W0 = as_matrix(hdl.W0, "hdl.W0", x.shape[1])
    hdl.avg0 = as_vector(hdl.avg0, "hdl.avg0", x.shape[1])
    components, asked = len(hdl.W0), range_size(hdl.pp_range)
    first = range_slice(hdl.pp_range).start
    hdl.pp_range = components if type(hdl.pp_range) is int else [first + 1, first + components]
    hdl.xp_range = declared_dim(hdl, components)
    if hdl.xp_range is None:
        hdl.xp_range = custom_function(hdl, x, hdl.avg0, hdl.W0)(x[:2]).shape[1]
    if hdl.sfa_range is not None and components < asked:
        hdl.sfa_range = shrunk(hdl.sfa_range, "sfa_range", hdl.xp_range)
    require_size(hdl, hdl.xp_range)
    if len(hdl.training.probes) != components:
        probes = probe_points(np.eye(components), np.ones(components))
        hdl.training = hdl.training._replace(probes=probes)


def with_expanded_chunk(hdl: SFAHandle, x: Table) -> Training:
    """Return the state of the expansion step after one more chunk."""
    training = with_chunk(hdl, x, partial(expansion_space, hdl), hdl["xp_range"])
    if "expansion" in hdl and any(stream.waiting for stream in training.streams.values()):
        # A user's expansion may fail, and must do so on the chunk that is at fault.
        require_finite(_expanded(hdl, x), "x")
    return training


def finish_expansion(hdl: SFAHandle, solver: str) -> None:
    """Solve for the slow functions."""
    sums = step_sums(hdl, partial(expansion_space, hdl))
    require_differences(sums, 2 if solver == "SVDSFA" else 1)
    deviations = column_deviations(sums.signal, 0.0, "the expansion")
    if not deviations.any():
        raise ValueError("The expansion of x is constant. Pass data that vary from row to row.")
    span = hdl.xp_range if hdl.sfa_range is None else as_range(hdl.sfa_range, "sfa_range")
    count, mean = wanted_outputs(hdl, span, len(deviations)), sums.signal.mean
    rule = _rank(hdl, sums.signal, deviations, solver)
    probes = None if "expansion" in hdl else monomials(hdl.training.probes, 2) - mean[:, None]
    # The engine averages the differences' outer products. V2.8 takes their covariance instead,
    # and 1.0.1 their sum.
    deltas, SF, rank = SlowSums(sums=sums).solve(
        count, rule, centred=solver == "SVDSFA", probes=probes
    )
    differences = sums.edges[0, 0]
    DSF = deltas * (differences / (differences - 1) if solver == "SVDSFA" else differences)
    require_enough_rows(hdl, differences, rank, len(deviations))
    if solver == "GENEIG" and rank < range_slice(span).stop:
        raise ValueError(
            f"The covariance of the expansion is singular, so GENEIG can give only {rank} outputs "
            "of unit variance. Use the method 'SVDSFA', or lower pp_range or sfa_range."
        )
    kept = kept_outputs(hdl, span, DSF)
    hdl.update(avg1=mean, tlen1=round(sums.signal.n), myB=sums.signal.covariance())
    hdl.update(SF=SF[kept], DSF=DSF[kept])


def _rank(hdl: SFAHandle, signal: Moments, deviations: Array, solver: str) -> Rank:
    """Return the rule for the directions of B that count."""
    # A custom expansion is summed about its mean, and nothing is known of its features' units.
    sizes = deviations if "expansion" in hdl else np.hypot(deviations, signal.mean)
    equal = 1 / np.where(sizes, sizes, np.inf)
    if solver == "GENEIG":
        return Rank(0.0, equal, _GENEIG_FLOOR)
    if hdl.get("literal"):
        return Rank(TOOLKIT_CUTOFF, np.ones(len(sizes)))
    if "expansion" in hdl:
        return Rank(rounding_floor(len(sizes)), equal)
    errors = np.zeros(len(hdl.avg0)) if hdl.training.errors is None else hdl.training.errors
    return polynomial_rank(signal, hdl.W0, errors, 2)


def _expanded(hdl: SFAHandle, x: Table) -> Mapped:
    return Mapped(x, custom_function(hdl, x, hdl.avg0, hdl.W0), hdl.xp_range)


def expansion_space(hdl: SFAHandle, x: Table) -> Space:
    """Return the features that the handle makes of the rows of `x`."""
    if "expansion" not in hdl:
        return Polynomial(hdl.avg0, hdl.W0, 2)
    expanded = _expanded(hdl, x)
    return Custom(expanded.function, typical_row(expanded))
