"""Rows with their targets, and samples that depend neither on their order nor on repeats."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.graphs import Classes, Targets
from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.spaces import Space
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.missing import Far
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import require_finite, scan_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.targets.copies import MOST_COPIES, linked_groups, near_copies
from sfa_tk.core.targets.encoding import RARE
from sfa_tk.core.targets.leave_out import LeaveOut
from sfa_tk.core.targets.ridge import MomentFit, moment_ridge

# A sample gives every class this many rows if it can, however rare the class is.
ROWS_PER_CLASS = 6
# Columns with no more values than this may be categories.
_MOST_LEVELS = 32
# If chance would give a new row this many equals among the distinct rows, repeats are natural.
_CROWDED = 0.1
# The time to find near copies grows with the square of the rows. They are sought among the first
# number of rows, and among the second if some show there.
_SEARCHED_ROWS = (3000, 20_000)


class Examples(NamedTuple):
    """Rows with their targets: the indicators of their classes, or one number each."""

    source: Source
    """With each row's class in `codes`, and perhaps with `weights`. A numeric target stands in
    `targets`, and its rows are all of `one_class`."""
    labels: Labels
    """The count of a class is its total weight."""
    groups: Array | None = None
    """For each row, the number of the group that the user put it in."""
    indicators: int = 0
    """This many of the last columns are indicators of categories and gaps."""

    @property
    def weights(self) -> Array | None:
        """The weights of the rows, if they have any."""
        return self.source.weights

    def weights_of(self, chosen: Array) -> Array:
        """Return each row's weight where `chosen` is true, and else 0."""
        return chosen * (1.0 if self.weights is None else self.weights)

    def only(self, chosen: Array) -> Source:
        """Return a source whose passes read only the rows where `chosen` is true."""
        return replace(self.source, weights=self.weights_of(chosen)).map(_weighty_rows)

    def sums(self, space: Space, chosen: Array | None = None) -> Sums:
        """Sum the features of the rows, or of the `chosen` ones, as `moment_ridge` needs them."""
        source = self.source if chosen is None else self.only(chosen)
        graph = Classes(len(self.labels.classes)) if source.targets is None else Targets()
        return accumulate(source, space, graph)

    def ridge(self, space: Space, penalty: Array | None, shrinkage: float) -> MomentFit:
        """Fit all rows in one pass, as `moment_ridge` describes."""
        return moment_ridge(self.sums(space), space, penalty, shrinkage)

    def with_weights(self, weights: Array) -> Examples:
        """Return the same rows with other weights."""
        labels = self.labels._replace(counts=np.bincount(self.labels.codes, weights))
        return self._replace(source=replace(self.source, weights=weights), labels=labels)

    def without_rows_of(self, spikes: Sequence[Far]) -> tuple[Examples, list[Far]]:
        """Take the weight off the rows that hold far values, and say which values those were."""
        _, codes, counts = self.labels
        # Lying far out may be just what marks a rare class.
        common = (counts > RARE * counts.sum()) | (counts >= counts.mean())
        holds = self.source.reduce(partial(_holding, spikes), np.append)
        holds[~common[codes]] = -1
        rest = self.with_weights(self.weights_of(holds < 0))
        if not rest.labels.counts.all():
            return self, []
        return rest, [spikes[k] for k in np.unique(holds[holds >= 0])]


def _holding(spikes: Sequence[Far], block: Source) -> Array:
    """Return for each row the number of a spike that it holds, or -1."""
    holds = np.full(len(block), -1)
    for rows in scan_blocks(block.x):
        for k, far in enumerate(spikes):
            holds[rows][block.x[rows][:, far.column] == far.value] = k
    return holds


def one_class(rows: int) -> Labels:
    """Return the labels of rows that are all of one class."""
    return Labels(np.zeros(1), np.zeros(rows, dtype=np.uint8), np.array([rows]))


def _weighty_rows(block: Source) -> Source:
    weights = block.weights
    assert weights is not None
    # A block may not be empty, so it keeps its first row even if that has no weight.
    rows = np.flatnonzero(weights) if weights.any() else np.zeros(1, dtype=np.intp)
    return block.reordered(rows)


def in_memory(x: Table, name: str, labels: Labels) -> Examples:
    """Label the rows of a table."""
    return Examples(Source(x, name, codes=labels.codes), labels)


class Distinct(NamedTuple):
    """Where the distinct rows stand, in an order that their classes and contents alone decide."""

    rows: Array
    codes: Array
    weights: Array
    """The total of each row's repeats."""
    keys: Array
    """For every row of the source, its group if the user gave groups, or else its hash."""


class Sample(NamedTuple):
    """Some of the distinct rows, sorted by class."""

    x: Array
    codes: Array
    weights: Array
    groups: Array
    """Rows with equal entries are not independent, and are left out together."""
    specimens: Array
    """Equal for rows of one class and group that are near copies of each other."""
    grouped: bool
    """The groups are the user's."""
    categorical: bool
    """New rows will repeat these, so a row's repeats are independent observations."""
    population: Distinct
    values: Array | None = None
    """Shape (rows, 1): the target, if it is numeric."""

    @property
    def numeric(self) -> bool:
        """Whether the target is a number rather than a class."""
        return self.values is not None

    @property
    def complete(self) -> bool:
        """Whether the sample holds all distinct rows."""
        return len(self.x) == len(self.population.rows)

    def targets(self) -> Array:
        """Return the indicators of the classes, or the numeric target, as columns."""
        return indicators(self.codes, self.codes[-1] + 1) if self.values is None else self.values

    def leave_out(self) -> LeaveOut:
        """Return the regression on the targets, in which each group leaves as a whole."""
        return LeaveOut(self.targets(), self.weights, self.groups, self.categorical)

    def learnable(self) -> Array:
        """Tell for each row whether its class has examples left when its group is left out."""
        classes = self.codes[-1] + 1
        groups_of_class = np.bincount(np.unique(self.groups * classes + self.codes) % classes)
        return (groups_of_class > 1)[self.codes] | (self.categorical & (self.weights > 1))

    def in_place_of(self, examples: Examples) -> Examples:
        """Return the rows as examples. In their order, not even rounding depends on the input's."""
        name, eps = examples.source.name, examples.source.eps
        source = Source(self.x, name, weights=self.weights, codes=self.codes, original_eps=eps)
        labels = examples.labels._replace(codes=self.codes)
        return Examples(replace(source, targets=self.values), labels, None, examples.indicators)

    def independent(self) -> float:
        """Return roughly how many independent observations the rows amount to."""
        if self.categorical:
            return float(self.weights.sum())
        _, firsts = np.unique(self.specimens, return_index=True)
        cells = self.groups[firsts] * (self.codes[-1] + 1) + self.codes[firsts]
        # A group that is too large to consist of copies counts for several.
        return float(np.ceil(np.unique(cells, return_counts=True)[1] / MOST_COPIES).sum())

    def unit(self) -> float:
        """Return the weight of one observation, which the shrinkages that are tried refer to."""
        return 1.0 if self.categorical else float(self.weights.mean())

    def mostly_copies(self) -> bool:
        """Tell whether the groups were found rather than given, and hold most of the rows."""
        copied = np.bincount(self.specimens)[self.specimens] > 1
        return not self.grouped and 2 * copied.sum() > len(copied)

    def without_copies(self) -> Sample:
        """Return the same rows as independent ones."""
        return self._replace(groups=np.arange(len(self.x)), specimens=np.arange(len(self.x)))

    def condensed(self) -> Sample:
        """Return the mean row of each specimen, with the weight of all its copies."""
        _, firsts, owners = np.unique(self.specimens, return_index=True, return_inverse=True)
        # The copies of a numeric target differ, and their scatter is part of its error.
        if len(firsts) == len(self.x) or self.numeric:
            return self
        part, weights = self.only(firsts), np.bincount(owners, self.weights)
        np.add.at(
            part.x, owners, (self.x - part.x[owners]) * (self.weights / weights[owners])[:, None]
        )
        return part._replace(weights=weights)

    def thinned(self, size: int) -> Sample:
        """Return about `size` rows. Of many classes, some are kept with enough rows to learn."""
        if len(self.x) <= size:
            return self
        counts = np.bincount(self.codes)
        kept = np.arange(len(counts)) % math.ceil(ROWS_PER_CLASS * len(counts) / size) == 0
        part = self.only(np.flatnonzero(kept[self.codes])[spread_over_classes(counts[kept], size)])
        return part._replace(codes=(np.cumsum(kept) - 1)[part.codes])

    def only(self, rows: Array) -> Sample:
        """Return some of the rows."""
        x, codes, weights, groups, specimens = (field[rows] for field in self[:5])
        values = None if self.values is None else self.values[rows]
        return Sample(x, codes, weights, groups, specimens, *self[5:8], values)


def indicators(codes: Array, classes: int) -> Array:
    """Return a column for each class, which is 1 in its rows and 0 elsewhere."""
    return (codes[:, None] == np.arange(classes)).astype(np.float64)


def draw_sample(examples: Examples, size: int) -> Sample:
    """Return about `size` distinct rows, or all if there are no more, with their groups."""
    population = _distinct(examples)
    chosen = spread_over_classes(np.bincount(population.codes), size)
    rows, codes, weights = (field[chosen] for field in population[:3])
    x = np.asarray(examples.source.take(rows), dtype=np.float64)
    values = None if examples.source.targets is None else examples.source.targets[rows]
    _, firsts, equals = np.unique(population.keys[rows], return_index=True, return_inverse=True)
    groups, grouped, alone = firsts[equals], examples.groups is not None, np.arange(len(x))
    if not grouped and _is_categorical(x):
        return Sample(x, codes, weights, alone, alone, False, True, population, values)
    source = Source(x, "", codes=codes)
    pairs = np.array(near_copies(x, codes, source, np.bincount(codes), examples.indicators))
    # Copies also agree in their categories and gaps.
    _, kinds = np.unique(x[:, x.shape[1] - examples.indicators :], axis=0, return_inverse=True)
    pairs = pairs[:, kinds.flat[pairs[0]] == kinds.flat[pairs[1]]]
    if grouped:
        pairs = pairs[:, groups[pairs[0]] == groups[pairs[1]]]
    # Equal rows of different classes are no copies, but they leave together too.
    groups = linked_groups(len(x), *np.hstack([pairs, (alone, groups)]))
    specimens = linked_groups(len(x), *pairs)
    return Sample(x, codes, weights, groups, specimens, grouped, False, population, values)


def rows_together(examples: Examples) -> Array | None:
    """Number the groups of equal rows and near copies, unless there are none to keep together."""
    for size in _SEARCHED_ROWS:
        sample = draw_sample(examples, size)
        if sample.complete or len(np.unique(sample.specimens)) == len(sample.x):
            break
    rows, codes, _, hashes = sample.population
    rows = rows[spread_over_classes(np.bincount(codes), size)]
    _, firsts, equals = np.unique(hashes, return_index=True, return_inverse=True)
    groups = linked_groups(len(firsts), equals[rows], equals[rows[sample.groups]])[equals]
    return None if sample.categorical or len(np.unique(groups)) == len(groups) else groups


def spread_over_classes(counts: Array, size: int) -> Array:
    """Return about `size` positions in a list that is sorted by class, evenly within each."""
    least = min(ROWS_PER_CLASS, max(1, size // len(counts)))
    quotas = np.minimum(counts, np.maximum(counts * size // counts.sum(), least))
    owner = np.repeat(np.arange(len(counts)), quotas)
    rank = np.arange(len(owner)) - (np.cumsum(quotas) - quotas)[owner]
    return (np.cumsum(counts) - counts)[owner] + rank * counts[owner] // quotas[owner]


def _distinct(examples: Examples) -> Distinct:
    """Merge rows that agree in contents, target and group, and drop those without weight."""
    hashes, codes = examples.source.reduce(_row_hashes, np.append), examples.labels.codes
    weights = np.ones(len(codes)) if examples.weights is None else examples.weights
    # Sorted by group, evenly spaced rows come from all groups.
    fields = [hashes, codes] if examples.groups is None else [hashes, examples.groups, codes]
    keys = fields[-2]
    if examples.source.targets is not None:
        fields.insert(0, examples.source.targets[:, 0])
    order = np.lexsort(fields)
    order = order[weights[order] > 0]
    changes = np.any([field[order[1:]] != field[order[:-1]] for field in fields], axis=0)
    starts = np.flatnonzero(np.append(True, changes))
    rows = order[starts]
    return Distinct(
        rows, codes[rows].astype(np.intp), np.add.reduceat(weights[order], starts), keys
    )


def _is_categorical(x: Array) -> bool:
    """Tell whether the rows fill the grid of their columns' values so well that rows repeat."""
    equals = float(len(x))
    for column in x.T:
        counts = np.unique(column, return_counts=True)[1]
        equals *= float(counts @ counts) / len(x) ** 2
        if len(counts) > _MOST_LEVELS or equals < _CROWDED:
            return False
    return True


def _row_hashes(source: Source) -> Array:
    """Hash each row, with the mixing constants of the generator SplitMix64."""
    x = source.x
    require_finite(x, source.name)
    hashes = np.empty(len(x), dtype=np.uint64)
    for block in scan_blocks(x):
        # Adding zero turns -0.0 into 0.0, so that equal rows have equal bits.
        bits = np.add(x[block], 0.0, dtype=np.float64).view(np.uint64)
        bits += np.arange(1, x.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            bits ^= bits >> np.uint64(31)
            bits *= np.uint64(factor)
        # Equal rows are merged, so the last product's high bits must reach the low ones too.
        hashes[block] = (bits ^ bits >> np.uint64(31)).sum(axis=1)
        source.progress(len(bits))
    return hashes
