"""Training: from rows and labels to a basis and its folding vectors."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import input_moments
from sfa_tk.core.folding.basis import FOLDING_POINTS, Basis, choose_basis
from sfa_tk.core.folding.energy import Energy
from sfa_tk.core.folding.lbfgs import solve_lbfgs
from sfa_tk.core.folding.newton import solve_newton
from sfa_tk.core.folding.pairs import choose_pairs
from sfa_tk.core.inputs.checks import as_choice, as_count, as_number
from sfa_tk.core.inputs.labels import Labels, require_classes
from sfa_tk.core.inputs.tables import scan_blocks
from sfa_tk.core.inputs.views import Array, Subset, Table
from sfa_tk.core.runtime.threads import single_threaded

# The solvers hold some dozens of 2m x m matrices.
MAX_COLUMNS = 2000


class Recipe(NamedTuple):
    """The settings of one fit."""

    fold_at: str
    solver: str
    alpha: float
    max_iter: int
    tol: float
    block_size: int | None

    @classmethod
    def checked(cls, names: list[str], values: list[Any]) -> Recipe:
        """Check the users' values, given in field order, and fill in those that are None."""
        fold_at, solver, alpha, max_iter, tol, block_size = zip(values, names)
        method = as_choice(*solver, ("lbfgs", "newton"))
        usual_alpha = 1e-3 if method == "lbfgs" else 0.0
        return cls(
            as_choice(*fold_at, FOLDING_POINTS),
            method,
            usual_alpha if alpha[0] is None else as_number(*alpha, 0.0, 1e6),
            as_count(*max_iter),
            as_number(*tol, 0.0, 1.0),
            None if block_size[0] is None else as_count(*block_size, 16),
        )


class Fit(NamedTuple):
    """A trained model and the course of its training."""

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


def train(
    x: Table, name: str, labels: Labels, label_name: str, recipe: Recipe, rng: np.random.Generator
) -> Fit:
    """Fit the folding vectors to the rows `x`."""
    if x.shape[1] > MAX_COLUMNS:
        raise ValueError(
            f"{name} has {x.shape[1]} columns, and space folding takes at most {MAX_COLUMNS}. "
            "Reduce them first, for example to their principal components."
        )
    require_classes(labels, label_name, min_rows=1)
    basis = choose_basis(x, name, labels, recipe.fold_at)
    energy, between = build_energy(basis.xi(x), name, labels, recipe, rng)
    # SciPy's optimiser and NumPy take turns, and their BLAS threads would hold each other up.
    with single_threaded():
        if recipe.solver == "newton":
            solution = solve_newton(energy, recipe.max_iter, recipe.tol)
        else:
            solution = solve_lbfgs(energy, between, recipe.max_iter, recipe.tol)
    vectors = solution.vectors
    if recipe.fold_at == "origin":
        # Scaling a column commutes with folding it, so the model can take x as it comes.
        vectors = vectors * np.tile(basis.axes.diagonal(), 2)[:, None]
        basis = Basis(basis.point, np.eye(x.shape[1]))
    energies, objectives = map(np.array, zip(*solution.history))
    exact = len(energy.pairs.rows) == 1 and energy.pairs.rows.size == len(x)
    return Fit(basis, vectors, energies, objectives, solution.converged, exact)


def build_energy(
    xi: Table, name: str, labels: Labels, recipe: Recipe, rng: np.random.Generator
) -> tuple[Energy, Array]:
    """Return the energy of the rows ξ, and the sum of ΔξΔξᵀ over the cross-class pairs."""
    n, width = xi.shape
    within, overall = np.zeros((width, width)), None
    for rows in labels.members():
        moments = input_moments(Subset(xi, rows), name)
        # Over all pairs of n rows, the outer products of the differences sum to n x scatter.
        within += moments.n * moments.scatter
        overall = moments if overall is None else overall.merge(moments)
    assert overall is not None

    pairs = choose_pairs(labels, recipe.block_size, rng)
    visited = Subset(xi, pairs.rows.ravel())
    centred = np.empty(visited.shape)
    for block in scan_blocks(visited):
        np.subtract(visited[block], overall.mean, out=centred[block])
    penalty = recipe.alpha * n * (n - 1) / 2
    energy = Energy(centred.reshape(*pairs.rows.shape, width), pairs, within, penalty)
    return energy, n * overall.scatter - within
