"""The result of a classification, and its table of error rates."""

from __future__ import annotations

from typing import Any

from sfa_tk.classify.gauss_handle import GaussHandle
from sfa_tk.core.tables import Array
from sfa_tk.matlab.struct import Struct
from sfa_tk.sfa.sfa_handle import SFAHandle


class Result(Struct):
    """The models, outputs, predictions and error rates of SFA classification."""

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
    figures: list[Any]
    """The plots of ``opts.dographics``."""


def print_error_rates(res: Result) -> None:
    """Print the rates that the result holds, in per cent."""
    rows = [
        f"{title:<14}{res[key][0]:>10.2%}{res[key][1]:>14.2%}"
        for key, title in (("errtrn", "training set"), ("errtst", "test set"))
        if key in res and res[key][0] >= 0
    ]
    if rows:
        print(f"{'Error rates':<14}{'with SFA':>10}{'without SFA':>14}", *rows, sep="\n")
