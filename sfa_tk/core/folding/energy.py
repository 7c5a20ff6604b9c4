"""The energy of Eq. 9 to 12 with its gradient (Eq. 16) and Hessian (Eq. 18).

With s = d²/2, a pair of one class costs s and any other pair -ln(1 - exp(-s)). The first kind
adds up to ½·tr(WᵀQW) for a fixed matrix Q, so only cross-class pairs are ever visited.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sfa_tk.core.folding.pairs import Pairs, Tile
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.threads import share

# Added to s across classes, so that equal rows with different labels have a finite energy.
SOFTENING = 1e-6
# A pair this far apart counts for nothing; further out, exp would give slow subnormal numbers.
_FAR = 200.0
# 48 factors of at least SOFTENING can be multiplied without underflow.
_FACTORS = 48


class Iterate(NamedTuple):
    """Folding vectors, and what they cost."""

    vectors: Array
    energy: float
    objective: float
    """The energy plus the penalty."""
    gradient: Array
    """Of the objective."""


def unfolded(inputs: int) -> Array:
    """Return the folding vectors that change nothing, W₀ = [I; -I]."""
    return np.vstack([np.eye(inputs), -np.eye(inputs)])


class Energy:
    """The energy of one training set, plus ½·penalty·‖W - W₀‖².

    Parameters
    ----------
    xi : ndarray of shape (blocks, block size, 2m)
        ξ of ``pairs.rows``, less any fixed row: the mean keeps the distances accurate.
    pairs : Pairs
        The cross-class pairs to visit.
    within : ndarray of shape (2m, 2m)
        Q, the sum of ΔξΔξᵀ over all pairs of one class.
    penalty : float
        The weight of the penalty.
    """

    def __init__(self, xi: Array, pairs: Pairs, within: Array, penalty: float) -> None:
        self.xi = xi
        self.pairs = pairs
        self.within = within
        self.penalty = penalty
        self.anchor = unfolded(len(within) // 2)
        self.pair_weight = pairs.total / pairs.visited

    def at(self, vectors: Array) -> Iterate:
        """Return the energy, the objective and its gradient."""

        def repulsion(groups: Iterator[slice]) -> tuple[float, Array]:
            cost, push = 0.0, np.zeros_like(vectors)
            for group in groups:
                blocks = _Blocks(self.xi[group] @ vectors, self.pairs, group)
                for tile in self.pairs.tiles:
                    odds, unlike = blocks.odds(tile)
                    cost += blocks.cost(tile, unlike)
                    blocks.add(tile, odds)
                push += _flat(self.xi[group]).T @ blocks.summed_differences()
            return cost, push

        cost, push = map(sum, zip(*share(repulsion, self.pairs.groups)))
        pull, shift = self.within @ vectors, vectors - self.anchor
        energy = float(np.vdot(vectors, pull) / 2 + self.pair_weight * cost)
        return Iterate(
            vectors,
            energy,
            energy + self.penalty * float(np.vdot(shift, shift)) / 2,
            pull - self.pair_weight * push + self.penalty * shift,
        )

    def hessian(self, vectors: Array, index: int) -> Array:
        """Return the second derivatives of the objective by the entries of one vector."""
        identity = np.eye(vectors.shape[1])
        cross = np.zeros_like(identity)
        for group in self.pairs.groups:
            blocks = _Blocks(self.xi[group] @ vectors, self.pairs, group)
            lever = np.ascontiguousarray(self.xi[group, :, index])
            for tile in self.pairs.tiles:
                odds, unlike = blocks.odds(tile)
                odds *= np.square(lever[:, tile.rows, None] - lever[:, None, tile.columns])
                cross -= odds.sum() * identity
                odds /= unlike
                blocks.add(tile, odds)
            cross += _flat(blocks.chi).T @ blocks.summed_differences()
        return (self.within[index, index] + self.penalty) * identity + self.pair_weight * cross


class _Blocks:
    """The folded rows χ of some blocks, and running sums over their pairs."""

    def __init__(self, chi: Array, pairs: Pairs, group: slice) -> None:
        self.chi = chi
        self.codes = pairs.codes[group]
        self.weights = None if pairs.weights is None else pairs.weights[group]
        # Two more columns make -s a single matrix product.
        own = np.einsum("bij,bij->bi", chi, chi)[..., None] / -2 - SOFTENING / 2
        ones = np.ones_like(own)
        self.left = np.concatenate([chi, ones, own], axis=2)
        self.right = np.concatenate([chi, own, ones], axis=2).swapaxes(1, 2)
        self.sums = np.zeros((*self.codes.shape, chi.shape[2] + 1))

    def odds(self, tile: Tile) -> tuple[Array, Array]:
        """Return the weighted ρ/(1 - ρ), and 1 - ρ. Pairs that do not count get 0 and 1."""
        rho = self.left[:, tile.rows] @ self.right[:, :, tile.columns]
        if tile.mixed:
            columns = self.codes[:, None, tile.columns][..., : tile.mixed]
            np.copyto(
                rho[..., : tile.mixed], -_FAR, where=self.codes[:, tile.rows, None] >= columns
            )
        np.exp(rho.clip(-_FAR, -SOFTENING, out=rho), out=rho)
        unlike = 1 - rho
        if self.weights is not None:
            rho *= self.weights[:, tile.rows, None] * self.weights[:, None, tile.columns]
        return np.divide(rho, unlike, out=rho), unlike

    def cost(self, tile: Tile, unlike: Array) -> float:
        """Return the weighted sum of -ln(1 - ρ) over a tile."""
        if self.weights is not None:
            by_column = self.weights[:, None, tile.rows] @ np.log(unlike)
            return -float(np.vdot(by_column, self.weights[:, tile.columns]))
        # Products leave one logarithm in _FACTORS to be taken.
        starts = range(0, unlike.shape[1], _FACTORS)
        return -sum(np.log(unlike[:, row : row + _FACTORS].prod(axis=1)).sum() for row in starts)

    def add(self, tile: Tile, factors: Array) -> None:
        """Give the pairs of a tile their factors."""
        chi_and_one = self.left[..., :-1]
        self.sums[:, tile.rows] += factors @ chi_and_one[:, tile.columns]
        self.sums[:, tile.columns] += factors.swapaxes(1, 2) @ chi_and_one[:, tile.rows]

    def summed_differences(self) -> Array:
        """Return, for each row k, the sum of factor·(χ_k - χ_l) over its pairs."""
        return _flat(self.sums[..., -1:] * self.chi - self.sums[..., :-1])


def _flat(blocks: Array) -> Array:
    return blocks.reshape(-1, blocks.shape[2])
