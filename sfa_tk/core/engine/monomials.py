"""Monomials in the toolkit's order: 1; x1..xn; x1x1, x1x2, .., xnxn; x1x1x1, and so on."""

from __future__ import annotations

import math
from collections import Counter
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from sfa_tk.core.inputs.views import Array

MAX_EXPANDED_DIM = 20_000


def expanded_dim(n: int, degree: int) -> int:
    """Count the monomials of degree 1 to `degree` in n variables."""
    return math.comb(n + degree, degree) - 1


def require_affordable(dim: int, limit: int, lower: str, lift: str) -> None:
    """Refuse an expanded dimension above the limit, naming what to lower and what lifts it."""
    if dim > limit:
        raise ValueError(
            f"The expanded dimension would be {dim:,}, above the limit of {limit:,}: each of its "
            f"covariance matrices would take {8 * dim * dim // 10**6:,} MB. "
            f"Lower {lower}, or raise {lift}."
        )


@lru_cache(maxsize=32)
def _runs(n: int, degree: int) -> list[tuple[int, slice, slice]]:
    """List (variable, source rows, target rows): each run is one variable times earlier rows."""
    runs = []
    stop = n + 1
    for lower in range(1, degree):
        end = stop
        for variable in range(n):
            length = math.comb(n - variable + lower - 1, lower)
            runs.append((1 + variable, slice(end - length, end), slice(stop, stop + length)))
            stop += length
    return runs


def fill_products(z: Array, n: int, degree: int) -> None:
    """Complete `z`, whose first rows are 1 and the n variables, with the higher monomials."""
    for variable, source, target in _runs(n, degree):
        np.multiply(z[variable], z[source], out=z[target])


def monomials(x: Array, degree: int) -> Array:
    """Return the non-constant monomials of the variables along the first axis of `x`."""
    z = np.empty((expanded_dim(len(x), degree) + 1, x.shape[1]))
    z[1 : len(x) + 1] = x
    fill_products(z, len(x), degree)
    return z[1:]


@lru_cache(maxsize=8)
def pair_indices(n: int) -> tuple[Array, Array]:
    """Return i <= j such that quadratic monomial m is ``v[i[m]] * v[j[m]]`` for v = [1, x]."""
    i, j = np.triu_indices(n + 1)
    return i, j


@lru_cache(maxsize=8)
def product_indices(n: int) -> tuple[Array, Array]:
    """Return i <= j such that the products among the quadratic monomials are ``x[i] * x[j]``."""
    i, j = pair_indices(n)
    return i[n + 1 :] - 1, j[n + 1 :] - 1


def quadratic_forms(weights: Array, n: int) -> Array:
    """Turn each row of weights on the quadratic monomials into a symmetric form on [1, x]."""
    i, j = pair_indices(n)
    forms = np.zeros((len(weights), n + 1, n + 1))
    forms[:, i, j] = weights / 2
    return forms + forms.transpose(0, 2, 1)


def affine_map(W: Array, offset: Array) -> Array:
    """Return the matrix that takes [1, x] to [1, W @ x + offset]."""
    affine = np.zeros((len(W) + 1, W.shape[1] + 1))
    affine[0, 0], affine[1:, 0], affine[1:, 1:] = 1.0, offset, W
    return affine


def input_forms(weights: Array, mean: Array, W: Array) -> tuple[Array, Array, Array]:
    """Write weights on the monomials of [1, W @ (x - mean)] as x'Hx / 2 + f'x + c, row by row."""
    affine = affine_map(W, -(W @ mean))
    forms = affine.T @ quadratic_forms(weights, len(W)) @ affine
    H = forms[:, 1:, 1:]
    return H + H.transpose(0, 2, 1), 2 * forms[:, 0, 1:], forms[:, 0, 0]


def _factors(n: int, degree: int) -> list[tuple[int, ...]]:
    """List each monomial's factors, as indices into [1, x]."""
    return list(combinations_with_replacement(range(n + 1), degree))


@lru_cache(maxsize=8)
def isotropic_weights(n: int, degree: int) -> Array:
    """Return the weights under which rotating x merely rotates its non-constant monomials."""
    orderings = [
        math.factorial(sum(powers)) / math.prod(map(math.factorial, powers))
        for powers in (Counter(filter(None, m)).values() for m in _factors(n, degree)[1:])
    ]
    return np.sqrt(orderings)


def lift(affine: Array, degree: int) -> Array:
    """Return the matrix that does to the monomials of [1, x] what `affine` does to [1, x]."""
    new, old = affine.shape[0] - 1, affine.shape[1] - 1
    lifted = np.zeros((expanded_dim(new, degree) + 1, expanded_dim(old, degree) + 1))
    lifted[: new + 1, : old + 1] = affine
    position = {factors: row for row, factors in enumerate(_factors(old, degree))}
    lower = _factors(old, degree - 1)
    times = [[position[tuple(sorted((j, *m)))] for m in lower] for j in range(old + 1)]
    for variable, source, target in _runs(new, degree):
        for j, columns in enumerate(np.array(times)):
            lifted[target, columns] += affine[variable, j] * lifted[source, : len(lower)]
    return lifted
