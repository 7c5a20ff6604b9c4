"""optimal_stimulus and invariances, against the conditions that define them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sfa_tk import invariances, optimal_stimulus


def form(seed, size=6):
    rng = np.random.default_rng(seed)
    H = rng.normal(size=(size, size))
    return H + H.T, rng.normal(size=size)


def response(H, f, x):
    return x @ H @ x / 2 + f @ x


@pytest.mark.parametrize("r", [1e-6, 1, 1e6])
@pytest.mark.parametrize("on_top", [1, 1e-9, 0])
@pytest.mark.parametrize("elsewhere", [1, 0])
def test_the_maximum_is_global(r, on_top, elsewhere):
    """On the sphere, x is a global maximum if Hx + f = λx with λ no less than any eigenvalue."""
    for seed in range(10):
        H, f = form(seed)
        values, axes = np.linalg.eigh(H)
        f = axes @ (f * np.append(np.full(5, elsewhere), on_top))
        x = optimal_stimulus(H, f, r)
        gradient = H @ x + f
        factor = gradient @ x / r**2
        assert_allclose(np.linalg.norm(x), r, rtol=1e-14)
        assert_allclose(gradient, factor * x, atol=1e-11 * np.linalg.norm(gradient))
        assert factor >= values[-1] * (1 - 1e-11)


@pytest.mark.parametrize(
    ("H", "f", "r", "expected"),
    [
        (np.diag([2, 1]), [0, 3], 5, [4, 3]),
        (np.diag([2, 1]), [0, 3], 2, [0, 2]),
        ([[2, 7], [-7, 1]], [[0], [3]], 5, [4, 3]),
        (np.zeros((2, 2)), [3, -4], 10, [6, -8]),
        (-np.eye(2), [3, -4], 0, [0, 0]),
        ([[-1]], [-2], 3, [-3]),
    ],
)
def test_closed_forms(H, f, r, expected):
    assert_allclose(optimal_stimulus(H, f, r, []), expected, atol=1e-12)


def test_invariances_are_the_curvatures_along_the_sphere():
    (H, f), r, arc = form(0), 3.0, 1e-3
    x = optimal_stimulus(H, f, r)
    V, d = invariances(H, f, x)
    assert_allclose(np.c_[V, x / r].T @ np.c_[V, x / r], np.eye(6), atol=1e-12)
    assert (np.diff(np.abs(d)) > 0).all()
    for direction, curvature in zip(V.T, d):
        path = [x * np.cos(s / r) + r * direction * np.sin(s / r) for s in (-arc, 0, arc)]
        assert_allclose(np.diff([response(H, f, p) for p in path], 2) / arc**2, curvature, 1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: optimal_stimulus(np.ones((2, 3)), [1, 1], 1), "square"),
        (lambda: optimal_stimulus(np.eye(2), [1, 1, 1], 1), "vector of 2"),
        (lambda: optimal_stimulus(np.eye(2), [1, np.nan], 1), "NaN"),
        (lambda: optimal_stimulus(np.eye(2), [1, 1], -1), "r must"),
        (lambda: optimal_stimulus(np.eye(2), [1, 1], 1, "fine"), "eps must"),
        (lambda: invariances(np.eye(2), [1, 1], [0, 0]), "xp is zero"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
