"""Polynomial SFA on a time series that arrives chunk by chunk, in a single pass.

Monomials are well conditioned only in a basis that whitens the data, and that basis is not known
until the data end. But the polynomials of one affine basis are those of any other, so when the
data have outgrown the basis, the sums so far are carried over to a new one exactly.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.algorithm import SlowFeatures, slowest
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.views import EPS, coarser
from sfa_tk.core.spaces.monomials import affine_map, lift
from sfa_tk.core.spaces.space import Polynomial
from sfa_tk.core.spaces.whitening import Whitening, spanning, spread_of, whiten
from sfa_tk.core.stats.accumulate import accumulate
from sfa_tk.core.stats.graphs import Chain, Graph
from sfa_tk.core.stats.moments import Moments, Sums
from sfa_tk.core.stats.stream import Stream, summed
from sfa_tk.core.stats.timeline import Timeline

# A basis serves until the data are this many times as large in it. That costs the sums of degree
# p at most 2p bits, and spares most chunks a change of basis, which costs as much as their sums.
_OUTGROWN = 2.0


class Measured(NamedTuple):
    """What is kept of the rows that have been summed."""

    inputs: Moments
    basis: Whitening | None
    """The components whose monomials were summed; None where the columns themselves serve."""
    sums: Sums
    tail: Source


class Series(NamedTuple):
    """All chunks so far. Adding one gives a new series, so a failure changes nothing."""

    timeline: Timeline
    degree: int
    n_components: int | None
    n_pca: int | None
    eps: Any = EPS
    stream: Stream = Stream()

    @property
    def is_closed(self) -> bool:
        """Whether `fit` has summed only some components, which later rows cannot add to."""
        basis = self.stream.measured and self.stream.measured.basis
        return bool(basis) and len(basis.W) < len(basis.mean)

    def add(self, chunk: Source) -> Series:
        """Return the series with one more chunk."""
        series = self._replace(eps=coarser(self.eps, chunk.eps))
        return series._replace(stream=self.stream.add(chunk, series._measure, chunk.columns))

    def fit(self, source: Source) -> Series:
        """Return the series of a source that is complete, and so needs no more than `n_pca`."""
        series = self._replace(eps=source.eps)
        if len(source) < source.columns:
            return series.add(source)
        return series._replace(stream=Stream(series._measure(None, source, self.n_pca)))

    def solve(self) -> SlowFeatures:
        """Return the `count` slowest features of the first `n_pca` principal components."""
        if self.stream.measured is None:
            # All rows are at hand, and may be fewer than the columns.
            linked = self.timeline.link(joined(self.stream.waiting))
            self._require_links(linked.marks["links"].sum())
            spread = spread_of(linked.x, "X", linked.marks["weights"])
            white = whiten(spread, self.eps, "X", self.n_pca)
            sums = accumulate(linked, Polynomial(white.mean, white.W, self.degree), Chain())
        else:
            inputs, basis, sums, _ = self.stream.total(self._measure)
            self._require_links(sums.edges[0, 0])
            white = whiten(inputs, self.eps, "X", self.n_pca)
            sums = carried_over(sums, basis, white, self.degree)
        return slowest(white, self.degree, sums, self.n_components)

    def _require_links(self, links: float) -> None:
        if not links:
            raise ValueError(
                f"No sequence in X has more than lag={self.timeline.lag} samples, so there is no "
                "difference to minimise. Pass longer sequences, or lower lag."
            )

    def _measure(self, earlier: Measured | None, source: Source, n_pca: Any = None) -> Measured:
        source = joined([earlier.tail, source]) if earlier else source
        linked = source.map(self.timeline.link, self.timeline.memory)
        tail = self.timeline.tail(source)
        if self.degree == 1:
            sums = summed(None, Chain(), earlier and earlier.sums, linked)
            return Measured(sums.signal, None, sums, tail)
        inputs = accumulate(linked, None, Graph()).signal
        inputs = earlier.inputs.merge(inputs) if earlier else inputs
        basis = whiten(inputs, self.eps, "X", n_pca) if n_pca else spanning(inputs, self.eps, "X")
        carried = None
        if earlier and earlier.basis:
            basis = basis if _outgrown(earlier.basis, basis) else earlier.basis
            carried = carried_over(earlier.sums, earlier.basis, basis, self.degree)
        space = Polynomial(basis.mean, basis.W, self.degree)
        return Measured(inputs, basis, summed(space, Chain(), carried, linked), tail)


def carried_over(sums: Sums, old: Whitening | None, new: Whitening, degree: int) -> Sums:
    """Return the sums that measuring in the new basis would have given."""
    if old is None:
        centred = sums._replace(signal=sums.signal._replace(mean=sums.signal.mean - new.mean))
        return centred.transformed(affine_map(new.W, np.zeros(len(new.W))))
    if np.array_equal(old.W, new.W) and np.array_equal(old.mean, new.mean):
        return sums
    return sums.transformed(lift(_change(old, new), degree))


def _change(old: Whitening, new: Whitening) -> Any:
    """Return the affine map from the old components to the new."""
    return affine_map(new.W @ old.DW, new.W @ (old.mean - new.mean))


def _outgrown(old: Whitening, new: Whitening) -> bool:
    started_moving = (new.deviations > 0) & (old.deviations == 0)
    return bool(started_moving.any() or np.linalg.norm(_change(new, old), 2) > _OUTGROWN)
