"""The first pass over the data: whitening or linear SFA."""

from __future__ import annotations

from collections.abc import Sequence

from sfa_tk.core.fit.solve import slowest_linear
from sfa_tk.core.inputs.tables import Table
from sfa_tk.core.spaces.space import Polynomial, Space, typical_row
from sfa_tk.core.spaces.whitening import (
    TOOLKIT_CUTOFF,
    Spread,
    Whitening,
    decorrelate,
    principal,
    spread_of,
    standardise,
)
from sfa_tk.core.stats.accumulate import sequence_sums
from sfa_tk.core.stats.class_pairs import pair_sums
from sfa_tk.core.stats.differences import FILTERS, FIRST_ORDER
from sfa_tk.core.stats.moments import Sums
from sfa_tk.core.stats.stream import Measure
from sfa_tk.matlab.arguments import Range, as_range, range_size, range_slice, require_within, shrunk
from sfa_tk.sfa.sfa_handle import SFAHandle, kept_outputs, wanted_outputs


def chunk_sums(hdl: SFAHandle, space: Space, x: Table, breaks: Sequence[int]) -> Sums:
    """Measure chunks with the differences that the handle's current step calls for."""
    if hdl.deg == 2 and hdl.step == "preprocessing":
        return sequence_sums(space, x, "x", FIRST_ORDER if hdl.pp_type == "SFA1" else None, breaks)
    if hdl.training.method == "CLASSIF":
        return pair_sums(space, x, "x", breaks)
    return sequence_sums(space, x, "x", FILTERS[hdl.ax_type], breaks)


def input_measure(hdl: SFAHandle) -> Measure:
    """Return the measure of the preprocessing step."""
    return lambda x, breaks: chunk_sums(hdl, Space(typical_row(x)), x, breaks)


def require_differences(sums: Sums, needed: int) -> None:
    """Insist on enough differences to solve with."""
    found = int(sums.differences[0, 0])
    if found < needed:
        raise ValueError(
            f"The chunks of x hold {found} differences, and SFA needs at least {needed}. No "
            "difference spans two chunks, so pass longer chunks: a whole sequence or class at once."
        )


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
    stream, eps = hdl.training.stream, hdl.training.eps
    rows = stream.wide_rows()
    spread: Spread
    if rows is None:
        sums = stream.sums(input_measure(hdl))
        spread = sums.signal
    else:
        sums, spread = None, spread_of(rows, "x")
    span = input_range(hdl, len(spread.mean))
    pp_type = hdl.get("pp_type", "SFA1")
    if pp_type == "SFA1":
        white = decorrelate(spread, eps, "x")
        white = _slow_components(hdl, white, sums, wanted_outputs(hdl, span, len(white.W)))
    elif pp_type == "PCAVAR":
        white = standardise(spread, eps, "x")
    else:
        cutoff = TOOLKIT_CUTOFF if pp_type == "PCA2" else 0.0
        white = principal(spread, eps, "x", cutoff, hdl.get("pp_scale"))
    hdl.update(avg0=white.mean, tlen0=spread.n)
    if hdl.deg == 1:
        return white.select(kept_outputs(hdl, span, white.variances))
    hdl.pp_range = shrunk(span, "pp_range", len(white.W))
    return white.select(range_slice(hdl.pp_range))


def _slow_components(hdl: SFAHandle, white: Whitening, sums: Sums | None, count: int) -> Whitening:
    if sums is None:
        # There are few rows, all at hand, so their differences can be taken in the small space.
        space = Polynomial(white.mean, white.W, 1)
        sums = hdl.training.stream.sums(lambda x, breaks: chunk_sums(hdl, space, x, breaks))
        A = sums.differences[1:, 1:]
    else:
        A = white.W @ sums.differences[1:, 1:] @ white.W.T
    require_differences(sums, 1)
    return slowest_linear(white, A, count)
