"""Applying a model, block by block."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from sfa_tk.core.inputs.tables import Array, Table, is_moderate, refuse_overflow, row_blocks
from sfa_tk.core.runtime.threads import share
from sfa_tk.core.spaces.monomials import product_indices, quadratic_forms
from sfa_tk.core.spaces.space import Polynomial, Space, block_width

Writer = Callable[[Array, Array], None]


def with_constant(weights: Array, mean: Array) -> Array:
    """Return the weights on [1, z] that give ``weights @ (z - mean)``."""
    return np.concatenate([-(weights @ mean)[:, None], weights], axis=1)


def project(space: Space, x: Table, name: str, weights: Array, mean: Array) -> Array:
    """Return ``(z - mean) @ weights.T`` for the features z of `x`."""
    # For a few rows, setting up blocks would cost far more than the arithmetic.
    if type(x) is np.ndarray and len(x) * space.dim <= 8192 and is_moderate(x):
        if type(space) is Space:
            return (x - mean).dot(weights.T)
        if type(space) is Polynomial and space.degree == 2:
            u, (i, j) = (x - space.mean).dot(space.W.T), product_indices(len(space.W))
            z = np.concatenate((u, u.take(i, 1) * u.take(j, 1)), axis=1)
            return (z - mean).dot(weights.T)
    full = with_constant(weights, mean - space.shift)
    y = np.empty((len(x), len(weights)))
    width = block_width(space, x)
    quadratic = isinstance(space, Polynomial) and space.degree == 2
    few = isinstance(space, Polynomial) and len(weights) * len(space.W) < space.dim
    new_writer = _form_writer if quadratic and few and len(x) >= 64 else _expanding_writer

    def work(blocks: Iterator[slice]) -> bool:
        write = new_writer(space, full, width)
        for block in blocks:
            write(x[block], y[block])
            if not (math.isfinite(np.vdot(y[block], y[block])) or np.isfinite(y[block]).all()):
                return False
        return True

    if not all(share(work, row_blocks(len(x), width), 16 if space.thread_safe else 1)):
        refuse_overflow(x, name)
    return y


def _expanding_writer(space: Space, weights: Array, width: int) -> Writer:
    buffer = space.buffer(width)

    def write(rows: Array, out: Array) -> None:
        np.matmul(space.fill(rows, buffer).T, weights.T, out=out)

    return write


def _form_writer(space: Space, weights: Array, width: int) -> Writer:
    """Evaluate a few outputs as quadratic forms, which needs no expansion."""
    assert isinstance(space, Polynomial)
    linear = Polynomial(space.mean, space.W, 1)
    size = linear.dim + 1
    forms = quadratic_forms(weights, linear.dim).reshape(-1, size)
    buffer, products = linear.buffer(width), np.empty((len(forms), width))

    def write(rows: Array, out: Array) -> None:
        v = linear.fill(rows, buffer)
        np.matmul(forms, v, out=products[:, : len(rows)])
        out[:] = np.einsum("kim,im->km", products.reshape(-1, size, width)[..., : len(rows)], v).T

    return write
