"""Plots, which need matplotlib. Each returns its figure, and none needs a display."""

from sfa_tk.core.extras import require

require("matplotlib", "Plotting")

from sfa_tk.plots.figures import save_or_show  # noqa: E402

__all__ = ["save_or_show"]
