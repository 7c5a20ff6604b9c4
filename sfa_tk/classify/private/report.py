"""What a classification shows: its table of error rates, and the plots of ``opts.dographics``."""

from __future__ import annotations

from sfa_tk.classify.private.result import Result
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.runtime.extras import require
from sfa_tk.matlab.options import Opts


def print_error_rates(res: Result, copies_note: str = "", tested: str = "test set") -> None:
    """Print the rates that the result holds, in per cent, and what was said of any copies."""
    rows = [
        f"{title:<14}{res[key][0]:>10.2%}{res[key][1]:>14.2%}"
        for key, title in (("errtrn", "training set"), ("errtst", tested))
        if key in res and res[key][0] >= 0
    ]
    if rows:
        print(f"{'Error rates':<14}{'with SFA':>10}{'without SFA':>14}", *rows, sep="\n")
    if copies_note:
        print(copies_note, "The training error includes the copies.", sep="\n")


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
