"""Carrying sums over from one whitening to another.

Monomials are well conditioned only in a basis that whitens the data, and that basis is not known
until the data end. But the polynomials of one affine basis are those of any other, so the sums so
far can follow a change of basis exactly, provided that the old one dropped no direction.
"""

from __future__ import annotations

import numpy as np

from sfa_tk.core.engine.moments import Sums
from sfa_tk.core.engine.monomials import affine_map, lift
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array

# A basis serves until the data are this many times as large in it. That costs the sums of degree
# p at most 2p bits, and spares most chunks a change of basis, which costs as much as their sums.
_OUTGROWN = 2.0


def is_outgrown(old: Whitening, new: Whitening) -> bool:
    """Tell whether the data that `new` whitens are too large for the old basis."""
    started_moving = (new.deviations > 0) & (old.deviations == 0)
    return bool(started_moving.any() or np.linalg.norm(_change(new, old), 2) > _OUTGROWN)


def carried_over(sums: Sums, old: Whitening | None, new: Whitening, degree: int) -> Sums:
    """Return the sums that measuring in the new basis would have given. None is the columns."""
    if old is None:
        centred = sums._replace(signal=sums.signal._replace(mean=sums.signal.mean - new.mean))
        return centred.transformed(affine_map(new.W, np.zeros(len(new.W))))
    if np.array_equal(old.W, new.W) and np.array_equal(old.mean, new.mean):
        return sums
    return sums.transformed(lift(_change(old, new), degree))


def carried_weights(weights: Array, old: Whitening, new: Whitening, degree: int) -> Array:
    """Return the same functions, up to a constant, as weights on the monomials of a wider basis."""
    return weights @ lift(_change(new, old), degree)[1:, 1:]


def _change(old: Whitening, new: Whitening) -> Array:
    """Return the affine map from the old components to the new."""
    return affine_map(new.W @ old.DW, new.W @ (old.mean - new.mean))
