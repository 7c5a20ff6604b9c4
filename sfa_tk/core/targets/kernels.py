"""Function spaces given by a kernel: polynomials, and sums of bumps."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.monomials import isotropic_weights, monomials
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.targets.scalings import Scaling


class Kernel(NamedTuple):
    """1 / (1 + gamma |u - v|²) if `degree` is None, else the sum of (u·v)^k up to k = `degree`.

    Here u and v are scaled rows, of length 1 on average. The first is Cauchy's bump, a mixture of
    Gaussians of all widths, so its own width matters little. Bumps also get `trend` times u·v,
    with which a regression goes on as a line beyond its rows.
    """

    scaling: Scaling
    degree: int | None
    gamma: float | None = None
    trend: float = 0.0

    def fill(self, u: Array, v: Array, out: Array) -> Array:
        """Write the kernel of each row of `u` with each row of `v` into `out`."""
        if self.degree is None:
            assert self.gamma
            # Two more columns make one product give the whole denominator.
            left = np.column_stack([u, np.einsum("ij,ij->i", u, u), np.ones(len(u))])
            right = np.column_stack([-2 * v, np.ones(len(v)), np.einsum("ij,ij->i", v, v)])
            right *= self.gamma
            right[:, -1] += 1.0
            np.reciprocal(np.matmul(left, right.T, out=out), out=out)
            if self.trend:
                out += (self.trend * u) @ v.T
            return out
        np.matmul(u, v.T, out=out)
        products = out.copy()
        for _ in range(self.degree - 1):
            out += 1.0
            out *= products
        return out

    def gradients(self, points: Array, gram: Array, weights: Array) -> Array:
        """Return at each of the `points` the gradient of ``gram @ weights``, for bumps on them."""
        assert self.gamma
        pulls = np.square(gram - (self.trend * points) @ points.T if self.trend else gram)
        pulls *= 2 * self.gamma * weights
        return pulls @ points - pulls.sum(axis=1)[:, None] * points + self.trend * weights @ points

    def as_monomials(self) -> tuple[Polynomial, Array]:
        """Return the same polynomials written out, and the penalty on each squared weight."""
        _, mean, W, length, knees = self.scaling
        assert self.degree and knees is None
        sizes = monomials(np.full((len(W), 1), length), self.degree)[:, 0]
        penalty = (sizes / isotropic_weights(len(W), self.degree)) ** 2
        return Polynomial(mean, self.scaling.matrix(), self.degree), penalty

    def on_landmarks(self, rows: Array) -> tuple[Landmarks, Array]:
        """Return the functions centred on `rows`, and the matrix of their weights' penalty."""
        points = self.scaling.unit(rows)
        gram = self.fill(points, points, np.empty((len(rows), len(rows))))
        return Landmarks(self, points, gram.mean(axis=0)), gram


class Landmarks(Space):
    """The kernel of a row with each of some fixed points."""

    order = "C"

    def __init__(self, kernel: Kernel, points: Array, shift: Array) -> None:
        super().__init__(shift)
        self.kernel, self.points = kernel, points

    def fill(self, rows: Array, buffer: Array) -> Array:
        """Write the features of `rows` into `buffer`, and return the part that was used."""
        z = buffer[:, : len(rows)]
        self.kernel.fill(self.points, self.kernel.scaling.unit(rows), z[1:])
        z[1:] -= self.shift[:, None]
        return z
