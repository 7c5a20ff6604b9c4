"""The result of a fit to targets, and the shares with which rival fits are blended into it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.inputs.views import EPS, Array
from sfa_tk.core.targets.leave_out import LeaveOut

# Shares by likelihood go to at most four fits, each at least 5% as likely as the best.
MOST_BLENDED, _LEAST_LIKELY = 4, 0.05
# For a numeric target they go to six. With 100 rows, they follow the loss to the power of -4.
_MOST_NUMERIC, _NUMERIC_SHARPNESS = 6, 0.4
# In stacking, the prior shares count as much as the errors on this number of rows.
_PRIOR_ROWS = 4.0
# A stacked fit with a smaller share is not worth the time that it takes to apply.
_LEAST_SHARE = 0.03


class LeftOut(NamedTuple):
    """The scores that rows get from a fit that has not seen them."""

    scores: Array
    """Of shape (rows, targets)."""
    rows: LeaveOut
    independent: float
    """The number of independent observations that the rows amount to."""
    judged: Array | bool = True
    """False for the rows that no fit could get right, and that the error therefore ignores."""


class TargetFit(NamedTuple):
    """Functions of a row, the scores, which estimate its targets less their means."""

    terms: list[FeatureMap]
    """The scores are the sum of these."""
    scatter: Array
    """The weighted scatter of the training rows' scores, of shape (targets, targets)."""
    sums: Array
    """Their weighted products with each target. For classes, their sum in each class."""
    left_out: LeftOut | None


def likely_shares(losses: Sequence[float], independent: float, numeric: bool) -> Array:
    """Return shares for the first few of ranked fits: those that the data cannot tell apart.

    A share is the root of the fit's Gaussian likelihood, so more `independent` observations make
    the choice sharper. This suits fits that are alike, of which one is right. The errors of
    a `numeric` target have longer tails, and its shares sharpen only with the root of the rows.
    """
    first = np.array(losses[: _MOST_NUMERIC if numeric else MOST_BLENDED]) + EPS
    sharpness = _NUMERIC_SHARPNESS * independent**0.5 if numeric else independent / 4
    shares = (first[0] / first) ** sharpness
    shares = shares[shares > _LEAST_LIKELY]
    return shares / shares.sum()


def stacked_shares(left_outs: Array, rows: LeaveOut, judged: Array, priors: Array) -> Array:
    """Return the shares whose blend predicts left-out rows best, by non-negative least squares.

    This suits fits that see different things, and so correct each other's errors.

    Parameters
    ----------
    left_outs : ndarray of shape (fits, rows, targets)
        The left-out scores of each fit.
    rows : LeaveOut
    judged : ndarray of bool, shape (rows,)
        The rows that count.
    priors : ndarray of shape (fits,)
        A penalty draws the shares to these, since a few rows would overfit them. It is in units
        of one row's squared error under the priors.

    Returns
    -------
    ndarray of shape (fits,)
    """
    # Importing scipy.optimize takes longer than most fits, so only stacking does.
    from scipy.optimize import nnls

    priors = priors / priors.sum()
    if not judged.any():
        return priors
    scores = (left_outs * rows.roots)[:, judged].reshape(len(priors), -1).T
    wanted = ((rows.targets - rows.means) * rows.roots)[judged].ravel()
    pull = np.sqrt(_PRIOR_ROWS / judged.sum()) * np.linalg.norm(scores @ priors - wanted)
    system = np.vstack([scores, pull * np.eye(len(priors))])
    shares = nnls(system, np.append(wanted, pull * priors))[0]
    shares[shares < _LEAST_SHARE * shares.sum()] = 0.0
    return shares / shares.sum() if shares.any() else priors
