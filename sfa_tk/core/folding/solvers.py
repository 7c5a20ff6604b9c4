"""The two solvers that lower the energy.

The default is preconditioned L-BFGS from a discriminant analysis of ξ. The paper's takes Newton
steps on one folding vector at a time, here with safeguards.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.folding.energy import Energy, Iterate
from sfa_tk.core.inputs.views import Array

# Without a penalty Q may be singular; this share of the scatter keeps the preconditioner finite.
_RIDGE = 1e-8
# A Newton step takes each curvature to be at least this share of the largest.
_FLATTEST = 1e-12
# The step is halved, at most 50 times, until it gains this share of what its slope promises.
_ARMIJO = 1e-4
_HALVINGS = 50


class Descent(NamedTuple):
    """Where a solver ended, and the (energy, objective) at its start and after each iteration."""

    vectors: Array
    history: list[tuple[float, float]]
    converged: bool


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


def solve_newton(energy: Energy, max_iter: int, tol: float) -> Descent:
    """Descend from W₀, until as many steps as there are vectors gain at most the share `tol`."""
    point = energy.at(energy.anchor)
    history = [(point.energy, point.objective)]
    sweep = len(point.vectors)
    for _ in range(max_iter):
        better = newton_step(energy, point)
        if better is None:
            return Descent(point.vectors, history, True)
        point = better
        history.append((point.energy, point.objective))
        if len(history) > sweep:
            gain = history[-1 - sweep][1] - point.objective
            if gain <= tol * max(point.objective, energy.pairs.total):
                return Descent(point.vectors, history, True)
    return Descent(point.vectors, history, False)


def newton_step(energy: Energy, point: Iterate) -> Iterate | None:
    """Move the vector with the largest gradient; None if only rounding is left to gain."""
    index = int(np.argmax(np.square(point.gradient).sum(axis=1)))
    gradient = point.gradient[index]
    curvatures, axes = np.linalg.eigh(energy.hessian(point.vectors, index))
    # Negative curvature would turn the step uphill.
    curvatures = np.abs(curvatures)
    if not curvatures.any():
        return None
    step = -axes @ (gradient @ axes / np.maximum(curvatures, _FLATTEST * curvatures.max()))
    for _ in range(_HALVINGS):
        vectors = point.vectors.copy()
        vectors[index] += step
        trial = energy.at(vectors)
        if trial.objective < point.objective + _ARMIJO * (gradient @ step):
            return trial
        step /= 2
    return None
