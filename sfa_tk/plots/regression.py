"""A regressor's predictions."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from sfa_tk.core.inputs.tables import as_real
from sfa_tk.plots.figures import new_figure, plain

# More panels would be too small to read.
_MAX_TARGETS, _PANELS_ACROSS = 12, 3


def plot_regression(
    predicted: ArrayLike, targets: ArrayLike | None = None, names: Sequence[str] | None = None
) -> Figure:
    """Draw predicted against true values, with a panel for each of the first 12 targets.

    Parameters
    ----------
    predicted : array_like of shape (n,) or (n, n_targets)
    targets : array_like of that shape, optional
        The true values, or NaN. Without them, the predictions are drawn in their order.
    names : sequence of str, optional
        One for each target.

    Returns
    -------
    Figure
    """
    guesses = as_real(predicted, "predicted")
    guesses = guesses.reshape(len(guesses), -1)
    truth = None if targets is None else as_real(targets, "targets")
    if truth is not None and (len(truth), truth.size) != (len(guesses), guesses.size):
        raise ValueError(f"targets has shape {truth.shape}. Pass one for each prediction.")
    count = min(guesses.shape[1], _MAX_TARGETS)
    across, down = min(count, _PANELS_ACROSS), math.ceil(count / _PANELS_ACROSS)
    figure = new_figure(4.8 * across, 4.8 * down)
    for k, y in enumerate(guesses.T[:count]):
        name = plain(names[k]) if names else f"target {k + 1}"
        axes = figure.add_subplot(down, across, k + 1, ylabel=f"predicted {name}", xlabel="example")
        x = np.arange(1, len(y) + 1) if truth is None else truth.reshape(guesses.shape)[:, k]
        # The more points there are, the smaller and fainter each must be.
        size = np.clip(4000 / len(y), 4, 25)
        axes.scatter(x, y, s=size, alpha=0.25 + size / 50, linewidths=0, rasterized=len(y) > 5000)
        if truth is not None and not np.isnan(x).all():
            ends = min(np.nanmin(x), y.min()), max(np.nanmax(x), y.max())
            axes.plot(ends, ends, color="black", linewidth=0.7)
            error = np.sqrt(np.nanmean((y - x) ** 2))
            axes.set(xlabel=f"true {name}", title=f"RMSE {error:.4g}")
    return figure
