"""Polynomial SFA on a time series that arrives chunk by chunk, in a single pass."""

from __future__ import annotations

import operator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.algorithm import SlowFeatures, SlowSums, penalty_scale, slow_polynomials
from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.graphs import Graph, Targets
from sfa_tk.core.engine.moments import NO_SUMS, Moments, Sums
from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.rebase import carried_over, carried_weights, is_outgrown
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.engine.timeline import Timeline, Usage
from sfa_tk.core.engine.whitening import (
    Spread,
    Whitening,
    along_correlations,
    spanning,
    spread_of,
    whiten,
)
from sfa_tk.core.inputs.missing import (
    Findings,
    blanked,
    described,
    missing_marks,
    remembered,
    without_marks,
)
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.views import EPS, Array, coarser
from sfa_tk.core.series.stretches import held_out_shrinkage, independent_pairs

# With this many pairs for each dimension, shrinkage no longer gains anything.
PLENTY = 5
# Sums that partial_fit can add to must span redundant directions too. fit spans them if that gives
# at most this many monomials, or at most twice as many as it needs.
_CHEAP_DIM = 500


class Measured(NamedTuple):
    """The sums over the rows that follow each other at one interval."""

    timeline: Timeline
    tail: Source
    """The last rows, which the next chunk joins up with."""
    usage: Usage
    inputs: Sums
    """Of the columns and their delays."""
    basis: Whitening | None = None
    """The components whose monomials were summed. It is None at degree 1."""
    monomials: Sums = NO_SUMS


class Summed(NamedTuple):
    """What is kept of the rows that have been let go of."""

    paces: list[Measured]
    """One for each interval that some chunks had. The one with most pairs makes the model."""
    found: Findings
    sample: Array
    """Some values of each column, beside which later marks for missing values stand out."""


class SeriesFit(NamedTuple):
    """The slow features of a series, and how they came about."""

    features: SlowFeatures
    deviations: Array
    """Of the columns and their delays."""
    shrinkage: float
    usage: Usage
    timeline: Timeline
    found: Findings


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
    marks: Array | None = None
    """The marks for missing values, or None to recognise them."""
    eps: Any = EPS
    stream: Stream = Stream()

    @property
    def is_closed(self) -> bool:
        """Whether `fit` has summed only some components, which later rows cannot add to."""
        basis = self.stream.measured and self.stream.measured.paces[0].basis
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
        summed = series._measure(None, source, whole=True)
        stream = Stream(summed) if summed else Stream().holding(source.copied())
        series = series._replace(stream=stream)
        return series, series._from_sums(summed, source) if summed else series._from_rows()

    def solve(self) -> SeriesFit:
        """Return the slow features of all chunks so far."""
        summed = self.stream.total(self._measure)
        return self._from_sums(summed, None) if summed else self._from_rows()

    def _from_sums(self, summed: Summed, source: Source | None) -> SeriesFit:
        """Solve for plenty of rows. `source` holds them all, if they are still at hand."""
        timeline, _, usage, inputs, basis, sums = max(summed.paces, key=lambda p: p.usage.pairs)
        inputs, shrinkage = _per_row(inputs, usage), self.shrinkage or 0.0
        sums = _per_row(sums, usage) if basis else inputs
        white = self._whitened(inputs.signal)
        in_white = carried_over(sums, basis, white, self.degree)
        features = slow_polynomials(in_white, white, self.degree, self.n_components, shrinkage)
        if self.n_pca and basis and source:
            rows = timeline.arranged(without_marks(source, summed.found.marks))[1]
            features = _with_all_covariances(features, timeline.linked(rows), usage)
        elif self.n_pca and basis:
            weights = carried_weights(features.model.weights, white, basis, self.degree)
            with_basis = sums.signal.covariance()[: len(basis.W)] @ weights.T
            features = features._replace(covariances=basis.DW @ with_basis)
        return SeriesFit(features, white.deviations, shrinkage, usage, timeline, summed.found)

    def _from_rows(self) -> SeriesFit:
        """Solve for the waiting rows, which are few, and may be fewer than the columns."""
        source = joined(self.stream.waiting)
        found = missing_marks(source) if self.marks is None else Findings(self.marks)
        timeline, source, _ = self._arranged(self.timeline, without_marks(source, found.marks))
        linked = timeline.linked(source)
        usage = Usage.of(linked)
        if not usage.pairs:
            raise NoPairs(usage, timeline)
        weights, links = (
            np.ones(len(linked)) if v is None else v for v in (linked.weights, linked.links)
        )
        scaled = usage.rows / weights.sum()
        linked = replace(linked, weights=scaled * weights, links=scaled * links)
        white = self._whitened(spread_of(linked.x, "X", linked.weights))
        shrinkage, dim = self.shrinkage or 0.0, expanded_dim(len(white.W), self.degree)
        few = independent_pairs(source, usage, PLENTY * dim) < PLENTY * dim
        choosing = self.shrinkage is None and few and dim > 1
        white = along_correlations(white) if choosing else white
        space = Polynomial(white.mean, white.W, self.degree)
        if choosing:
            scale = penalty_scale(white, self.degree)
            shrinkage = held_out_shrinkage(linked, timeline, space, scale, self.n_components)
        sums = SlowSums(space, timeline.graph).add(linked).sums
        features = slow_polynomials(sums, white, self.degree, self.n_components, shrinkage)
        if self.n_pca and self.degree > 1:
            features = _with_all_covariances(features, linked, usage)
        return SeriesFit(features, white.deviations, shrinkage, usage, timeline, found)

    def _measure(
        self, earlier: Summed | None, source: Source, whole: bool = False
    ) -> Summed | None:
        """Add rows to the sums, or return None if all so far are too few to let go of."""
        plenty = 0 if earlier else self._plenty(source.columns)
        if len(source) < plenty:
            return None
        nothing = np.zeros((0, source.columns))
        given = Findings(nothing if self.marks is None else self.marks)
        paces, found, sample = earlier or Summed([], given, nothing)
        source = without_marks(source, found.marks)
        # The marks are looked for afterwards, so that rows without any need no pass for that.
        surveys = self._surveys(paces, source)
        if self.marks is None:
            new = missing_marks(source, surveys[0].outline, sample)
            _require_unseen(new, sample)
            found, source = found.merge(new), without_marks(source, new.marks)
            surveys = self._surveys(paces, source) if new.cells else surveys
        timeline, _, usage, *_ = surveys[0].measured
        if whole and not usage.pairs:
            raise NoPairs(usage, timeline)
        if plenty and independent_pairs(source, usage, plenty) < plenty:
            return None
        paces = [self._expanded(survey, whole) for survey in surveys if survey.measured.usage.pairs]
        return Summed(paces, found, remembered(sample, surveys[0].outline))

    def _surveys(self, paces: list[Measured], source: Source) -> list[_Survey]:
        """Take the first pass for each interval so far, and for that of these rows if it is new."""
        surveys = [self._survey(pace.timeline, joined([pace.tail, source]), pace) for pace in paces]
        if not paces:
            return [self._survey(self.timeline, source, None)]
        own = self._arranged(self.timeline, source)[0] if source.times is not None else None
        if own and not any(own.is_alike(survey.measured.timeline) for survey in surveys):
            # The earlier rows have no pair at this interval, but they count as given.
            usage = paces[0].usage._replace(rows=0, pairs=0, late=paces[0].usage.given)
            surveys.append(self._survey(own, source, Measured(own, source, usage, NO_SUMS)))
        return surveys

    def _survey(self, timeline: Timeline, source: Source, earlier: Measured | None) -> _Survey:
        timeline, source, _ = self._arranged(timeline, source)
        linked = timeline.linked(source)
        # For linear SFA this is the only pass, so it takes the differences too.
        first_pass = partial(_first_pass, timeline.graph if self.degree == 1 else Graph())
        usage, inputs, outline = linked.reduce(first_pass, _merged)
        if earlier:
            usage, inputs = earlier.usage.merge(usage), earlier.inputs.merge(inputs)
        measured = Measured(timeline, timeline.tail(source), usage, inputs, *(earlier or ())[4:])
        return _Survey(measured, linked, outline)

    def _expanded(self, survey: _Survey, whole: bool) -> Measured:
        """Take the second pass, which sums the monomials in a basis that suits all rows so far."""
        measured, old = survey.measured, survey.measured.basis
        if self.degree == 1:
            return measured
        basis, sums = self._basis(_per_row(measured.inputs, measured.usage).signal, whole), NO_SUMS
        if old:
            basis = basis if is_outgrown(old, basis) else old
            sums = carried_over(measured.monomials, old, basis, self.degree)
        slow = SlowSums(Polynomial(basis.mean, basis.W, self.degree), self.timeline.graph, sums)
        return measured._replace(basis=basis, monomials=slow.add(survey.linked).sums)

    def _basis(self, moments: Moments, whole: bool) -> Whitening:
        if whole:
            white = self._whitened(moments)
            needed, full = (expanded_dim(len(v), self.degree) for v in (white.W, white.mean))
            if self.n_pca or needed == full or full > max(2 * needed, _CHEAP_DIM):
                return white
        return spanning(moments, self._delayed_eps(), "X")

    def _arranged(self, timeline: Timeline, source: Source) -> tuple[Timeline, Source, Any]:
        # Only delays tell past from future. Without them, chunks may come newest first.
        return timeline.arranged(source, forward=bool(timeline.delays))

    def _plenty(self, columns: int) -> int:
        """Return the pairs from which on the rows need not be kept."""
        columns *= self.timeline.delays + 1
        return max(PLENTY * expanded_dim(self.n_pca or columns, self.degree), columns)

    def _delayed_eps(self) -> Any:
        return np.tile(self.eps, self.timeline.delays + 1) if np.ndim(self.eps) else self.eps

    def _whitened(self, spread: Spread) -> Whitening:
        white = whiten(spread, self._delayed_eps(), "X", self.n_pca)
        return along_correlations(white) if self.shrinkage else white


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


class _Survey(NamedTuple):
    """The state after the first pass over new rows."""

    measured: Measured
    linked: Source
    outline: Array


_FirstPass = tuple[Usage, Sums, Array]


def _first_pass(graph: Graph, block: Any) -> _FirstPass:
    return block.usage, SlowSums(None, graph).add(block).sums, block.outline


def _merged(first: _FirstPass, second: _FirstPass) -> _FirstPass:
    return first[0].merge(second[0]), first[1].merge(second[1]), np.vstack([first[2], second[2]])


def _require_unseen(new: Findings, sample: Array) -> None:
    """Refuse marks that earlier rows were full of, since those rows are in the sums for good."""
    if new.cells and (np.isnan(blanked(new.marks, sample)) & ~np.isnan(sample)).sum(0).max() > 1:
        raise ValueError(
            f"These rows show marks for missing values that earlier chunks took for data: "
            f"{described(new.cells)}. Start again with a clone, and name them in missing_values."
        )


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


def _with_columns(outputs: Space, linked: Source) -> Array:
    """Return the sums of the columns times ``[1, outputs]``, and last the total weight."""
    sums = accumulate(replace(linked, targets=linked.x), outputs, Targets())
    return np.vstack([sums.edges, np.full(outputs.dim + 1, sums.signal.n)])
