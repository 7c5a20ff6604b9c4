"""The chunks of a training step, summed by `SlowSums`. `solving.py` turns the sums into results."""

from __future__ import annotations

import warnings
from functools import partial, reduce

from sfa_tk.core.algorithm import SlowSums
from sfa_tk.core.engine.graphs import FILTERS, Chain, ClassPairs, Graph
from sfa_tk.core.engine.moments import NO_SUMS, Sums
from sfa_tk.core.engine.rounding import drowns
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.inputs.missing import first_place, missing_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import require_finite
from sfa_tk.core.inputs.views import Table, coarser, rounding_unit
from sfa_tk.sfa.private.function_space import custom_features, expansion_space
from sfa_tk.sfa.private.handle import SFAHandle, Training


def with_chunk(hdl: SFAHandle, x: Table) -> Training:
    """Return the state of the current step after one more chunk."""
    training, expanding = hdl["training"], hdl["step"] == "expansion"
    dim = hdl["xp_range"] if expanding else x.shape[1]
    size = len(x) if training.method == "CLASSIF" and takes_differences(hdl) else 0
    # Each class size has sums of its own, so its rows wait while they take less room than those.
    batch_rows = max(dim, min(size * dim, 2 * dim * dim // x.shape[1]))
    stream = training.streams.get(size, Stream())
    stream = stream.add(Source(x, "x"), partial(_measure, hdl, size, None), batch_rows)
    if expanding and "expansion" in hdl and stream.waiting:
        # A user's expansion may fail, and must do so on the chunk that is at fault.
        require_finite(custom_features(hdl, x), "x")
    if not expanding and (eps := coarser(training.eps, rounding_unit(x))) is not training.eps:
        training = training._replace(eps=eps)
    return Training({**training.streams, size: stream}, *training[1:])


def step_sums(hdl: SFAHandle, space: Space | None = None) -> Sums:
    """Return the sums over all chunks of the current step: of its own features, or of `space`."""
    streams = hdl.training.streams

    def weighted(size: int) -> Sums:
        sums = streams[size].total(partial(_measure, hdl, size, space))
        if not size or hdl.get("literal"):
            return sums
        # All pairs of n rows weigh in with n times their scatter. A rare class would weigh so
        # little that its spread took the slowest outputs, so n is raised to half the largest.
        return sums._replace(edges=sums.edges * max(1.0, max(streams) / 2 / size))

    return reduce(Sums.merge, map(weighted, streams))


def takes_differences(hdl: SFAHandle) -> bool:
    """Tell whether the current step is the one that ``method`` and ``ax_type`` apply to."""
    return hdl["deg"] == 1 or hdl["step"] == "expansion"


def _measure(
    hdl: SFAHandle, size: int, space: Space | None, earlier: Sums | None, source: Source
) -> Sums:
    """Add rows to the sums. `size` is the number of rows in each class, or 0 without classes."""
    if hdl["step"] == "expansion":
        space = expansion_space(hdl, source.x)
    graph: Graph
    if not takes_differences(hdl):
        graph = Chain() if hdl.pp_type == "SFA1" else Graph()
    else:
        graph = ClassPairs(size) if size else Chain(FILTERS[hdl.ax_type])
        if not (size or hdl.get("literal")):
            _require_no_marks(source, hdl["deg"])
    return SlowSums(space, graph, earlier or NO_SUMS).add(source).sums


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
