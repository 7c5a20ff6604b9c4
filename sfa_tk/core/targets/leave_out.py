"""What a ridge regression would predict for a group of rows that it had not seen.

Scale each row by the root of its weight, and let R be the matrix that takes the targets to the
residuals r. Without the group g, the residuals of its rows would be R_gg⁻¹ r_g. That is the block
form of the familiar r_i / (1 - leverage_i), and it is exact for a fixed penalty.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sfa_tk.core.inputs.views import EPS, Array

# A weight of zero is raised to this share of the largest, so that its row still gets a prediction.
_LIGHTEST = 1e-14


class LeaveOut:
    """The targets of a regression, the weights of its rows, and which rows leave together.

    Parameters
    ----------
    targets : ndarray of shape (rows, targets)
    weights : ndarray of shape (rows,), optional
    groups : ndarray of shape (rows,), optional
        Rows with equal numbers leave together. By default each row leaves alone.
    singly : bool
        A row that is alone in its group stands for as many rows as its weight, and only one of
        those leaves.
    """

    def __init__(
        self,
        targets: Array,
        weights: Array | None = None,
        groups: Array | None = None,
        singly: bool = False,
    ) -> None:
        weights = np.ones(len(targets)) if weights is None else weights
        self.targets, self.weights = targets, np.maximum(weights, _LIGHTEST * weights.max())
        self.roots = np.sqrt(self.weights)[:, None]
        self.shares = self.weights / self.weights.sum()
        self.means = self.shares @ targets
        self._leaving = np.minimum(1 / self.weights, 1.0) if singly else 1.0
        # For each size of group, the row numbers of all such groups, which are solved at once.
        self._batches = []
        if groups is not None and np.bincount(groups).max() > 1:
            order = np.argsort(groups, kind="stable")
            _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
            for size in np.unique(sizes[sizes > 1]):
                self._batches.append(order[starts[sizes == size, None] + np.arange(size)])

    def scaled_blocks(self, factor: Array, scales: Array) -> Iterator[Array]:
        """Yield the `blocks` of ``factor * sqrt(scale)`` for each row of `scales`."""
        if self._batches:
            return (self.blocks(factor * np.sqrt(scale)) for scale in scales)
        # Without groups only the diagonals are needed, and one product gives them all.
        return iter(scales @ (factor**2).T)

    def blocks(self, factor: Array) -> Array:
        """Return the entries of ``factor @ factor.T`` that lie within groups, as one vector."""
        within = (factor[rows] for rows in self._batches)
        products = ((f @ f.transpose(0, 2, 1)).ravel() for f in within)
        return np.concatenate([np.einsum("ij,ij->i", factor, factor), *products])

    def identity(self) -> Array:
        """Return the same entries of the identity matrix."""
        units = (np.tile(np.eye(rows.shape[1]).ravel(), len(rows)) for rows in self._batches)
        return np.concatenate([np.ones(len(self.targets)), *units])

    def predictions(self, scores: Array, blocks: Array) -> Array:
        """Return the left-out scores, given the fitted scores and the `blocks` of R."""
        wanted, start = self.targets - self.means, len(scores)
        residuals = (wanted - scores) * self.roots
        slack = 1 - self._leaving + self._leaving * blocks[:start]
        missed = residuals / np.maximum(slack, EPS)[:, None]
        for rows in self._batches:
            count, size = rows.shape
            block = blocks[start : start + count * size**2].reshape(count, size, size)
            missed[rows] = np.linalg.solve(block + EPS * np.eye(size), residuals[rows])
            start += block.size
        return wanted - missed / self.roots

    def score_sums(self, scores: Array) -> tuple[Array, Array]:
        """Return the weighted scatter of the rows' scores, and their products with each target."""
        weighted = scores * self.weights[:, None]
        return scores.T @ weighted, self.targets.T @ weighted

    def loss(self, scores: Array) -> float:
        """Return the weighted mean squared error of estimates of the targets less their means."""
        errors = scores + self.means - self.targets
        return float(self.shares @ np.einsum("ij,ij->i", errors, errors))
