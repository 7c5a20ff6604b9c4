"""Training: from rows and labels to a basis and its folding vectors."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.folding.basis import Basis, choose_basis, class_moments
from sfa_tk.core.folding.energy import Energy
from sfa_tk.core.folding.pairs import Pairs, choose_pairs
from sfa_tk.core.folding.solvers import solve_lbfgs, solve_newton
from sfa_tk.core.inputs.checks import as_choice, as_count, as_number
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import scan_blocks
from sfa_tk.core.inputs.views import Array, Subset
from sfa_tk.core.runtime.threads import single_threaded

# The solvers hold some dozens of 2m x m matrices.
MAX_COLUMNS = 2000


class FoldingSettings(NamedTuple):
    """The settings of one fit."""

    fold_at: str
    solver: str
    alpha: float
    max_iter: int
    tol: float
    block_size: int | None

    @classmethod
    def checked(cls, named_values: dict[str, Any]) -> FoldingSettings:
        """Check the values, given in field order under the user's names, and fill in any None."""
        fold_at, solver, alpha, max_iter, tol, block_size = zip(named_values.values(), named_values)
        method = as_choice(*solver, ("lbfgs", "newton"))
        usual_alpha = 1e-3 if method == "lbfgs" else 0.0
        return cls(
            as_choice(*fold_at, ("auto", "mean", "origin", "class")),
            method,
            usual_alpha if alpha[0] is None else as_number(*alpha, 0.0, 1e6),
            as_count(*max_iter),
            as_number(*tol, 0.0, 1.0),
            None if block_size[0] is None else as_count(*block_size, 16),
        )


class Folding(NamedTuple):
    """A trained model and the course of its training."""

    fold_at: str
    """The folding point that was used, so never ``"auto"``."""
    basis: Basis
    vectors: Array
    energy: Array
    objective: Array
    converged: bool
    exact: bool
    """Whether every pair was visited."""

    def complaint(self, max_iter: str, tol: str) -> str:
        """Word the warning for a fit that has not converged, given the settings' names."""
        return (
            f"Space folding stopped after {len(self.energy) - 1} iterations, before it had "
            f"converged. The model can be used; to let it finish, raise {max_iter} or {tol}."
        )


def train_folding(
    source: Source, labels: Labels, settings: FoldingSettings, rng: np.random.Generator
) -> Folding:
    """Fit the folding vectors.

    Parameters
    ----------
    source : Source
        The rows, of shape (n, m). A weight counts as repeats of its row, and must be above 0.
    labels : Labels
        Of two classes or more.
    settings : FoldingSettings
        With ``fold_at="auto"``, both ``"mean"`` and ``"class"`` are fitted, and the lower
        objective wins.
    rng : Generator
        Draws the blocks of pairs.

    Returns
    -------
    Folding
        Its vectors have shape (2m, m).
    """
    if source.columns > MAX_COLUMNS:
        raise ValueError(
            f"{source.name} has {source.columns} columns, and space folding takes at most "
            f"{MAX_COLUMNS}. Reduce them first, for example to their principal components."
        )
    # The rivals visit the same pairs, so that no luck of the draw enters their comparison.
    pairs = choose_pairs(labels, settings.block_size, rng, source.weights)
    rivals = ("mean", "class") if settings.fold_at == "auto" else (settings.fold_at,)
    fits = (_folded_at(fold_at, source, labels, pairs, settings) for fold_at in rivals)
    return min(fits, key=lambda fit: fit.objective[-1])


def _folded_at(
    fold_at: str, source: Source, labels: Labels, pairs: Pairs, settings: FoldingSettings
) -> Folding:
    basis = choose_basis(source, labels, fold_at)
    xi = Source(basis.xi(source.x), source.name, weights=source.weights)
    energy, between = build_energy(xi, labels, pairs, settings.alpha)
    # SciPy's optimiser and NumPy take turns, and their BLAS threads would hold each other up.
    with single_threaded():
        if settings.solver == "newton":
            descent = solve_newton(energy, settings.max_iter, settings.tol)
        else:
            descent = solve_lbfgs(energy, between, settings.max_iter, settings.tol)
    vectors = descent.vectors
    if fold_at == "origin":
        # Scaling a column commutes with folding it, so the model can take x as it comes.
        vectors = vectors * np.tile(basis.axes.diagonal(), 2)[:, None]
        basis = Basis(basis.point, np.eye(source.columns))
    energies, objectives = map(np.array, zip(*descent.history))
    exact = pairs.rows.shape == (1, len(source))
    return Folding(fold_at, basis, vectors, energies, objectives, descent.converged, exact)


def build_energy(xi: Source, labels: Labels, pairs: Pairs, alpha: float) -> tuple[Energy, Array]:
    """Return the energy of the rows ξ, and the sum of ΔξΔξᵀ over the cross-class pairs."""
    within, overall = np.zeros((xi.columns, xi.columns)), None
    for moments in class_moments(xi, labels):
        # Over all pairs of n rows, the outer products of the differences sum to n x scatter.
        within += moments.n * moments.scatter
        overall = moments if overall is None else overall.merge(moments)
    assert overall is not None

    visited = Subset(xi.x, pairs.rows.ravel())
    centred = np.empty(visited.shape)
    for block in scan_blocks(visited):
        np.subtract(visited[block], overall.mean, out=centred[block])
    penalty = alpha * overall.n * (overall.n - 1) / 2
    energy = Energy(centred.reshape(*pairs.rows.shape, xi.columns), pairs, within, penalty)
    return energy, overall.n * overall.scatter - within
