"""Labelled rows, in memory or elsewhere."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Subset, Table


class Examples(NamedTuple):
    """Rows with their labels."""

    source: Source
    """With each row's class as its mark ``"codes"``, and perhaps with ``"weights"``."""
    labels: Labels
    """The count of a class is its total weight."""
    groups: Array | None = None
    """For each row, the number of the group that the user put it in."""

    @property
    def weights(self) -> Array | None:
        """The weights of the rows, if they have any."""
        return self.source.marks.get("weights")

    def only(self, chosen: Array) -> Source:
        """Return a source whose passes read only the rows where `chosen` is true."""
        weights = chosen * (1.0 if self.weights is None else self.weights)
        marks = {**self.source.marks, "weights": weights}
        return replace(self.source, marks=marks).map(_weighty_rows)


def _weighty_rows(block: Source) -> Source:
    weights = block.marks["weights"]
    # A block may not be empty, so it keeps its first row even if that has no weight.
    rows = np.flatnonzero(weights) if weights.any() else np.zeros(1, dtype=np.intp)
    marks = {key: mark[rows] for key, mark in block.marks.items()}
    return replace(block, x=Subset(block.x, rows), marks=marks)


def in_memory(x: Table, name: str, labels: Labels) -> Examples:
    """Label the rows of a table."""
    return Examples(Source(x, name, {"codes": labels.codes}), labels)
