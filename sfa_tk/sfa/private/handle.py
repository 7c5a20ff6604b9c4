"""The SFA object, and what it carries from chunk to chunk while it is trained."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.engine.graphs import FILTERS
from sfa_tk.core.engine.stream import Stream
from sfa_tk.core.inputs.checks import as_choice, as_number
from sfa_tk.core.inputs.views import EPS, Array
from sfa_tk.matlab.arguments import as_range, is_nothing
from sfa_tk.matlab.handle import Handle

PP_TYPES = ("SFA1", "PCA", "PCA2", "PCAVAR")
DIFFERENCE_METHODS = ("TIMESERIES", "CLASSIF")
SOLVERS = ("SVDSFA", "GENEIG")
STEPS = {1: ("init", "preprocessing", "sfa"), 2: ("init", "preprocessing", "expansion", "sfa")}
_RESULTS = {"avg0", "tlen0", "W0", "DW0", "D0", "avg1", "tlen1", "myB", "SF", "DSF"}

Expansion = Callable[[Any, Array], Any]


class Training(NamedTuple):
    """The state of the current step."""

    streams: Mapping[int, Stream] = {}
    """The chunks so far: classes under their number of rows, anything else under 0."""
    method: str = "TIMESERIES"
    columns: Any = None
    eps: Any = EPS
    """Machine epsilon of the dtype in which the data arrived."""
    probes: Any = None
    """The points that fix the outputs' signs."""
    errors: Array | None = None
    """The variance of each input column's rounding error."""

    def __repr__(self) -> str:
        return f"<sums so far, {self.method}>"


class SFAHandle(Handle):
    """An SFA model: y = (expansion((x - avg0) @ W0.T) - avg1) @ SF.T, or (x - avg0) @ SF.T."""

    creator = "sfa1_create or sfa2_create"

    deg: int
    """1 for linear SFA, 2 for expanded."""
    step: str
    """The step last called, or ``"init"``."""
    pp_range: Any
    """The preprocessed components that are expanded."""
    xp_range: Any
    """Dimension of the expansion."""
    sfa_range: Any
    """The outputs that are kept."""
    pp_type: str
    ax_type: str
    reg_ct: float
    epsC: float
    max_xp_dim: int
    literal: int
    """1 if ``opts.literal`` asked for the originals' arithmetic where it is wrong too."""
    shrinkage: float
    """The ridge penalty, if ``opts.shrinkage`` asked for one."""
    avg0: Array
    """Mean of the input."""
    tlen0: int
    """Rows seen in preprocessing."""
    W0: Array
    """The preprocessing matrix, one component per row."""
    DW0: Array
    """Its inverse, one component per column."""
    D0: Array
    """The components' variances, or their slowness for ``"SFA1"``."""
    avg1: Array
    """Mean of the expansion."""
    tlen1: int
    """Rows seen in the expansion step."""
    myB: Array
    """Covariance of the expansion."""
    SF: Array
    """The slow functions, one per row."""
    DSF: Array
    """Their eigenvalues, slowest first."""
    training: Training
    """The sums so far, until the ``"sfa"`` step."""

    def __setitem__(self, key: str, value: Any) -> None:
        """Take a script's row or column vector in the shape that the field has here."""
        if key == "SF" and np.ndim(value) == 1:
            value = np.reshape(value, (1, -1))
        elif key in ("avg0", "avg1") and np.ndim(value) == 2 and 1 in np.shape(value):
            value = np.ravel(value)
        super().__setitem__(key, value)

    def _absent(self, key: str) -> str:
        if self and key in _RESULTS and self["step"] != "sfa":
            return (
                f"hdl has no field {key!r} yet. A step's results appear once the next step begins, "
                "and all are there after sfa_step(hdl, [], 'sfa')."
            )
        return super()._absent(key)


def common_fields(sfa_range: Any, ax_type: Any, reg_ct: Any) -> dict[str, Any]:
    """Check the settings that linear and expanded objects share."""
    reg_ct = 0 if is_nothing(reg_ct) else as_number(reg_ct, "reg_ct", -math.inf)
    if reg_ct:
        warnings.warn("reg_ct has no effect: sfa-tk never implemented it.", stacklevel=3)
    return {
        "sfa_range": None if is_nothing(sfa_range) else as_range(sfa_range, "sfa_range"),
        "ax_type": "ORD1" if is_nothing(ax_type) else as_choice(ax_type, "ax_type", (*FILTERS,)),
        "reg_ct": reg_ct or 0,
        "step": "init",
        "training": Training(),
    }


def require_trained(hdl: SFAHandle) -> None:
    """Insist on a handle that has passed its last step."""
    SFAHandle.require(hdl, "hdl")
    if hdl["step"] != "sfa":
        steps = STEPS[hdl.deg]
        missing = ", ".join(map(repr, steps[steps.index(hdl.step) + 1 :]))
        raise ValueError(f"hdl is not trained yet. Call sfa_step with the steps {missing} first.")
