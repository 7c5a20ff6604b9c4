"""SFA for classes of recordings: the fit of `core.targets`, in spaces made for them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial, reduce
from itertools import chain, starmap
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Classes
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.recordings import CheckedRecordings
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import row_blocks
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings import aspects, kernels
from sfa_tk.core.recordings.kernels import KERNELS, RecordingKernel, RecordingLandmarks
from sfa_tk.core.recordings.virtual import pattern_count, with_virtual_patterns
from sfa_tk.core.runtime.threads import share, single_threaded
from sfa_tk.core.targets.blend import LeftOut, TargetFit, stacked_shares
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.readout import Readout, calibrated, largest_score, read_out
from sfa_tk.core.targets.ridge import GramFit, MomentFit, cholesky_ridge, kernel_ridge, moment_ridge
from sfa_tk.core.targets.sample import Examples, Sample, draw_sample, spread_over_classes

# The next three trade time for error. Recordings are resampled to their median length, within:
FEWEST_STEPS, MOST_STEPS = 8, 2048
# A new recording is compared with at most this many, virtual patterns included.
LANDMARKS = 1000
# Virtual patterns triple the work, so by default they are made for no more recordings than this.
FEW_PER_CLASS, FEW_IN_ALL = 10, 250

# These are tried in turn. Most sets take the first, and sets with wrong labels a later one.
_SHRINKAGES = (0.03, 0.1, 0.3, 1.0)
# A class of n recordings has its fitted indicator multiplied by 1 + 6 / n.
_EXTRA_EXAMPLES = 6
# Beyond the landmarks, virtual patterns are made for this many recordings at a time.
_BATCH = 4096


class SpaceChoice(NamedTuple):
    """One of the function spaces that the classifier blends."""

    space: str
    shrinkage: float
    weight: float


class RecordingFit(NamedTuple):
    """A classifier of the rows that `recording_rows` makes with `steps`, and facts about it."""

    readout: Readout
    steps: int
    choices: list[SpaceChoice]
    virtual_patterns: int
    """For each recording."""


def fit_recordings(
    recordings: CheckedRecordings,
    labels: Labels,
    weights: Array | None,
    groups: Array | None,
    virtual: bool | None,
    spatial: list[list[int]],
) -> RecordingFit:
    """Fit each space to a sample, blend them by their left-out scores, and calibrate the blend.

    Parameters
    ----------
    recordings : CheckedRecordings
    labels : Labels
    weights, groups : ndarray of shape (recordings,) or None
    virtual : bool or None
        Whether to add virtual patterns. With None, they are added if examples are few or
        `spatial` asks for rotations.
    spatial : list of lists of int
        The channels of each vector that may be rotated.

    Returns
    -------
    RecordingFit
    """
    weights = np.ones(len(labels.codes)) if weights is None else weights
    lengths = np.array([len(one) for one in recordings.arrays])[weights > 0]
    steps = int(np.clip(np.median(lengths), FEWEST_STEPS, MOST_STEPS))
    rows = aspects.recording_rows(recordings.arrays, steps)
    source = Source(rows, "X", weights=weights, codes=labels.codes)
    sample = _draw_landmarks(source, labels, groups, recordings.channels * steps + 1)
    count, classes = len(sample.x), len(labels.classes)
    if virtual is None:
        virtual = bool(spatial) or count <= min(FEW_PER_CLASS * classes, FEW_IN_ALL)
    patterns = _Patterns(recordings.channels, spatial, pattern_count(spatial) if virtual else 1)
    # If there is room, every pattern is a landmark, and the fits to the sample are the result.
    whole = sample.complete and count * patterns.each <= LANDMARKS
    sampled = patterns if whole else patterns._replace(each=1)

    # Between the threads' own blocks, those of BLAS would only spin.
    with single_threaded():
        describer, points = aspects.learn_aspects(sampled.of(sample.x), recordings.channels)
        among = aspects.distances(points, points)
        rates, remoteness = kernels.scaled_rates(among, sample.groups)
        grams = kernels.kernel_values(rates, among)
        fits, shares, left_out = _best_blend(grams, sample, sampled.each)

    used, shrinkage, real = np.flatnonzero(shares), fits[0].shrinkage, left_out.rows
    space_with = partial(RecordingLandmarks, describer, points, remoteness, rates[used])
    if whole:
        features = np.hstack(list(grams[used, :count]))
        mean, mixed = real.shares @ features, np.hstack([shares[k] * fits[k].weights for k in used])
        term = FeatureMap(space_with(np.eye(len(used)), mean), mean, mixed)
        fit = TargetFit([term], *real.score_sums((features - mean) @ mixed.T), left_out)
    else:
        gram = np.tensordot(shares, grams, 1)
        space = space_with(shares[None, used], gram.mean(axis=0))
        fit = _fit_all(source, sample, patterns, space, gram, shrinkage).judged_by(left_out)

    readout = _fair_readout(fit, labels.counts * (1 if whole else patterns.each), sample)
    choices = [SpaceChoice(list(KERNELS)[k], shrinkage, float(shares[k])) for k in used]
    choices.sort(key=lambda choice: -choice.weight)
    return RecordingFit(readout, steps, choices, patterns.each - 1)


def _best_blend(
    grams: Array, sample: Sample, patterns: int
) -> tuple[list[GramFit], Array, LeftOut]:
    """Return each space's fit, their shares in the blend, and the blend's left-out scores.

    All spaces have the shrinkage that suits the blend. Alone, each would choose too much, since
    the blend averages part of its noise away.
    """
    real, learnable = LeaveOut(sample.targets(), sample.weights), sample.learnable()
    priors = np.array([kernel.prior for kernel in KERNELS.values()])
    # One person's recordings differ enough to count as an observation each, unlike near copies.
    independent = len(np.unique(sample.specimens)) if sample.grouped else sample.independent()
    least = np.inf
    for shrinkage in _SHRINKAGES if learnable.any() else _SHRINKAGES[:1]:
        fits = _ridge_fits(grams, sample, patterns, shrinkage)
        left_outs = np.array([fit.left_out[: len(sample.x)] for fit in fits])
        shares = stacked_shares(left_outs, real, learnable, priors)
        scores = np.tensordot(shares, left_outs, 1)
        if (loss := real.loss(scores)) >= least:
            break
        least, best = loss, (fits, shares, LeftOut(scores, real, independent, learnable))
    return best


def _fair_readout(fit: TargetFit, counts: Array, sample: Sample) -> Readout:
    """Read out a classifier, with two corrections for a fit that passes through its landmarks.

    Few examples cover little of their class, so its new recordings get a small fitted indicator,
    which is raised. And a landmark's weight hardly changes the fit, so each class's mean weight
    goes into its prior odds, as far as the recordings are landmarks.
    """
    priors, examples = counts / counts.sum(), np.bincount(sample.population.codes)
    factors = 1 + _EXTRA_EXAMPLES / examples
    factors /= priors @ factors
    base = np.log(counts / examples) * len(sample.x) / examples.sum()
    classifier, deltas, error = read_out(fit._replace(left_out=None), counts)
    rule = classifier.rule._replace(slopes=np.diag(factors), offsets=priors * factors, base=base)
    if fit.left_out and np.any(fit.left_out.judged):
        scores, rows, _, judged = fit.left_out
        rules = [rule._replace(knee=plain.knee) for plain in largest_score(priors, scores)]
        # A class with nothing left to learn from is always missed, which says nothing of the gain.
        fair = LeaveOut(rows.targets, rows.weights * judged)
        fair.means = rows.means
        _, rule = calibrated(rules, fit.left_out._replace(rows=fair))
        wrong = rule.logits(scores * factors).argmax(axis=1) != sample.codes
        error = float(np.average(wrong, weights=rows.weights * judged))
    return Readout(classifier._replace(rule=rule), deltas, error)


def _draw_landmarks(source: Source, labels: Labels, groups: Array | None, width: int) -> Sample:
    """Draw a sample, and find its near copies in the first `width` columns.

    Those end before the spectra, whose quiet bands differ even between near copies.
    """
    signals = replace(source, x=source.x[:, :width])
    sample = draw_sample(Examples(signals, labels, groups), LANDMARKS)
    chosen = spread_over_classes(np.bincount(sample.population.codes), LANDMARKS)
    return sample._replace(x=source.x[sample.population.rows[chosen]])


class _Patterns(NamedTuple):
    """How many patterns each recording gives, itself included, and what making them takes."""

    channels: int
    spatial: list[list[int]]
    each: int

    def of(self, rows: Array) -> Array:
        """Return the rows, then the first virtual pattern of each, then the second, and so on."""
        if self.each == 1:
            return rows
        signals, durations, spectra = aspects.row_parts(rows, self.channels)
        patterns = with_virtual_patterns(signals, self.spatial)
        return np.vstack([aspects.as_rows(pattern, durations, spectra) for pattern in patterns])


def _ridge_fits(grams: Array, sample: Sample, patterns: int, shrinkage: float) -> list[GramFit]:
    """Fit each Gram matrix. Virtual patterns are left out together with their original."""
    targets = sample.targets()

    def fitted(gram: Array, kernel: RecordingKernel) -> GramFit:
        originals = np.tile(np.arange(len(sample.x)), patterns if kernel.virtual else 1)
        rows = LeaveOut(targets[originals], sample.weights[originals], sample.groups[originals])
        own = gram[: len(originals), : len(originals)]
        # Cholesky's method is faster, but warping gives a Gram matrix negative eigenvalues.
        if any(name.startswith("warped") for name in kernel.rates):
            fit = kernel_ridge(own, rows, [shrinkage])
        else:
            fit = cholesky_ridge(own.copy(), rows, shrinkage)
        return fit._replace(weights=np.pad(fit.weights, [(0, 0), (0, len(gram) - len(own))]))

    parts = share(lambda some: list(starmap(fitted, some)), list(zip(grams, KERNELS.values())))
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
