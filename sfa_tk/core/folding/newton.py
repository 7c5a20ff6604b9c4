"""The paper's solver: Newton steps on one folding vector at a time, with safeguards."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.folding.energy import Descent, Energy, Iterate

_FLATTEST = 1e-12
_ARMIJO = 1e-4
_HALVINGS = 50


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
