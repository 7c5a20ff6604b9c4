"""The SFA object of a classification, for any degree, components and shrinkage."""

from __future__ import annotations

from sfa_tk.classify.private.class_sfa import linear_model, train_on_classes
from sfa_tk.classify.private.components import principal_components
from sfa_tk.classify.private.plan import Plan
from sfa_tk.classify.private.prediction import whitened
from sfa_tk.classify.private.shrinkage import shrunk_linear, train_shrunk_expanded
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import Range, range_slice, shrunk
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.sfa2_create import sfa2_create
from sfa_tk.sfa.sfa_step import sfa_step


def trained_sfa(
    data: TrainingSet, plan: Plan, white: Whitening | None
) -> tuple[SFAHandle, Array, Array]:
    """Train on `white`, or on the principal components. Return their mean and matrix too."""
    sfa_range, shrinkage = plan.sfa_range or plan.dim, plan.shrinkage
    if white is None and plan.degree == 2 and shrinkage == 0:
        hdl = _expanded(data, plan, plan.pp_range, "PCA2")
        return hdl, hdl.avg0, hdl.W0
    white = white or principal_components(data.x)
    pp_range = shrunk(plan.pp_range, "opts.pp_range", len(white.W))
    white = white.select(range_slice(pp_range))
    if plan.degree == 1 and shrinkage == 0:
        reduced = plan.dim < data.x.shape[1]
        hdl = linear_model(data, white if reduced else None, sfa_range, plan.epsC, plan.literal)
    elif plan.degree == 1:
        hdl = shrunk_linear(data, white, sfa_range, shrinkage, plan.literal)
    elif shrinkage == 0:
        hdl = _expanded_components(data, plan, white)
    else:
        hdl = sfa2_create(pp_range, None, "PCA2", opts=plan.opts)
        train_shrunk_expanded(hdl, data, white, sfa_range, shrinkage)
    return hdl, white.mean, white.W


def _expanded(data: TrainingSet, plan: Plan, pp_range: Range | None, pp_type: str) -> SFAHandle:
    """Run the three steps of expanded SFA."""
    hdl = sfa2_create(pp_range, plan.sfa_range, pp_type, opts=plan.opts)
    sfa_step(hdl, data.x, "preprocessing")
    train_on_classes(hdl, data, "expansion")
    return hdl


def _expanded_components(data: TrainingSet, plan: Plan, white: Whitening) -> SFAHandle:
    """Train on the components, which ``PCAVAR`` does not turn, and then let the handle take x."""
    hdl = _expanded(data._replace(x=whitened(data.x, white.mean, white.W)), plan, None, "PCAVAR")
    hdl.update(avg0=white.mean + white.DW @ hdl.avg0, W0=hdl.W0 @ white.W, DW0=white.DW @ hdl.DW0)
    hdl.update(D0=white.variances * hdl.D0, pp_type="PCA2")
    return hdl
