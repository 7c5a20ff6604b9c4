"""SFA objects trained on the pairs within each class."""

from __future__ import annotations

from sfa_tk.classify.private.prediction import whitened
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Subset
from sfa_tk.matlab.arguments import Range, shrunk
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa1_create import sfa1_create
from sfa_tk.sfa.sfa_step import sfa_step


def train_on_classes(hdl: SFAHandle, data: TrainingSet, step: str) -> None:
    """Pass the classes to `step` one by one, and solve."""
    for rows in data.labels.members():
        sfa_step(hdl, Subset(data.x, rows), step, "CLASSIF")
    sfa_step(hdl, None, "sfa")


def linear_model(
    data: TrainingSet,
    white: Whitening | None,
    sfa_range: Range,
    epsC: float = 0.0,
    literal: int = 0,
) -> SFAHandle:
    """Run linear SFA, on the principal components if given. The handle takes x either way."""
    if white is None:
        hdl = sfa1_create(sfa_range, opts={"literal": literal})
        if epsC:
            hdl.epsC = epsC
        train_on_classes(hdl, data, "preprocessing")
        return hdl
    components = data._replace(x=whitened(data.x, white.mean, white.W))
    sfa_range = shrunk(sfa_range, "opts.sfa_range", len(white.W))
    hdl = linear_model(components, None, sfa_range, epsC, literal)
    hdl.update(SF=hdl.SF @ white.W, avg0=white.mean)
    return hdl
