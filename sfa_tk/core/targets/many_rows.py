"""Fitting a kernel to more rows than a Gram matrix can hold.

Some rows are held out while the fit is tuned, and join it at the end. Bumps are centred on some
rows only, the landmarks. As with support vectors, the rows that matter lie near the borders between
classes, so each round adds those with the smallest margins, for as long as the error still falls.
For a numeric target, any rows serve as well.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from sfa_tk.core.classes.folds import stretch_folds
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.targets.copies import near_copies
from sfa_tk.core.targets.kernels import Kernel
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.ridge import MomentFit, moment_ridge
from sfa_tk.core.targets.sample import Examples, Sample, indicators, spread_over_classes
from sfa_tk.core.targets.search import with_best_shrinkage

# The landmarks double from the first number to at most the second. More would take gigabytes.
FIRST_LANDMARKS, MOST_LANDMARKS = 500, 6000
# They double again if the last doubling lowered the error by half a standard error.
LEAST_GAIN = 0.5
# Above 2,000 landmarks a round takes seconds. It must then lower the error by 1.5 points to go
# on, and the shrinkage is no longer tuned.
CHEAP_LANDMARKS, COSTLY_GAIN = 2000, 0.015
# For a numeric target, a cheap and a costly round must lower the error by these shares of it.
_NUMERIC_GAINS = (0.01, 0.03)
# The most rows on which the error is measured.
PROBE_ROWS = 2000
# Adding less than a quarter to the landmarks would cost a whole pass and gain little.
_LEAST_GROWTH = 0.25
# Below this shrinkage the classes hardly overlap, and a gamma nine times as high is worth a pass.
_NOISELESS, _NARROWER = 0.005, 9.0
# One row in five is held out, or fewer if they form no groups.
_HELD_OUT = 5
# If this share of the sample's rows has copies within it, more copies lie outside it.
_COPIES_SHOW = 0.02
# The most scores that are held at a time, which is 32 MB.
_SCORES = 1 << 22


class Probe(NamedTuple):
    """The held-out rows on which fits are judged."""

    x: Array
    rows: LeaveOut
    held: Array
    """For each row of the source, whether it is one of these or belongs with one."""


class Round(NamedTuple):
    """A fit to the rows that are not held out."""

    kernel: Kernel
    landmarks: Array | None
    """Positions among the distinct rows, or None if the monomials are written out."""
    sums: Sums
    penalty: Array
    shrinkage: float
    fit: MomentFit
    left_out: Array
    """The scores of the probe."""
    loss: float
    error: float
    """The share of wrong classes, or the root mean square error of a numeric target."""


def fit_many_rows(
    examples: Examples,
    sample: Sample,
    kernel: Kernel,
    shrinkage: float,
    tune: bool,
    monomials: bool,
) -> tuple[Round, LeaveOut]:
    """Fit all rows, with `monomials` or landmarks. Return that round and the probe."""
    first = spread_over_classes(np.bincount(sample.population.codes), FIRST_LANDMARKS)
    probe = _probe(examples, sample, first)
    play = partial(_round, examples, sample, probe, tune)

    def pays(new: Round, old: Round) -> bool:
        costly = new.fit.term.space.dim > CHEAP_LANDMARKS
        if sample.numeric:
            return new.error < (1 - _NUMERIC_GAINS[costly]) * old.error
        doubt = math.sqrt(new.error * (1 - new.error) / len(probe.x))
        return old.error - new.error > max(LEAST_GAIN * doubt, COSTLY_GAIN * costly)

    best = play(kernel, None if monomials else first, shrinkage)
    while best.error and (landmarks := _grown(examples, sample, probe, best)) is not None:
        before, best = best, play(best.kernel, landmarks, best.shrinkage)
        if pays(best, before):
            continue
        # More rows show finer detail than the search could see, unless noise hides it.
        gamma = best.kernel.gamma
        if (
            not gamma
            or best.shrinkage > _NOISELESS * sample.unit()
            or len(landmarks) > CHEAP_LANDMARKS
        ):
            break
        before, best = (
            best,
            play(best.kernel._replace(gamma=_NARROWER * gamma), landmarks, best.shrinkage),
        )
        if not pays(best, before):
            best = before
            break
    space = best.fit.term.space
    sums = best.sums.merge(examples.sums(space, probe.held))
    return best._replace(fit=moment_ridge(sums, space, best.penalty, best.shrinkage)), probe.rows


def _round(
    examples: Examples,
    sample: Sample,
    probe: Probe,
    tune: bool,
    kernel: Kernel,
    landmarks: Array | None,
    shrinkage: float,
) -> Round:
    """Pass over the rows once, and solve for `shrinkage` or, to `tune` it, for some near it."""
    space: Space
    if landmarks is None:
        space, penalty = kernel.as_monomials()
    else:
        space, penalty = kernel.on_landmarks(
            examples.source.take(sample.population.rows[landmarks])
        )
    sums = examples.sums(space, ~probe.held)

    def solved(shrinkage: float) -> Round:
        fit = moment_ridge(sums, space, penalty, shrinkage)
        scores = fit.term.apply(probe.x, examples.source.name)
        if sample.numeric:
            # The probe's mean differs from that of the other rows by more than a good fit errs.
            scores += fit.means - probe.rows.means
        loss = probe.rows.loss(scores)
        error = math.sqrt(loss) if sample.numeric else _error(scores, probe.rows)
        return Round(kernel, landmarks, sums, penalty, shrinkage, fit, scores, loss, error)

    best = solved(shrinkage)
    tune = tune and (landmarks is None or len(landmarks) <= CHEAP_LANDMARKS)
    return with_best_shrinkage(solved, best, shrinkage, sample) if tune else best


def _grown(examples: Examples, sample: Sample, probe: Probe, last: Round) -> Array | None:
    """Return the landmarks and as many rows again with the smallest margins, if there is room."""
    if last.landmarks is None:
        return None
    rows, count = sample.population.rows, len(last.landmarks)
    free = np.setdiff1d(np.flatnonzero(~probe.held[rows]), last.landmarks)
    room = min(count, MOST_LANDMARKS - count, len(free))
    if room < _LEAST_GROWTH * count:
        return None
    if sample.numeric:
        return np.append(last.landmarks, free[:room])
    margins = examples.source.reduce(partial(_margins, last.fit.term, last.fit.means), np.append)
    return np.append(last.landmarks, free[np.argsort(margins[rows[free]], kind="stable")[:room]])


def _probe(examples: Examples, sample: Sample, landmarks: Array) -> Probe:
    """Hold out some groups, or else some rows and their copies."""
    rows, codes, weights, keys = sample.population
    if examples.groups is None:
        # The first landmarks stay, and with them some rows of the rarest class.
        free = np.setdiff1d(np.arange(len(rows)), landmarks)
        free = free if len(free) else landmarks
    else:
        # With every fifth group put first, the first fold has groups from all over their range.
        places = keys[rows] % _HELD_OUT * len(keys) + keys[rows]
        free = np.flatnonzero(stretch_folds(places, None, _HELD_OUT) == 0)
    size = min(PROBE_ROWS, len(rows) // _HELD_OUT, len(free))
    chosen = free[np.arange(size) * len(free) // size]
    x = np.asarray(examples.source.take(rows[chosen]), dtype=np.float64)
    held = np.isin(keys, keys[rows[chosen]])
    if examples.groups is None and sample.independent() < (1 - _COPIES_SHOW) * len(sample.x):
        counts = np.bincount(codes)
        held[near_copies(x, codes[chosen], examples.source, counts, examples.indicators)[1]] = True
    targets = indicators(codes[chosen], len(examples.labels.classes))
    targets = examples.source.targets[rows[chosen]] if sample.numeric else targets
    return Probe(x, LeaveOut(targets, weights[chosen]), held)


def _error(scores: Array, rows: LeaveOut) -> float:
    wrong = (scores + rows.means).argmax(axis=1) != rows.targets.argmax(axis=1)
    return min(float(rows.shares @ wrong), 1.0)


def _margins(term: FeatureMap, means: Array, source: Source) -> Array:
    """Return by how much each row's own class outscores the best of the others."""
    assert source.codes is not None
    margins = np.empty(len(source))
    for block in row_blocks(len(source), _SCORES // len(means)):
        scores = term.apply(source.x[block], source.name) + means
        own = np.arange(len(scores)), source.codes[block]
        margins[block], scores[own] = scores[own], -np.inf
        margins[block] -= scores.max(axis=1)
        source.progress(len(scores))
    return margins
