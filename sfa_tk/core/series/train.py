"""Polynomial SFA on a time series that arrives chunk by chunk, in a single pass."""

from __future__ import annotations

import operator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.algorithm import SlowFeatures, SlowSums, penalty_scale, slow_polynomials
from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.graphs import Chain, Graph, Targets
from sfa_tk.core.engine.moments import NO_SUMS, Moments, Sums
from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.outliers import Outlier, farthest_outlier, report_outlier
from sfa_tk.core.engine.rebase import carried_over, carried_weights, is_outgrown
from sfa_tk.core.engine.spaces import Polynomial
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.engine.timeline import Timeline, Usage
from sfa_tk.core.engine.whitening import (
    Whitening,
    along_correlations,
    column_deviations,
    spanning,
    spread_of,
    whiten,
)
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.views import EPS, Array, coarser

# With this many pairs for each dimension, shrinkage no longer gains anything.
PLENTY = 5
# Sums that partial_fit can add to must span redundant directions too. fit pays for them as long
# as they no more than double a dimension that is beyond this.
_CHEAP_DIM = 500


class Measured(NamedTuple):
    """What is kept of the rows that have been summed."""

    inputs: Sums
    """Of the columns and their delays."""
    basis: Whitening | None
    """The components whose monomials were summed; None where the columns themselves serve."""
    sums: Sums
    usage: Usage
    timeline: Timeline
    tail: Source


class SeriesFit(NamedTuple):
    """The slow features of a series, and how they came about."""

    features: SlowFeatures
    deviations: Array
    """Of the columns and their delays."""
    shrinkage: float
    usage: Usage
    timeline: Timeline


class Series(NamedTuple):
    """All chunks so far. Adding one gives a new series, so a failure changes nothing.

    The rows are kept as they are until there are plenty, since the shrinkage is chosen on them.
    """

    timeline: Timeline
    degree: int
    n_components: int | None
    n_pca: int | None
    shrinkage: float | None
    """None to choose it."""
    eps: Any = EPS
    stream: Stream = Stream()

    @property
    def is_closed(self) -> bool:
        """Whether `fit` has summed only some components, which later rows cannot add to."""
        basis = self.stream.measured and self.stream.measured.basis
        return bool(basis) and len(basis.W) < len(basis.mean)

    def add(self, chunk: Source) -> Series:
        """Return the series with one more chunk."""
        eps = coarser(self.eps, chunk.eps)
        series = self if eps is self.eps else self._replace(eps=eps)
        batch_rows = self._plenty(chunk.columns)
        return series._replace(stream=self.stream.add(chunk, series._measure, batch_rows, True))

    def fit(self, source: Source) -> tuple[Series, SeriesFit]:
        """Return the series of a source that is complete, and its solution."""
        series = self._replace(eps=source.eps)
        measured = series._measure(None, source, whole=True)
        stream = Stream(measured) if measured else Stream().holding(source.copied())
        series = series._replace(stream=stream)
        return series, series.solve(source)

    def solve(self, source: Source | None = None) -> SeriesFit:
        """Return the slow features. `source` holds all rows, if they are still at hand."""
        measured = self.stream.total(self._measure)
        if measured is None:
            at_hand = source if type(source) is Source else joined(self.stream.waiting)
            return self._solved_from_rows(at_hand)
        inputs, basis, sums, usage, timeline, _ = measured
        white = self._whitened(_per_row(inputs, usage).signal, inputs.outlier)
        sums = _per_row(sums, usage)
        small = carried_over(sums, basis, white, self.degree)
        features = slow_polynomials(
            small, white, self.degree, self.n_components, self.shrinkage or 0.0
        )
        if self.n_pca and basis and source:
            linked = timeline.linked(timeline.arranged(source)[1])
            features = _with_all_covariances(features, linked, usage)
        elif self.n_pca and basis:
            weights = carried_weights(features.model.weights, white, basis, self.degree)
            with_basis = sums.signal.covariance()[: len(basis.W)] @ weights.T
            features = features._replace(covariances=basis.DW @ with_basis)
        return SeriesFit(features, white.deviations, self.shrinkage or 0.0, usage, timeline)

    def _solved_from_rows(self, source: Source) -> SeriesFit:
        """Solve for rows that are few, maybe fewer than the columns, and all at hand."""
        from sfa_tk.core.series.stretches import held_out_shrinkage

        timeline, source, _ = self.timeline.arranged(source)
        linked = timeline.linked(source)
        usage = Usage.of(linked)
        if not usage.pairs:
            raise NoPairs(usage, timeline)
        assert linked.weights is not None and linked.links is not None
        scaled = usage.rows / linked.weights.sum()
        linked = replace(linked, weights=scaled * linked.weights, links=scaled * linked.links)
        spread = spread_of(linked.x, "X", linked.weights)
        variances = column_deviations(spread, 0.0, "X") ** 2
        # Above degree 1, the sums of the monomials bring their own outlier.
        outlier = farthest_outlier(linked, variances, 1) if self.degree == 1 else None
        white = self._whitened(spread, outlier)
        shrinkage, dim = self.shrinkage or 0.0, expanded_dim(len(white.W), self.degree)
        choosing = self.shrinkage is None and usage.pairs < PLENTY * dim and dim > 1
        white = along_correlations(white) if choosing else white
        space = Polynomial(white.mean, white.W, self.degree)
        if choosing:
            scale = penalty_scale(white, self.degree)
            shrinkage = held_out_shrinkage(linked, space, scale, self.n_components)
        sums = accumulate(linked, space, Chain())
        features = slow_polynomials(sums, white, self.degree, self.n_components, shrinkage)
        if self.n_pca and self.degree > 1:
            features = _with_all_covariances(features, linked, usage)
        return SeriesFit(features, white.deviations, shrinkage, usage, timeline)

    def _plenty(self, columns: int) -> int:
        """Return the pairs from which on the rows need not be kept."""
        columns *= self.timeline.delays + 1
        return max(PLENTY * expanded_dim(self.n_pca or columns, self.degree), columns)

    def _delayed_eps(self) -> Any:
        return np.tile(self.eps, self.timeline.delays + 1) if np.ndim(self.eps) else self.eps

    def _whitened(self, spread: Any, outlier: Outlier | None) -> Whitening:
        white = whiten(spread, self._delayed_eps(), "X", self.n_pca)
        if self.degree == 1:
            varying = int(np.count_nonzero(white.deviations))
            report_outlier(outlier, 1, spread.n, varying if self.n_pca else len(white.W), varying)
        return along_correlations(white) if self.shrinkage else white

    def _measure(
        self, earlier: Measured | None, source: Source, whole: bool = False
    ) -> Measured | None:
        """Add rows to the sums, or return None if all so far are too few to let go of."""
        plenty = 0 if earlier else self._plenty(source.columns)
        if len(source) < plenty:
            return None
        source = joined([earlier.tail, source]) if earlier else source
        timeline, source, _ = (earlier or self).timeline.arranged(source)
        linked = timeline.linked(source)
        # For linear SFA this is the only pass, so it takes the differences too.
        first_pass = partial(_surveyed, Chain() if self.degree == 1 else Graph())
        usage, inputs = linked.reduce(first_pass, _merged)
        if earlier:
            usage, inputs = _merged((earlier.usage, earlier.inputs), (usage, inputs))
        elif whole and not usage.pairs:
            raise NoPairs(usage, timeline)
        if usage.pairs < plenty:
            return None
        if self.degree == 1:
            return Measured(inputs, None, inputs, usage, timeline, timeline.tail(source))
        basis, carried = self._basis(inputs, usage, whole), None
        if earlier and earlier.basis:
            basis = basis if is_outgrown(earlier.basis, basis) else earlier.basis
            carried = carried_over(earlier.sums, earlier.basis, basis, self.degree)
        sums = (
            SlowSums(Polynomial(basis.mean, basis.W, self.degree), Chain(), carried or NO_SUMS)
            .add(linked)
            .sums
        )
        return Measured(inputs, basis, sums, usage, timeline, timeline.tail(source))

    def _basis(self, inputs: Sums, usage: Usage, whole: bool) -> Whitening:
        moments = _per_row(inputs, usage).signal
        if whole:
            white = self._whitened(moments, inputs.outlier)
            needed, full = (expanded_dim(len(v), self.degree) for v in (white.W, white.mean))
            if self.n_pca or needed == full or full > max(2 * needed, _CHEAP_DIM):
                return white
        return spanning(moments, self._delayed_eps(), "X")


class NoPairs(ValueError):
    """No two usable rows are `lag` steps apart."""

    def __init__(self, usage: Usage, timeline: Timeline) -> None:
        self.usage, self.timeline = usage, timeline

    def __str__(self) -> str:
        lag, history = self.timeline.lag, self.timeline.history
        delays = f" and {history} earlier rows for the delays" if history else ""
        return (
            f"X has no pair of complete rows lag={lag} apart{delays} in one sequence, among its "
            f"{self.usage.given:,} sample(s), so there is no difference to minimise. Pass longer "
            "sequences with fewer gaps, or lower lag or delays."
        )


def _surveyed(graph: Graph, linked: Source) -> tuple[Usage, Sums]:
    return Usage.of(linked), accumulate(linked, None, graph)


def _merged(first: tuple[Usage, Sums], second: tuple[Usage, Sums]) -> tuple[Usage, Sums]:
    return first[0].merge(second[0]), first[1].merge(second[1])


def _per_row(sums: Sums, usage: Usage) -> Sums:
    """Rescale the rows' weights to a mean of 1, so that only their ratios matter."""
    n, mean, scatter = sums.signal
    if n == usage.rows:
        return sums
    return sums._replace(signal=Moments(usage.rows, mean, scatter * (usage.rows / n)))


def _with_all_covariances(features: SlowFeatures, linked: Source, usage: Usage) -> SlowFeatures:
    """Measure the covariances with the columns, which a few principal components do not give."""
    totals = linked.reduce(partial(_with_columns, features.model.as_space()), operator.add)
    covariances = totals[:-1, 1:] / totals[-1, 0] * usage.rows / (usage.rows - 1)
    return features._replace(covariances=covariances)


def _with_columns(outputs: Any, linked: Source) -> Array:
    """Return the sums of the columns times ``[1, outputs]``, and last the total weight."""
    sums = accumulate(replace(linked, targets=linked.x), outputs, Targets())
    return np.vstack([sums.edges, np.full(outputs.dim + 1, sums.signal.n)])
