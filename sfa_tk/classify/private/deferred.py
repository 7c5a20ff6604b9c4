"""Large output matrices, of which classification needs a few columns, wait until they are read."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from sfa_tk.core.inputs.tables import scan_blocks
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa_execute import outputs

_EAGER_CELLS = 4_000_000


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
