"""The first pass over the data: whitening or linear SFA."""

from __future__ import annotations

from sfa_tk.core.algorithm import slow_polynomials
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.rebase import carried_over
from sfa_tk.core.engine.spaces import Polynomial
from sfa_tk.core.engine.whitening import (
    TOOLKIT_CUTOFF,
    Spread,
    Whitening,
    decorrelate,
    principal,
    spread_of,
    standardise,
)
from sfa_tk.core.inputs.source import joined
from sfa_tk.core.inputs.views import Table, coarser, rounding_unit
from sfa_tk.matlab.arguments import Range, as_range, range_size, range_slice, require_within, shrunk
from sfa_tk.sfa.private.handle import SFAHandle, kept_outputs, wanted_outputs
from sfa_tk.sfa.private.training import (
    Training,
    require_differences,
    require_enough_rows,
    step_sums,
    with_chunk,
)


def with_input_chunk(hdl: SFAHandle, x: Table) -> Training:
    """Return the state of the preprocessing step after one more chunk."""
    training = with_chunk(hdl, x, lambda x: None, x.shape[1])
    eps = coarser(training.eps, rounding_unit(x))
    return training if eps is training.eps else training._replace(eps=eps)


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
    if any(s.measured for s in streams) or sum(map(len, waiting)) >= hdl.training.columns:
        sums = step_sums(hdl, lambda x: None)
        spread = sums.signal
    else:
        sums, spread = None, spread_of(joined(waiting).x, "x")
    span = input_range(hdl, len(spread.mean))
    pp_type = hdl.get("pp_type", "SFA1")
    if pp_type == "SFA1":
        white = decorrelate(spread, eps, "x")
    elif pp_type == "PCAVAR":
        white = standardise(spread, eps, "x")
    else:
        cutoff = TOOLKIT_CUTOFF if pp_type == "PCA2" else 0.0
        white = principal(spread, eps, "x", cutoff)
    if pp_type == "SFA1":
        white = _slow_components(hdl, white, sums, wanted_outputs(hdl, span, len(white.W)))
    hdl.update(avg0=white.mean, tlen0=round(spread.n))
    if hdl.deg == 1:
        return white.select(kept_outputs(hdl, span, white.variances))
    hdl.pp_range = span
    return white.select(range_slice(shrunk(span, "pp_range", len(white.W))))


def _slow_components(hdl: SFAHandle, white: Whitening, sums: Sums | None, count: int) -> Whitening:
    if sums is None:
        # There are few rows, all at hand, so their differences can be taken in the small space.
        sums = step_sums(hdl, lambda x: Polynomial(white.mean, white.W, 1))
    else:
        sums = carried_over(sums, None, white, 1)
    require_differences(sums, 1)
    require_enough_rows(hdl, sums.edges[0, 0], len(white.W), len(white.mean))
    model, deltas, covariances = slow_polynomials(sums, white, 1, count)
    # sfa-tk sums the squared differences, where the engine averages them.
    return white._replace(W=model.weights, DW=covariances, variances=deltas * sums.edges[0, 0])
