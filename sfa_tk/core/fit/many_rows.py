"""Fitting a kernel to more rows than a Gram matrix can hold.

Some rows are held out while the fit is tuned, and join it at the end. Bumps are centred on some
rows only, the landmarks. As with support vectors, the rows that matter lie near the borders between
classes, so each round adds those with the smallest margins, for as long as the error still falls.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from sfa_tk.core.fit.leave_out import LeaveOut
from sfa_tk.core.fit.ridge import MomentFit, moment_ridge
from sfa_tk.core.fit.search import with_best_shrinkage
from sfa_tk.core.inputs.copies import near_copies
from sfa_tk.core.inputs.examples import Examples
from sfa_tk.core.inputs.sample import Sample, indicators, spread_over_classes
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.models.feature_map import FeatureMap
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.space import Space
from sfa_tk.core.stats.accumulate import accumulate
from sfa_tk.core.stats.graphs import Classes
from sfa_tk.core.stats.moments import Sums

# The next four trade time for error. The landmarks double from the first number to the second.
FIRST_LANDMARKS, MOST_LANDMARKS = 500, 4000
# They double again if the last doubling lowered the error by this many standard errors.
LEAST_GAIN = 0.5
# The error is measured on at most so many rows.
PROBE_ROWS = 2000
# One in so many rows or groups is held out at most.
_HELD_OUT = 5
# If this share of the sample's rows has copies within it, more copies lie outside it.
_COPIES_SHOW = 0.02
# The scores of so many rows and classes are held at a time.
_SCORES = 1 << 22


class Probe(NamedTuple):
    """The held-out rows on which fits are judged."""

    x: Array
    rows: LeaveOut
    held: Array
    """For each row of the source, whether it is one of these or belongs with one."""


class HeldOutFit(NamedTuple):
    """A fit, and the scores that it gave the probe before it had seen those rows."""

    fit: MomentFit
    shrinkage: float
    left_out: Array
    loss: float


def class_sums(examples: Examples, space: Space, chosen: Array | None = None) -> Sums:
    """Sum the features of the rows, or of the `chosen` ones, as `moment_ridge` needs them."""
    source = examples.source if chosen is None else examples.only(chosen)
    return accumulate(source, space, Classes(len(examples.labels.classes)))


def fit_many_rows(
    examples: Examples,
    sample: Sample,
    kernel: Kernel,
    shrinkage: float,
    tune: bool,
    monomials: bool,
) -> tuple[HeldOutFit, LeaveOut]:
    """Fit all rows, with `monomials` or landmarks. Return the fit and the probe's classes."""
    population = sample.population
    counts = np.bincount(population.codes)
    landmarks = spread_over_classes(counts, FIRST_LANDMARKS)
    probe = _probe(examples, sample, landmarks)
    error = np.inf
    while True:
        rows = None if monomials else examples.source.take(population.rows[landmarks])
        space, penalty = kernel.as_monomials() if rows is None else kernel.on_landmarks(rows)
        sums = class_sums(examples, space, ~probe.held)
        refit = partial(_judged, sums, space, penalty, probe)
        best = refit(shrinkage)
        if tune:
            best = with_best_shrinkage(refit, best, shrinkage, sample)
        shrinkage, before, error = best.shrinkage, error, _error(best.left_out, probe.rows)
        doubt = np.sqrt(error * (1 - error) / len(probe.x))
        room = min(len(landmarks), MOST_LANDMARKS - len(landmarks))
        # A last small step would cost a whole pass, and gain little.
        if (
            monomials
            or not error
            or before - error <= LEAST_GAIN * doubt
            or 4 * room < len(landmarks)
        ):
            break
        free = np.setdiff1d(np.flatnonzero(~probe.held[population.rows]), landmarks)
        if not len(free):
            break
        margins = examples.source.reduce(
            partial(_margins, best.fit.term, best.fit.priors), np.append
        )
        nearest = np.argsort(margins[population.rows[free]], kind="stable")[:room]
        landmarks = np.append(landmarks, free[nearest])
    sums = sums.merge(class_sums(examples, space, probe.held))
    return best._replace(fit=moment_ridge(sums, space, penalty, shrinkage)), probe.rows


def _probe(examples: Examples, sample: Sample, landmarks: Array) -> Probe:
    """Hold out some groups, or else some rows and their copies."""
    rows, codes, weights, keys = sample.population
    if examples.groups is None:
        # The first landmarks stay, and with them some rows of the rarest class.
        free = np.setdiff1d(np.arange(len(rows)), landmarks)
        free = free if len(free) else landmarks
    else:
        free = np.flatnonzero(np.isin(keys[rows], np.unique(keys[rows])[::_HELD_OUT]))
    size = min(PROBE_ROWS, len(rows) // _HELD_OUT, len(free))
    chosen = free[np.arange(size) * len(free) // size]
    x = np.asarray(examples.source.take(rows[chosen]), dtype=np.float64)
    held = np.isin(keys, keys[rows[chosen]])
    if examples.groups is None and sample.independent() < (1 - _COPIES_SHOW) * len(sample.x):
        held[near_copies(x, codes[chosen], examples.source, np.bincount(codes))[1]] = True
    targets = indicators(codes[chosen], len(examples.labels.classes))
    return Probe(x, LeaveOut(targets, weights[chosen]), held)


def _judged(sums: Sums, space: Space, penalty: Array, probe: Probe, shrinkage: float) -> HeldOutFit:
    fit = moment_ridge(sums, space, penalty, shrinkage)
    scores = fit.term.apply(probe.x, "X")
    return HeldOutFit(fit, shrinkage, scores, probe.rows.loss(scores))


def _error(scores: Array, rows: LeaveOut) -> float:
    wrong = (scores + rows.priors).argmax(axis=1) != rows.targets.argmax(axis=1)
    return min(float(rows.shares @ wrong), 1.0)


def _margins(term: FeatureMap, priors: Array, source: Source) -> Array:
    """Return by how much each row's own class outscores the best of the others."""
    margins = np.empty(len(source))
    for block in row_blocks(len(source), _SCORES // len(priors)):
        scores = term.apply(source.x[block], source.name) + priors
        own = np.arange(len(scores)), source.marks["codes"][block]
        margins[block], scores[own] = scores[own], -np.inf
        margins[block] -= scores.max(axis=1)
        source.progress(len(scores))
    return margins
