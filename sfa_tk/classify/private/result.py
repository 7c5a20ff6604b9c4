"""The result of a classification, and its table of error rates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from sfa_tk.classify.private.deferred import Deferred
from sfa_tk.classify.private.gauss_handle import GaussHandle
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.struct import Struct
from sfa_tk.sfa.private.handle import SFAHandle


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


def print_error_rates(res: Result) -> None:
    """Print the rates that the result holds, in per cent."""
    rows = [
        f"{title:<14}{res[key][0]:>10.2%}{res[key][1]:>14.2%}"
        for key, title in (("errtrn", "training set"), ("errtst", "test set"))
        if key in res and res[key][0] >= 0
    ]
    if rows:
        print(f"{'Error rates':<14}{'with SFA':>10}{'without SFA':>14}", *rows, sep="\n")
