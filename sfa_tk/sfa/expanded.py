"""The second pass over the data, in the expanded space, and the solve that ends it."""

from __future__ import annotations

from functools import partial

import numpy as np

from sfa_tk.core.fit.signs import leading_signs, polynomial_signs, probe_points
from sfa_tk.core.fit.solve import Rank, polynomial_rank, solve
from sfa_tk.core.inputs.tables import require_finite
from sfa_tk.core.inputs.views import Array, Mapped, Table
from sfa_tk.core.spaces.space import Custom, Polynomial, Space, typical_row
from sfa_tk.core.spaces.whitening import TOOLKIT_CUTOFF, column_deviations
from sfa_tk.core.stats.moments import Moments
from sfa_tk.core.stats.rounding import rounding_floor
from sfa_tk.matlab.arguments import as_range, range_size, range_slice, shrunk
from sfa_tk.sfa.function_space import custom_function, declared_dim, require_size
from sfa_tk.sfa.preprocessing import finish_preprocessing
from sfa_tk.sfa.sfa_handle import SFAHandle, kept_outputs, wanted_outputs
from sfa_tk.sfa.training import Training, require_differences, step_sums, with_chunk


def start_expansion(hdl: SFAHandle, x: Table) -> None:
    """End the preprocessing, and size the expansion to the components that remain."""
    asked = x.shape[1] if hdl.pp_range is None else range_size(hdl.pp_range)
    white = finish_preprocessing(hdl)
    hdl.update(W0=white.W, DW0=white.DW, D0=white.variances)
    hdl.xp_range = declared_dim(hdl, len(white.W))
    if hdl.xp_range is None:
        hdl.xp_range = custom_function(hdl, x, white.mean, white.W)(x[:2]).shape[1]
    if hdl.sfa_range is not None and len(white.W) < asked:
        hdl.sfa_range = shrunk(hdl.sfa_range, "sfa_range", hdl.xp_range)
    require_size(hdl, hdl.xp_range)
    probes = probe_points(white.W, white.deviations)
    hdl.training = hdl.training._replace(streams={}, probes=probes, errors=white.errors)


def with_expanded_chunk(hdl: SFAHandle, x: Table) -> Training:
    """Return the state of the expansion step after one more chunk."""
    training = with_chunk(hdl, x, partial(_space, hdl), hdl["xp_range"])
    if "expansion" in hdl and any(stream.waiting for stream in training.streams.values()):
        # A user's expansion may fail, and must do so on the chunk that is at fault.
        require_finite(_expanded(hdl, x), "x")
    return training


def finish_expansion(hdl: SFAHandle, solver: str) -> None:
    """Solve for the slow functions."""
    sums = step_sums(hdl, partial(_space, hdl))
    require_differences(sums, 2 if solver == "SVDSFA" else 1)
    deviations = column_deviations(sums.signal, 0.0, "the expansion")
    if not deviations.any():
        raise ValueError("The expansion of x is constant. Pass data that vary from row to row.")
    span = hdl.xp_range if hdl.sfa_range is None else as_range(hdl.sfa_range, "sfa_range")
    # The engine averages the differences' outer products. V2.8 takes their covariance instead,
    # and 1.0.1 their sum.
    differences = sums.edges[0, 0]
    if solver == "SVDSFA":
        centred = np.pad(Moments.from_gram(sums.edges).scatter, (1, 0))
        centred[0, 0] = differences
        sums = sums._replace(edges=centred)
    count = wanted_outputs(hdl, span, len(deviations))
    deltas, SF, rank = solve(sums, count, _rank(hdl, deviations, solver))
    DSF = deltas * (differences / (differences - 1) if solver == "SVDSFA" else differences)
    if solver == "GENEIG" and rank < range_slice(span).stop:
        raise ValueError(
            f"The covariance of the expansion is singular, so GENEIG can give only {rank} outputs "
            "of unit variance. Use the method 'SVDSFA', or lower pp_range or sfa_range."
        )
    kept = kept_outputs(hdl, span, DSF)
    SF, mean = SF[kept], sums.signal.mean
    if "expansion" in hdl:
        signs = leading_signs(SF * deviations)
    else:
        signs = polynomial_signs(SF, mean, hdl.training.probes, 2)
    hdl.update(avg1=mean, tlen1=round(sums.signal.n), myB=sums.signal.covariance())
    hdl.update(SF=signs * SF, DSF=DSF[kept])


def _rank(hdl: SFAHandle, deviations: Array, solver: str) -> Rank:
    if hdl.get("literal") and solver == "SVDSFA":
        return Rank(TOOLKIT_CUTOFF, np.ones(len(deviations)))
    if "expansion" in hdl:
        # Nothing is known of the features' units, so each is measured by its own deviation.
        return Rank(rounding_floor(len(deviations)), 1 / np.where(deviations, deviations, np.inf))
    errors = np.zeros(len(hdl.avg0)) if hdl.training.errors is None else hdl.training.errors
    return polynomial_rank(hdl.W0, errors, 2)


def _expanded(hdl: SFAHandle, x: Table) -> Mapped:
    return Mapped(x, custom_function(hdl, x, hdl.avg0, hdl.W0), hdl.xp_range)


def _space(hdl: SFAHandle, x: Table) -> Space:
    if "expansion" not in hdl:
        return Polynomial(hdl.avg0, hdl.W0, 2)
    expanded = _expanded(hdl, x)
    return Custom(expanded.function, typical_row(expanded))
