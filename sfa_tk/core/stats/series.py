"""The sums of polynomial SFA over sequences that arrive piece by piece, in a single pass.

Monomials are well conditioned only in a frame that whitens the data, and that frame is not known
until the data end. But polynomials of one affine frame are polynomials of any other, so when the
frame has drifted, the sums so far are carried over to a new one exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.blocks import Blocks
from sfa_tk.core.inputs.tables import EPS, Array, Table, coarser, rounding_unit
from sfa_tk.core.runtime.progress import Progress, no_progress
from sfa_tk.core.spaces.monomials import affine_map, lift
from sfa_tk.core.spaces.space import Space, typical_row
from sfa_tk.core.spaces.whitening import (
    Spread,
    Whitening,
    column_deviations,
    decorrelate,
    principal,
    spread_of,
)
from sfa_tk.core.stats.accumulate import input_moments, sequence_sums
from sfa_tk.core.stats.moments import Moments, Sums
from sfa_tk.core.stats.segments import Lagged, Piece, Segment
from sfa_tk.core.stats.stream import Stream, batch_is_full, waiting_copy


class Series(NamedTuple):
    """All pieces so far. Adding some gives a new series, so a failure changes nothing."""

    degree: int
    lag: int
    n_pca: int | None = None
    """If set, only this many principal components are measured, and all pieces come at once."""
    eps: Any = EPS
    inputs: Moments | None = None
    frame: Whitening | None = None
    """The frame of the measured monomials; None where the raw columns serve."""
    measured: Segment | None = None
    waiting: tuple[Piece, ...] = ()
    waiting_rows: int = 0

    def add(self, pieces: Sequence[Piece], progress: Progress = no_progress) -> Series:
        """Return the series with more pieces. Small ones wait, to be measured with others."""
        waiting, rows = self.waiting, self.waiting_rows
        for x, name, starts, _ in pieces:
            copy = None if isinstance(x, Blocks) else waiting_copy(x)
            if copy is None or batch_is_full(len(waiting), rows + len(copy), copy.shape[1]):
                return self.extend(pieces, progress)
            waiting, rows = (*waiting, Piece(copy, name, starts, True)), rows + len(copy)
        return Series(*self[:3], self._eps(pieces), *self[4:7], waiting, rows)

    def extend(self, pieces: Sequence[Piece], progress: Progress = no_progress) -> Series:
        """Return the series with the waiting pieces and the given ones measured."""
        eps, pieces = self._eps(pieces), [*_joined(self.waiting), *pieces]
        if not pieces:
            return self
        inputs, frame, measured = self.inputs, self.frame, self.measured
        if self.degree > 1:
            inputs = _input_moments(pieces, inputs, progress)
            fresh = whitening_frame(inputs, eps, self.n_pca, allow_constant=not self.n_pca)
            if frame is None or measured is None:
                frame = fresh
            elif _drifted(frame, fresh):
                sums = carried_over(measured.sums, frame, fresh, self.degree)
                frame, measured = fresh, measured._replace(sums=sums)
        measured = _measured(Lagged(frame, self.degree, self.lag), pieces, measured, progress)
        inputs = inputs if frame else measured.sums.signal
        return Series(*self[:3], eps, inputs, frame, measured)

    def whitened(self, n_pca: int | None) -> tuple[Whitening, Sums]:
        """Return the frame that whitens all rows so far, and the sums of its monomials."""
        pieces = _joined(self.waiting)
        if self.measured is None:
            # All rows are at hand, and may be fewer than the columns.
            rows = np.concatenate([piece.rows for piece in pieces])
            frame = whitening_frame(spread_of(rows, "X"), self.eps, n_pca)
            return frame, _measured(Lagged(frame, self.degree, self.lag), pieces, None).sums
        series = self.extend([])
        assert series.inputs and series.measured
        frame = whitening_frame(series.inputs, series.eps, n_pca)
        return frame, carried_over(series.measured.sums, series.frame, frame, self.degree)

    def _eps(self, pieces: Sequence[Piece]) -> Any:
        eps = self.eps
        for x, _, _, _ in pieces:
            eps = coarser(eps, x.eps if isinstance(x, Blocks) else rounding_unit(x))
        return eps


def whitening_frame(
    spread: Spread, eps: Any, n_pca: int | None, allow_constant: bool = False
) -> Whitening:
    """Whiten all directions that are not redundant, or the first `n_pca` principal components."""
    if allow_constant and not column_deviations(spread, eps, "X").any():
        none = np.zeros((0, len(spread.mean)))
        return Whitening(spread.mean, 0 * spread.mean, none, none.T, none[:, 0], none[:, 0])
    if n_pca is None:
        return decorrelate(spread, eps, "X")
    white = principal(spread, eps, "X")
    if n_pca > len(white.W):
        raise ValueError(
            f"n_pca is {n_pca}, but X has only {len(white.W)} independent directions. "
            f"Set n_pca to at most {len(white.W)}."
        )
    return white.select(slice(n_pca))


def carried_over(sums: Sums, old: Whitening | None, new: Whitening, degree: int) -> Sums:
    """Return the sums that measuring in the new frame would have given."""
    if old is None:
        centred = sums.signal._replace(mean=sums.signal.mean - new.mean)
        return Sums(centred, sums.differences).transformed(affine_map(new.W, np.zeros(len(new.W))))
    if np.array_equal(old.W, new.W) and np.array_equal(old.mean, new.mean):
        return sums
    return sums.transformed(lift(_change(old, new), degree))


def _change(old: Whitening, new: Whitening) -> Array:
    return affine_map(new.W @ old.DW, new.W @ (old.mean - new.mean))


def _drifted(old: Whitening, new: Whitening) -> bool:
    return len(old.W) != len(new.W) or np.linalg.cond(_change(old, new)) > 2


def _joined(waiting: Sequence[Piece]) -> list[Piece]:
    """Concatenate the waiting pieces of each sequence."""
    starts = [i for i, piece in enumerate(waiting) if piece.starts or not i]
    return [
        waiting[a]._replace(rows=np.concatenate([piece.rows for piece in waiting[a:b]]))
        if b > a + 1
        else waiting[a]
        for a, b in zip(starts, [*starts[1:], len(waiting)])
    ]


def _input_moments(pieces: list[Piece], earlier: Moments | None, progress: Progress) -> Moments:
    parts, stream = [earlier] if earlier else [], Stream()
    for rows, name, _, _ in pieces:

        def measure(x: Table, breaks: Sequence[int], name: str = name) -> Sums:
            return sequence_sums(Space(typical_row(x)), x, name, None, (), progress)

        if isinstance(rows, Blocks):
            parts.append(rows.reduce(input_moments, Moments.merge))
        else:
            stream = stream.add(rows, measure)
    if stream.rows:
        parts.append(stream.sums(measure).signal)
    return reduce(Moments.merge, parts)


def _measured(
    lagged: Lagged, pieces: list[Piece], earlier: Segment | None, progress: Progress = no_progress
) -> Segment:
    """Measure the pieces. Only the tail of the result matters: the next piece may continue it."""
    batch: list[Piece] = []
    for i, (rows, _, starts, _) in enumerate(pieces):
        if not batch and earlier and starts:
            earlier = earlier._replace(tail=earlier.tail[:0])
        if isinstance(rows, Blocks):
            segment = rows.reduce(lagged.segment, lagged.join)
        else:
            batch.append(pieces[i])
            following = pieces[i + 1] if i + 1 < len(pieces) else None
            if starts and following and following.starts and not isinstance(following.rows, Blocks):
                continue  # whole sequences are measured together
            segment = Segment(lagged.sums(batch, progress), *lagged.ends(rows))
            batch = []
        earlier = lagged.join(earlier, segment) if earlier else segment
    assert earlier
    return earlier
