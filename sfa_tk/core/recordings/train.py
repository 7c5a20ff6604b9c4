"""SFA for classes of recordings: the fit of `core.targets`, in spaces made for them."""

from __future__ import annotations

from functools import reduce
from itertools import chain, starmap
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Classes
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.recordings import Recordings
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.aspects import (
    as_rows,
    distances,
    learn_aspects,
    recording_rows,
    signals_of,
)
from sfa_tk.core.recordings.kernels import (
    RECIPES,
    Recipe,
    RecordingLandmarks,
    kernel_values,
    scaled_rates,
)
from sfa_tk.core.recordings.virtual import pattern_count, with_virtual_patterns
from sfa_tk.core.runtime.threads import share, single_threaded
from sfa_tk.core.targets.blend import LeftOut, TargetFit, stacked_shares
from sfa_tk.core.targets.classifier import Classifier
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.readout import read_out
from sfa_tk.core.targets.ridge import GramFit, MomentFit, kernel_ridge, moment_ridge
from sfa_tk.core.targets.sample import Examples, Sample, draw_sample

# The next three trade time for error. Recordings are resampled to their median length, within:
FEWEST_STEPS, MOST_STEPS = 8, 256
# A new recording is compared with at most so many, virtual patterns included.
LANDMARKS = 1000
# Virtual patterns triple the work, so by default they are made for no more recordings than this.
FEW_PER_CLASS, FEW_IN_ALL = 10, 250

# Less shrinkage than the first changes little, but leans on the least reliable eigenvalues.
_SHRINKAGES = (0.1, 1.0, 10.0)
# The virtual patterns of so many recordings exist at a time.
_BATCH = 4096


class Choice(NamedTuple):
    """One of the function spaces that the classifier blends."""

    space: str
    shrinkage: float
    weight: float


class Trained(NamedTuple):
    """A classifier of the rows that `recording_rows` makes with `steps`, and facts about it."""

    classifier: Classifier
    steps: int
    choices: list[Choice]
    deltas: Array
    left_out_error: float
    virtual_patterns: int
    """For each recording."""


def train(
    recordings: Recordings,
    labels: Labels,
    weights: Array | None,
    groups: Array | None,
    virtual: bool | None,
    spatial: list[list[int]],
) -> Trained:
    """Fit each space to a sample, blend them by their left-out scores, and calibrate the blend.

    With `virtual` as None, there are virtual patterns if examples are few or `spatial` asks for
    rotations.
    """
    weights = np.ones(len(labels.codes)) if weights is None else weights
    lengths = np.array([len(one) for one in recordings.arrays])[weights > 0]
    steps = int(np.clip(np.median(lengths), FEWEST_STEPS, MOST_STEPS))
    source = Source(
        recording_rows(recordings.arrays, steps), "X", weights=weights, codes=labels.codes
    )
    sample = draw_sample(Examples(source, labels, groups), LANDMARKS)
    count, classes = len(sample.x), len(labels.classes)
    if virtual is None:
        virtual = bool(spatial) or count <= min(FEW_PER_CLASS * classes, FEW_IN_ALL)
    patterns = _Patterns(recordings.channels, spatial, pattern_count(spatial) if virtual else 1)
    # If there is room, every pattern is a landmark, and the fits to the sample are the result.
    whole = sample.complete and count * patterns.each <= LANDMARKS
    sampled = patterns if whole else patterns._replace(each=1)

    # Between the threads' own blocks, those of BLAS would only spin.
    with single_threaded():
        describer, points = learn_aspects(sampled.of(sample.x), recordings.channels)
        among = distances(points, points)
        rates = scaled_rates(among)
        grams = kernel_values(rates, among)
        learnable = sample.learnable()
        fits = _ridge_fits(grams, sample, sampled.each, tune=bool(learnable.any()))

    real = LeaveOut(sample.targets(), sample.weights)
    left_outs = np.array([fit.left_out[:count] for fit in fits])
    priors = np.array([recipe.prior for recipe in RECIPES.values()])
    shares = stacked_shares(left_outs, real, learnable, priors)
    left_out, used = np.tensordot(shares, left_outs, 1), np.flatnonzero(shares)
    shrinkages = np.array([fit.shrinkage for fit in fits])
    # One person's recordings differ enough to count as an observation each, unlike near copies.
    independent = sample.independent() if groups is None else len(np.unique(sample.specimens))
    judge = LeftOut(left_out, real, independent, learnable) if learnable.any() else None
    if whole:
        features = np.hstack(list(grams[used, :count]))
        mean = real.shares @ features
        space = RecordingLandmarks(describer, points, rates[used], np.eye(len(used)), mean)
        term = FeatureMap(space, mean, np.hstack([shares[k] * fits[k].weights for k in used]))
        fit = TargetFit([term], *real.score_sums((features - mean) @ term.weights.T), judge)
        counts = labels.counts
    else:
        gram = np.tensordot(shares, grams, 1)
        space = RecordingLandmarks(describer, points, rates[used], shares[None, used], gram.mean(0))
        shrinkages[:] = shrinkages[shares.argmax()]
        fit = _fit_all(source, sample, patterns, space, gram, shrinkages[0]).judged_by(judge)
        counts = labels.counts * patterns.each

    classifier, deltas, error = read_out(fit, counts)
    choices = [Choice(list(RECIPES)[k], float(shrinkages[k]), float(shares[k])) for k in used]
    choices.sort(key=lambda choice: -choice.weight)
    return Trained(classifier, steps, choices, deltas, error, patterns.each - 1)


class _Patterns(NamedTuple):
    """How many patterns each recording gives, itself included, and what making them takes."""

    channels: int
    spatial: list[list[int]]
    each: int

    def of(self, rows: Array) -> Array:
        """Return the rows, then the first virtual pattern of each, then the second, and so on."""
        if self.each == 1:
            return rows
        signals = with_virtual_patterns(signals_of(rows, self.channels), self.spatial)
        return as_rows(np.concatenate(signals), np.tile(rows[:, -1], self.each))


def _ridge_fits(grams: Array, sample: Sample, patterns: int, tune: bool) -> list[GramFit]:
    """Fit each Gram matrix. Virtual patterns are left out together with their original."""
    targets, shrinkages = sample.targets(), _SHRINKAGES if tune else _SHRINKAGES[:1]

    def fitted(gram: Array, recipe: Recipe) -> GramFit:
        originals = np.tile(np.arange(len(sample.x)), patterns if recipe.virtual else 1)
        rows = LeaveOut(targets[originals], sample.weights[originals], sample.groups[originals])
        size = len(originals)
        fit = kernel_ridge(gram[:size, :size], rows, shrinkages)
        return fit._replace(weights=np.pad(fit.weights, [(0, 0), (0, len(gram) - size)]))

    parts = share(lambda some: list(starmap(fitted, some)), list(zip(grams, RECIPES.values())))
    return list(chain(*parts))


def _fit_all(
    source: Source,
    sample: Sample,
    patterns: _Patterns,
    space: RecordingLandmarks,
    gram: Array,
    shrinkage: float,
) -> MomentFit:
    """Fit all recordings and their virtual patterns, in one pass that keeps only their moments."""
    rows, codes, weights, _ = sample.population

    def sums(batch: slice) -> Sums:
        part = Source(
            patterns.of(source.take(rows[batch])),
            source.name,
            weights=np.tile(weights[batch], patterns.each),
            codes=np.tile(codes[batch], patterns.each),
        )
        return accumulate(part, space, Classes(codes[-1] + 1))

    total = reduce(Sums.merge, map(sums, row_blocks(len(rows), _BATCH)))
    # Warping gives the Gram matrix some negative eigenvalues, which a penalty must not have.
    values, vectors = np.linalg.eigh(gram)
    return moment_ridge(total, space, (vectors * np.abs(values)) @ vectors.T, shrinkage)
