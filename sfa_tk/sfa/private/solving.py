"""The end of each step: from its sums to the components, or to the slow functions."""

from __future__ import annotations

import warnings

import numpy as np

from sfa_tk.core.algorithm import (
    PAIRS_PER_FEATURE,
    Rank,
    SlowSums,
    polynomial_rank,
    slow_polynomials,
)
from sfa_tk.core.engine.moments import Moments, Sums
from sfa_tk.core.engine.monomials import monomials
from sfa_tk.core.engine.rebase import carried_over
from sfa_tk.core.engine.rounding import probe_points, rounding_floor
from sfa_tk.core.engine.spaces import Polynomial
from sfa_tk.core.engine.whitening import (
    TOOLKIT_CUTOFF,
    Spread,
    Whitening,
    column_deviations,
    decorrelate,
    principal,
    spread_of,
    standardise,
)
from sfa_tk.core.inputs.source import joined
from sfa_tk.core.inputs.views import EPS, Array
from sfa_tk.matlab.arguments import Range, as_range, range_size, range_slice, require_within, shrunk
from sfa_tk.sfa.private.handle import SFAHandle, Training
from sfa_tk.sfa.private.training import step_sums, takes_differences

# GENEIG promises unit variance to this tolerance. Rounding gives each entry of B a few errors,
# relative to its two terms' sizes, so a direction's variance must exceed the floor below.
_GENEIG_TOLERANCE = 1e-3
_GENEIG_FLOOR = 4 * EPS / _GENEIG_TOLERANCE


def input_range(hdl: SFAHandle, columns: int) -> Range:
    """Check and return the range that applies to the input columns."""
    name = "sfa_range" if hdl.deg == 1 else "pp_range"
    span = columns if hdl[name] is None else as_range(hdl[name], name)
    try:
        require_within(span, name, columns, "x")
    except ValueError as error:
        if columns > 1:
            raise
        raise ValueError(f"{error} A 1-D x is one signal; pass one sample as (1, d).") from None
    if hdl.get("pp_type") == "PCAVAR" and range_size(span) != columns:
        raise ValueError(
            f"PCAVAR only scales the columns, so pp_range must be {columns}, not {span}. "
            "Use 'PCA' to keep fewer."
        )
    return span


def finish_preprocessing(hdl: SFAHandle) -> Whitening:
    """Set ``avg0``, ``tlen0`` and the range, and return the components in that range."""
    streams, eps = hdl.training.streams.values(), hdl.training.eps
    waiting = [chunk for stream in streams for chunk in stream.waiting]
    spread: Spread
    # With fewer rows than columns, the rows themselves are smaller than their covariance.
    if any(s.measured for s in streams) or sum(map(len, waiting)) >= hdl.training.columns:
        sums = step_sums(hdl)
        spread = sums.signal
    else:
        sums, spread = None, spread_of(joined(waiting).x, "x")
    span = input_range(hdl, len(spread.mean))
    pp_type = hdl.get("pp_type", "SFA1")
    if pp_type == "SFA1":
        white = decorrelate(spread, eps, "x")
        white = _slow_components(hdl, white, sums, _wanted_outputs(hdl, span, len(white.W)))
    elif pp_type == "PCAVAR":
        white = standardise(spread, eps, "x")
    else:
        white = principal(spread, eps, "x", TOOLKIT_CUTOFF if pp_type == "PCA2" else 0.0)
    hdl.update(avg0=white.mean, tlen0=round(spread.n))
    if hdl.deg == 1:
        return white.select(_kept_outputs(hdl, span, white.variances))
    hdl.pp_range = span
    return white.select(range_slice(shrunk(span, "pp_range", len(white.W))))


def _slow_components(hdl: SFAHandle, white: Whitening, sums: Sums | None, count: int) -> Whitening:
    if sums is None:
        # There are few rows, all at hand, so their differences can be taken in the small space.
        sums = step_sums(hdl, Polynomial(white.mean, white.W, 1))
    else:
        sums = carried_over(sums, None, white, 1)
    _require_differences(sums, 1)
    _require_enough_rows(hdl, sums.edges[0, 0], len(white.W), len(white.mean))
    model, deltas, covariances = slow_polynomials(sums, white, 1, count)
    # sfa-tk sums the squared differences, where the engine averages them.
    return white._replace(W=model.weights, DW=covariances, variances=deltas * sums.edges[0, 0])


def start_expansion(hdl: SFAHandle, white: Whitening, rows: int) -> None:
    """Close the preprocessing with these components. A script may still replace them."""
    hdl.update(avg0=white.mean, tlen0=rows, W0=white.W, DW0=white.DW, D0=white.variances)
    probes = probe_points(white.W, white.deviations)
    hdl.training = Training(columns=len(white.mean), probes=probes, errors=white.errors)
    hdl.step = "expansion"


def finish_expansion(hdl: SFAHandle, solver: str) -> None:
    """Solve for the slow functions."""
    sums = step_sums(hdl)
    _require_differences(sums, 2 if solver == "SVDSFA" else 1)
    deviations = column_deviations(sums.signal, 0.0, "the expansion")
    if not deviations.any():
        raise ValueError("The expansion of x is constant. Pass data that vary from row to row.")
    span = hdl.xp_range if hdl.sfa_range is None else as_range(hdl.sfa_range, "sfa_range")
    count, mean = _wanted_outputs(hdl, span, len(deviations)), sums.signal.mean
    rule = _rank(hdl, sums.signal, deviations, solver)
    probes = None if "expansion" in hdl else monomials(hdl.training.probes, 2) - mean[:, None]
    # The engine averages the differences' outer products. V2.8 takes their covariance instead,
    # and 1.0.1 their sum.
    deltas, SF, rank = SlowSums(sums=sums).solve(
        count, rule, centred=solver == "SVDSFA", probes=probes
    )
    differences = sums.edges[0, 0]
    DSF = deltas * (differences / (differences - 1) if solver == "SVDSFA" else differences)
    _require_enough_rows(hdl, differences, rank, len(deviations))
    if solver == "GENEIG" and rank < range_slice(span).stop:
        raise ValueError(
            f"The covariance of the expansion is singular, so GENEIG can give only {rank} outputs "
            "of unit variance. Use the method 'SVDSFA', or lower pp_range or sfa_range."
        )
    kept = _kept_outputs(hdl, span, DSF)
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


def _wanted_outputs(hdl: SFAHandle, span: Range, available: int) -> int:
    """Return how many eigenvalues `_kept_outputs` needs to see."""
    return available if hdl.get("epsC") else range_slice(span).stop


def _kept_outputs(hdl: SFAHandle, span: Range, values: Array) -> slice:
    """Apply ``epsC`` and then the range to ascending eigenvalues, shrinking ``sfa_range``."""
    epsC = hdl.get("epsC")
    dropped = int(np.count_nonzero(values <= epsC * values[-1])) if epsC else 0
    if dropped == len(values):
        raise ValueError(f"opts.epsC = {epsC:g} drops every output. Lower it.")
    hdl.sfa_range = shrunk(span, "sfa_range", len(values) - dropped)
    kept = range_slice(hdl.sfa_range)
    return slice(dropped + kept.start, dropped + kept.stop)


def _require_differences(sums: Sums, needed: int) -> None:
    """Insist on enough differences to solve with."""
    found = int(sums.edges[0, 0])
    if found < needed:
        raise ValueError(
            f"The chunks of x hold {found} differences, and SFA needs at least {needed}. No "
            "difference spans two chunks, so pass longer chunks: a whole sequence or class at once."
        )


def _require_enough_rows(hdl: SFAHandle, differences: float, rank: int, dim: int) -> None:
    """Refuse a time series in which any data would seem slow, and warn of one that comes close.

    With as many independent features as differences, some function traces any curve through the
    rows, and the slowest is half a cosine. With half as many, white noise still looks slow.
    """
    classes = hdl.training.method == "CLASSIF" and takes_differences(hdl)
    if classes or hdl.get("literal") or differences >= PAIRS_PER_FEATURE * rank:
        return
    fewer = "lower pp_range with a PCA pp_type" if hdl.deg == 2 else "use fewer columns"
    facts = f"x gives {differences:.0f} differences for {dim:,} dimensions"
    remedies = (
        f"Pass more rows, {fewer}, or use the estimator SFA, which shrinks. If the rows of x are "
        "channels and not time steps, transpose it."
    )
    if differences <= dim:
        raise ValueError(f"{facts}, so SFA would return cosines whatever the data. {remedies}")
    warnings.warn(f"{facts}, which is barely enough: noise may look slow. {remedies}", stacklevel=5)
