"""Labelled rows, in memory or elsewhere, and samples of them that ignore the row order."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import require_finite, scan_blocks
from sfa_tk.core.inputs.views import Array, Table

# A sample gives every class this many rows if it can, however rare the class is.
ROWS_PER_CLASS = 4


class Examples(NamedTuple):
    """Rows with their labels."""

    source: Source
    """With each row's class as its mark ``"codes"``."""
    labels: Labels


def in_memory(x: Table, name: str, labels: Labels) -> Examples:
    """Label the rows of a table."""
    return Examples(Source(x, name, {"codes": labels.codes}), labels)


class Sample(NamedTuple):
    """Rows in an order that their classes and contents alone decide."""

    x: Array
    codes: Array
    keys: Array
    """Equal for equal rows."""

    def targets(self) -> Array:
        """Return the indicators of the classes, one column each."""
        return (self.codes[:, None] == np.arange(self.codes[-1] + 1)).astype(np.float64)

    def thinned(self, size: int) -> Sample:
        """Return about `size` of the rows."""
        chosen = _spread_over_classes(np.bincount(self.codes), size)
        return Sample(*(field[chosen] for field in self))


def draw_sample(examples: Examples, size: int) -> Sample:
    """Return about `size` rows, or all if there are no more, with the classes in proportion."""
    keys, codes = examples.source.reduce(_row_keys, np.append), examples.labels.codes
    rows = np.lexsort((keys, codes))[_spread_over_classes(examples.labels.counts, size)]
    return Sample(np.asarray(examples.source.take(rows), dtype=np.float64), codes[rows], keys[rows])


def _spread_over_classes(counts: Array, size: int) -> Array:
    """Step evenly through each class, so that repeated rows keep their share too."""
    least = min(ROWS_PER_CLASS, max(1, size // len(counts)))
    quotas = np.minimum(counts, np.maximum(counts * size // counts.sum(), least))
    owner = np.repeat(np.arange(len(counts)), quotas)
    rank = np.arange(len(owner)) - (np.cumsum(quotas) - quotas)[owner]
    return (np.cumsum(counts) - counts)[owner] + rank * counts[owner] // quotas[owner]


def _row_keys(source: Source) -> Array:
    """Hash each row."""
    x = source.x
    require_finite(x, source.name)
    keys = np.empty(len(x), dtype=np.uint64)
    for block in scan_blocks(x):
        # Adding zero turns -0.0 into 0.0, so that equal rows have equal bits.
        bits = np.add(x[block], 0.0, dtype=np.float64).view(np.uint64)
        bits += np.arange(1, x.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            bits ^= bits >> np.uint64(31)
            bits *= np.uint64(factor)
        keys[block] = bits.sum(axis=1)
        source.progress(len(bits))
    return keys
