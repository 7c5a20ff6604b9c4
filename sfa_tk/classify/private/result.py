"""The result of a classification, and how it is printed and drawn."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from sfa_tk.classify.private.gauss_handle import GaussHandle
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.tables import scan_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.core.runtime.extras import require
from sfa_tk.matlab.options import Opts
from sfa_tk.matlab.struct import Struct
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa_execute import outputs

# Outputs with more numbers than this are computed only when they are read.
_EAGER_CELLS = 4_000_000


class Result(Struct):
    """The models, outputs, predictions and error rates of SFA classification.

    If `y` or `ytst` would be large, it is computed when it is first read.
    """

    errtrn: Array
    """Error rates on the augmented training set: [with SFA, without SFA]."""
    errtst: Array
    """The same on the test set; NaN without test labels."""
    y: Array
    """SFA outputs on the augmented training set."""
    ytst: Array
    """SFA outputs on the test set."""
    realclass: Array
    """Labels of the augmented training set."""
    predC: Array
    """Training predictions with SFA."""
    predX: Array
    """Training predictions without SFA."""
    predT: Array
    """Test predictions with SFA."""
    predXT: Array
    """Test predictions without SFA."""
    hdl: SFAHandle
    """The SFA object."""
    hdg: GaussHandle
    """The classifier on its outputs."""
    hdgx: GaussHandle
    """The classifier without SFA."""
    folds: Array
    """From `sfa_crossval`: the fold in which each row was tested, from 1."""
    figures: list[Any]
    """The plots of ``opts.dographics``."""

    def __getitem__(self, key: str) -> Any:
        value = super().__getitem__(key)
        if isinstance(value, Deferred):
            value = self[key] = value.computed()
        return value

    # dict's own methods would pass by __getitem__. Defining __iter__ redirects dict(res) and **res.
    get, items, values = Mapping.get, Mapping.items, Mapping.values  # type: ignore[assignment]

    def __iter__(self) -> Iterator[str]:
        return super().__iter__()

    def pop(self, key: str, *default: Any) -> Any:
        """Remove a field, and return its value."""
        self.get(key)
        return super().pop(key, *default)


@dataclass(repr=False, eq=False)
class Deferred:
    """All outputs of a model for the caller's rows `x`, which were not copied."""

    fields: dict[str, Any]
    x: Table
    name: str
    leading: Array
    """The first outputs. They show whether `x` is still what it was."""

    def computed(self) -> Array:
        """Return the outputs."""
        y = outputs(SFAHandle(self.fields), self.x, self.name)
        again = y[:, : self.leading.shape[1]]
        if not all(np.allclose(again[b], self.leading[b], 1e-6, 1e-6) for b in scan_blocks(again)):
            raise ValueError(
                f"{self.name} was changed in place after the classification, so its SFA outputs "
                f"can no longer be computed. Read them before you change {self.name}, or pass "
                f"{self.name}.copy()."
            )
        again[:] = self.leading
        return y

    def __repr__(self) -> str:
        return f"[{len(self.x)} x {len(self.fields['SF'])} float64, computed when read]"


def leading_outputs(
    hdl: SFAHandle, x: Table, name: str, count: int
) -> tuple[Array, Array | Deferred]:
    """Return the first `count` outputs, and all of them or a stand-in."""
    if count >= len(hdl.SF) or len(x) * len(hdl.SF) <= _EAGER_CELLS:
        y = outputs(hdl, x, name)
        return y[:, :count], y
    leading = outputs(hdl, x, name, count)
    # A plain copy is safe from edits of the handle, and from sfa_clearall.
    fields = {k: v if callable(v) else deepcopy(v) for k, v in hdl.items() if k != "myB"}
    return leading, Deferred(fields, x, name, leading)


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
