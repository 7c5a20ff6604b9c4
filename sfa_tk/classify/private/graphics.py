"""``opts.dographics``."""

from __future__ import annotations

from sfa_tk.classify.private.result import Result
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.extras import require
from sfa_tk.matlab.options import Opts


def plot_level(opts: Opts) -> int:
    """Check the level, and report a missing extra before any training is done."""
    level = as_count(opts.dographics, "opts.dographics", 0, 4)
    if level:
        require("matplotlib", "opts.dographics")
    return level


def add_figures(
    res: Result, data: TrainingSet, level: int, test_labels: Array | None = None
) -> None:
    """Draw and show the plots of a level, and keep them in the result."""
    if level:
        from sfa_tk.plots.classification import plot_classification
        from sfa_tk.plots.figures import show

        res.figures = plot_classification(res, data.x, data.realclass, test_labels, level)
        show(res.figures)
