"""What an unfinished SFA object carries from chunk to chunk, and its sums in sfa-tk's terms."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any, NamedTuple

from sfa_tk.core.algorithm import PAIRS_PER_FEATURE, SlowSums
from sfa_tk.core.engine.graphs import FILTERS, Chain, ClassPairs, Graph
from sfa_tk.core.engine.moments import NO_SUMS, Sums
from sfa_tk.core.engine.rounding import drowns
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.inputs.missing import first_place, missing_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import EPS, Array, Table

# Returns the function space for the rows of a table, or None for their columns.
SpaceOf = Callable[[Table], Space | None]


class Training(NamedTuple):
    """The state of the current step."""

    streams: Mapping[int, Stream] = {}
    """The chunks so far: classes under their number of rows, anything else under 0."""
    method: str = "TIMESERIES"
    columns: Any = None
    eps: Any = EPS
    """Machine epsilon of the dtype in which the data arrived."""
    probes: Any = None
    """The points that fix the outputs' signs."""
    errors: Array | None = None
    """The variance of each input column's rounding error."""

    def __repr__(self) -> str:
        return f"<sums so far, {self.method}>"


def with_chunk(hdl: Any, x: Table, space_of: SpaceOf, dim: int) -> Training:
    """Return the state after one more chunk, whose features number `dim`."""
    training = hdl["training"]
    size = len(x) if training.method == "CLASSIF" and _takes_differences(hdl) else 0
    # Each class size has sums of its own, so its rows wait while they take less room than those.
    batch_rows = max(dim, min(size * dim, 2 * dim * dim // x.shape[1]))
    stream = training.streams.get(size, Stream())
    stream = stream.add(Source(x, "x"), partial(_measure, hdl, size, space_of), batch_rows)
    return Training({**training.streams, size: stream}, *training[1:])


def step_sums(hdl: Any, space_of: SpaceOf) -> Sums:
    """Return the sums over all chunks of the current step."""
    streams = hdl.training.streams

    def weighted(size: int) -> Sums:
        sums = streams[size].total(partial(_measure, hdl, size, space_of))
        if not size or hdl.get("literal"):
            return sums
        # All pairs of n rows weigh in with n times their scatter. That makes the spread of a rare
        # class so cheap that it takes the slowest outputs, so n is raised to half the largest.
        return sums._replace(edges=sums.edges * max(1.0, max(streams) / 2 / size))

    return reduce(Sums.merge, map(weighted, streams))


def require_differences(sums: Sums, needed: int) -> None:
    """Insist on enough differences to solve with."""
    found = int(sums.edges[0, 0])
    if found < needed:
        raise ValueError(
            f"The chunks of x hold {found} differences, and SFA needs at least {needed}. No "
            "difference spans two chunks, so pass longer chunks: a whole sequence or class at once."
        )


def require_enough_rows(hdl: Any, differences: float, rank: int, dim: int) -> None:
    """Refuse a time series in which any data would seem slow, and warn of one that comes close.

    With as many independent features as differences, some function traces any curve through the
    rows, and the slowest is half a cosine. With half as many, white noise still looks slow.
    """
    classes = hdl.training.method == "CLASSIF" and _takes_differences(hdl)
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


def _takes_differences(hdl: Any) -> bool:
    """Tell whether the current step is the one that ``method`` and ``ax_type`` apply to."""
    return hdl["deg"] == 1 or hdl["step"] == "expansion"


def _measure(hdl: Any, size: int, space_of: SpaceOf, earlier: Sums | None, source: Source) -> Sums:
    graph: Graph
    if not _takes_differences(hdl):
        graph = Chain() if hdl.pp_type == "SFA1" else Graph()
    else:
        graph = ClassPairs(size) if size else Chain(FILTERS[hdl.ax_type])
        if not (size or hdl.get("literal")):
            _require_no_marks(source, hdl["deg"])
    return SlowSums(space_of(source.x), graph, earlier or NO_SUMS).add(source).sums


def _require_no_marks(source: Source, degree: int) -> None:
    """Refuse a time series that far values would ruin, and warn of those that it may survive."""
    _, cells, spikes = missing_marks(source)
    # An expansion has functions to spare that cancel a single far value.
    ruinous = [far for far in cells if far.rows > 1 or degree == 1]
    ruinous += [far for far in (*cells, *spikes) if drowns(far.distance, degree, len(source))]
    for far in (ruinous or [*cells, *spikes])[:1]:
        message = (
            f"The value {far.value:.10g} at {first_place(source, far)} lies far from the rest of "
            "its column, and outweighs it. If it marks missing values, remove its rows, or use the "
            "estimator SFA, which takes them as gaps. If it is data, set opts.literal = 1."
        )
        if ruinous:
            raise ValueError(message)
        warnings.warn(message, stacklevel=7)
