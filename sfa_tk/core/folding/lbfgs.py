"""The default solver: preconditioned L-BFGS from a discriminant analysis of ξ."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.folding.energy import Descent, Energy
from sfa_tk.core.inputs.views import Array

# Without a penalty Q may be singular; this share of the scatter keeps the preconditioner finite.
_RIDGE = 1e-8


def solve_lbfgs(energy: Energy, between: Array, max_iter: int, tol: float) -> Descent:
    """Descend until an iteration gains at most the share `tol`.

    `between` is the sum of ΔξΔξᵀ over all cross-class pairs.
    """
    from scipy.optimize import minimize

    # Per cross-class pair the objective is of order one, as SciPy's stopping rule expects.
    unit = energy.pairs.total
    curvatures, axes = np.linalg.eigh(energy.within)
    ridge = max(energy.penalty, _RIDGE * np.trace(energy.within + between) / len(between))
    whiten = axes * np.sqrt(unit / (curvatures.clip(0) + ridge))
    start = _start(energy, between, whiten)
    latest = accepted = energy.at(start)
    history = [(latest.energy, latest.objective)]

    def evaluate(move: Array) -> tuple[float, Array]:
        nonlocal latest
        vectors = start + whiten @ move.reshape(start.shape)
        if not np.array_equal(vectors, latest.vectors):
            latest = energy.at(vectors)
        return latest.objective / unit, (whiten.T @ latest.gradient).ravel() / unit

    def record(move: Array) -> None:
        nonlocal accepted
        evaluate(move)
        accepted = latest
        history.append((accepted.energy, accepted.objective))

    result = minimize(
        evaluate,
        np.zeros(start.size),
        jac=True,
        method="L-BFGS-B",
        callback=record,
        options={"maxiter": max_iter, "maxfun": np.inf, "ftol": tol, "gtol": tol},
    )
    return Descent(accepted.vectors, history, bool(result.success))


def _start(energy: Energy, between: Array, whiten: Array) -> Array:
    """Take the directions of ξ that part the classes best; from W₀, symmetric data get stuck."""
    inputs = len(between) // 2
    ratios, directions = np.linalg.eigh(whiten.T @ between @ whiten)
    start = whiten @ directions[:, -inputs:] * np.sqrt(ratios[-inputs:].clip(0))
    # A mean d² of 2 across classes is where ρ responds.
    start *= np.sqrt(2 * energy.pairs.total / np.vdot(start, between @ start))
    # Turning the outputs leaves the energy alone, so take the turn with the least penalty.
    left, _, right = np.linalg.svd(start.T @ energy.anchor)
    unused = between.diagonal() == 0
    return np.where(unused[:, None], energy.anchor, start @ left @ right)
