"""Plots, which need matplotlib. Each returns its figure, and none needs a display."""

# ruff: noqa: E402
from sfa_tk.core.runtime.extras import require

require("matplotlib", "Plotting")

from sfa_tk.plots.classification import plot_classification, plot_predictions, plot_train_and_test
from sfa_tk.plots.figures import demo_parser, new_figure, save_or_show
from sfa_tk.plots.folding import plot_folding, plot_folding_mds
from sfa_tk.plots.monitoring import plot_monitor
from sfa_tk.plots.recordings import plot_recording_features, plot_recordings, plot_virtual_patterns
from sfa_tk.plots.regression import plot_regression
from sfa_tk.plots.slow_features import plot_signals, plot_slow_features

__all__ = [
    "demo_parser",
    "new_figure",
    "plot_classification",
    "plot_folding",
    "plot_folding_mds",
    "plot_monitor",
    "plot_predictions",
    "plot_recording_features",
    "plot_recordings",
    "plot_regression",
    "plot_signals",
    "plot_slow_features",
    "plot_train_and_test",
    "plot_virtual_patterns",
    "save_or_show",
]
