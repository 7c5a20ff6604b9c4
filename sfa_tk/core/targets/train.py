"""The one fit to targets: SFA for classes and for numbers, with a ridge penalty.

The functions that vary least within K classes span the same space as the least-squares fits to
the classes' indicators, and that stays so under a ridge penalty (Hastie, Buja and Tibshirani,
"Penalized discriminant analysis", 1995). So one ridge regression gives all K - 1 slow functions,
and its error on left-out rows comes in closed form. With a number as the only slow signal,
graph-based SFA is a ridge regression too (Escalante-B. and Wiskott, "exact label learning", 2016).
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.monomials import (
    MAX_EXPANDED_DIM,
    affine_map,
    expanded_dim,
    lift,
    require_affordable,
)
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.targets import search
from sfa_tk.core.targets.blend import LeftOut, TargetFit, likely_shares
from sfa_tk.core.targets.kernels import Kernel
from sfa_tk.core.targets.many_rows import fit_many_rows
from sfa_tk.core.targets.readout import PLENTY, slow_directions
from sfa_tk.core.targets.relevance import with_relevance
from sfa_tk.core.targets.sample import Examples, Sample, draw_sample
from sfa_tk.core.targets.scalings import (
    column_scalings,
    component_scalings,
    components,
    standardised_columns,
)

# Chance does not give this share of all clumps the same size.
_EQUAL_CLUMPS = 0.7


class Settings(NamedTuple):
    """The user's parameters. What is None is chosen from the data."""

    degree: int | None = None
    n_pca: int | None = None
    shrinkage: float | None = None
    max_dim: int = MAX_EXPANDED_DIM
    verbose: bool = False
    spiky: bool = False
    """Some cells lie far from the rest of their column."""


class KernelChoice(NamedTuple):
    """One of the function spaces that a fit to a table blends."""

    scaling: str
    degree: int | None
    gamma: float | None
    shrinkage: float
    weight: float


class Regression(NamedTuple):
    """The fit to one numeric target."""

    intercept: float
    terms: list[FeatureMap]
    choices: list[KernelChoice]
    left_out_error: float
    """The root mean square, or NaN if no rows were left out."""

    def predict(self, x: Table, name: str) -> Array:
        """Return the target of each row."""
        return np.sum([term.apply(x, name)[:, 0] for term in self.terms], axis=0) + self.intercept


def as_shrinkage(value: Any, name: str) -> float | None:
    """Return a penalty, or None for ``"auto"``."""
    if not isinstance(value, str):
        return as_number(value, name, 0.0, 1e6)
    if value.lower() != "auto":
        raise ValueError(f"{name} must be 'auto' or a number of at least 0, not {value!r}.")
    return None


def fit_targets(examples: Examples, settings: Settings) -> tuple[TargetFit, list[KernelChoice]]:
    """Choose function spaces by their error on left-out rows, and fit them to all rows.

    Parameters
    ----------
    examples : Examples
        The rows with their targets.
    settings : Settings

    Returns
    -------
    fit : TargetFit
    choices : list of KernelChoice
        What each of its terms is, heaviest first.
    """
    degree, n_pca, shrinkage, max_dim, verbose, _ = settings
    dim = expanded_dim(n_pca or examples.source.columns, degree or 2)
    if degree and len(examples.source) > search.KERNEL_ROWS:
        require_affordable(dim, max_dim, "degree or n_pca", "max_xp_dim")
    # Without a penalty, the scaling makes no difference to polynomials.
    fixed = bool(degree and shrinkage is not None and (n_pca or shrinkage == 0))

    # The method depends on the number of rows.
    # 1. Nothing to choose, and too many rows to overfit: sum the monomials, and leave nothing out.
    if fixed and min(len(examples.source), examples.labels.counts.sum()) >= PLENTY * dim:
        assert shrinkage is not None
        kernel = Kernel(component_scalings(components(examples, n_pca), shrinkage)[0], degree)
        fit = examples.ridge(*kernel.as_monomials(), shrinkage)
        return fit.judged_by(None), [_choice(kernel, shrinkage)]

    sample = draw_sample(examples, search.KERNEL_ROWS)
    examples = sample.in_place_of(examples) if sample.complete else examples
    kernels = _rivals(examples, sample, settings, fixed)
    sample, independent = _with_honest_groups(sample, kernels)
    if shrinkage is None and len(sample.x) == len(examples.labels.classes):
        # A class's only row cannot be predicted, so the search would choose to forget them all.
        shrinkage = search.SHRINKAGES[0] * sample.unit()

    ranked = search.ranked(kernels, sample, shrinkage, verbose)
    if sample.numeric:
        ranked = with_relevance(ranked, kernels, sample, shrinkage is None)

    # 2. Few rows: the search sees every specimen, and its best fits are blended.
    few = search.SCREENING_ROWS if degree else search.TUNING_ROWS
    if sample.complete and len(np.unique(sample.specimens)) <= few:
        return _blended(ranked, sample, independent)

    kernel, chosen = ranked[0].kernel, ranked[0].fit.shrinkage
    monomials = expanded_dim(len(kernel.scaling.W), kernel.degree) if kernel.degree else np.inf
    # 3. More rows than a Gram matrix holds: sum the monomials, if they were asked for or are few,
    #    and else the kernel's functions centred on landmarks. Some rows are held out to judge it.
    if not sample.complete:
        written_out = bool(degree) or monomials <= search.KERNEL_ROWS
        last, rows = fit_many_rows(examples, sample, kernel, chosen, shrinkage is None, written_out)
        left_out = LeftOut(last.left_out, rows, independent)
        return last.fit.judged_by(left_out), [_choice(last.kernel, last.shrinkage)]

    # 4. In between, the winner is fitted exactly: by its Gram matrix once there are half as many
    #    monomials as rows, and else by the sums of the monomials, which then cost less.
    if 2 * monomials > len(sample.x):
        return _blended([search.fitted(kernel, sample, [chosen])], sample, independent)
    fit, rows = examples.ridge(*kernel.as_monomials(), chosen), sample.leave_out()
    left_out = LeftOut(fit.left_out(sample.x, rows), rows, independent, sample.learnable())
    return fit.judged_by(left_out), [_choice(kernel, chosen)]


def fit_number(examples: Examples, target: Array, settings: Settings) -> Regression:
    """Fit one numeric target.

    Parameters
    ----------
    examples : Examples
        Rows of `one_class`.
    target : ndarray of shape (rows,)
        A row with NaN is left out.
    settings : Settings

    Returns
    -------
    Regression
    """
    known = ~np.isnan(target)
    weights = examples.weights_of(known)
    if np.count_nonzero(weights) < 2:
        raise ValueError("y is missing in all rows, or in all but one. Pass rows with a target.")
    examples = examples if known.all() else examples.with_weights(weights)
    # The search's constants are for a target of order 1. A constant one becomes exactly 0.
    low, size = target[weights > 0].min(), np.ptp(target[weights > 0]) or 1.0
    values = np.where(weights > 0, target - low, 0.0) / size
    source = replace(examples.source, targets=values[:, None])
    fit, choices = fit_targets(examples._replace(source=source), settings)
    terms = [term._replace(weights=size * term.weights) for term in fit.terms]
    loss = fit.left_out.rows.loss(fit.left_out.scores) if fit.left_out else np.nan
    intercept = low + size * np.average(values, weights=weights)
    return Regression(float(intercept), terms, choices, float(size * np.sqrt(loss)))


def _rivals(examples: Examples, sample: Sample, settings: Settings, fixed: bool) -> list[Kernel]:
    """Return the function spaces that the settings leave open."""
    if settings.n_pca or fixed:
        white = components(examples, settings.n_pca)
        scalings = component_scalings(white, settings.shrinkage if fixed else None)
    else:
        scalings = column_scalings(examples, sample)
        # The search cannot see the harm that an outlier does if it does not see that row.
        unseen = not settings.degree and len(sample.x) > search.SCREENING_ROWS
        if unseen and settings.spiky:
            scalings = [scaling for scaling in scalings if scaling.knees is not None] or scalings
    return search.rival_kernels(scalings, settings.degree, sample.numeric)


def _with_honest_groups(sample: Sample, kernels: list[Kernel]) -> tuple[Sample, float]:
    """Return the sample with the groups to leave out, and its independent observations."""
    if not sample.mostly_copies() or search.generalises(kernels, sample):
        return sample, sample.independent()
    # Nothing carries over from one clump to another, so all there is to learn is the clumps.
    # If most are equally large, they may be replicates after all, so confidence stays low.
    sizes = np.unique(sample.specimens, return_counts=True)[1]
    designed = np.bincount(sizes).max() > _EQUAL_CLUMPS * len(sizes)
    sample = sample.without_copies()
    return sample, 1.0 if designed else sample.independent()


def _blended(
    ranked: list[search.Candidate], sample: Sample, independent: float
) -> tuple[TargetFit, list[KernelChoice]]:
    """Average the best fits, after refitting those that have not seen all rows."""
    shares = likely_shares(
        [candidate.loss for candidate in ranked], sample.independent(), sample.numeric
    )
    rows, terms, choices = sample.leave_out(), [], []
    scores, left_out = np.zeros((2, *rows.targets.shape))
    for share, (space, fit, _) in zip(shares, ranked):
        if len(fit.scores) < len(sample.x):
            space, fit, _ = search.fitted(space.kernel, sample, [fit.shrinkage])
        terms.append(FeatureMap(space, fit.mean, share * fit.weights))
        choices.append(_choice(space.kernel, fit.shrinkage, share))
        scores += share * fit.scores
        left_out += share * fit.left_out
    judge = LeftOut(left_out, rows, independent, sample.learnable())
    return TargetFit(terms, *rows.score_sums(scores), judge), choices


def _choice(kernel: Kernel, shrinkage: float, share: float = 1.0) -> KernelChoice:
    name = kernel.scaling.name
    return KernelChoice(name, kernel.degree, kernel.gamma, float(shrinkage), float(share))


def slow_functions_in(
    space: Space, examples: Examples, shrinkage: float | None, white: Whitening
) -> tuple[Array, float]:
    """Fit classes in a function space that the caller sets, as the toolkit's options do.

    Parameters
    ----------
    space : Space
        A `Polynomial` must be that of `white`, and is penalised as in `fit_targets`. In any other
        space, the penalty takes the features as standardised.
    examples : Examples
    shrinkage : float or None
        None is chosen from the data.
    white : Whitening

    Returns
    -------
    weights : ndarray of shape (functions, space.dim)
        The slowest functions as rows.
    shrinkage : float
    """
    sample = draw_sample(examples, search.KERNEL_ROWS) if shrinkage is None else None
    if isinstance(space, Polynomial):
        kernels = search.rival_kernels(component_scalings(white, shrinkage), space.degree)
        kernel, shrinkage = search.chosen(kernels, sample, shrinkage)
        scaled, penalty = kernel.as_monomials()
        fit = examples.ridge(scaled, penalty, shrinkage)
        to_scaled = lift(affine_map(scaled.W @ white.DW, 0 * white.variances), space.degree)
        weights = fit.term.weights @ to_scaled[1:, 1:]
    else:
        if sample:
            sample = sample._replace(x=space.features(sample.x)[1:].T)
            _, shrinkage = search.chosen([Kernel(standardised_columns(sample.x), 1)], sample, None)
        assert shrinkage is not None
        fit = examples.ridge(space, None, shrinkage)
        weights = fit.term.weights
    return slow_directions(fit.judged_by(None), examples.labels.counts)[1] @ weights, shrinkage
