"""SFA objects under ``opts.shrinkage``.

A ridge regression on the classes narrows the function space to at most K - 1 dimensions, and
ordinary linear SFA then finds the slow functions within those.
"""

from __future__ import annotations

from sfa_tk.classify.private.class_sfa import linear_model
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.spaces import Custom, Polynomial, Space, typical_row
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Mapped
from sfa_tk.core.targets.sample import in_memory
from sfa_tk.core.targets.shrunk import shrunk_functions
from sfa_tk.matlab.arguments import Range, shrunk
from sfa_tk.sfa.private.function_space import custom_function
from sfa_tk.sfa.private.handle import SFAHandle


def shrunk_linear(
    data: TrainingSet, white: Whitening, sfa_range: Range, shrinkage: float | None, literal: int
) -> SFAHandle:
    """Return a trained linear object. A `shrinkage` of None is chosen from the data."""
    space = Polynomial(white.mean, white.W, 1)
    hdl = _slow_functions(data, white, space, 0 * white.variances, sfa_range, shrinkage, literal)
    hdl.update(SF=hdl.SF @ white.W, avg0=white.mean)
    return hdl


def train_shrunk_expanded(
    hdl: SFAHandle, data: TrainingSet, white: Whitening, sfa_range: Range, shrinkage: float | None
) -> None:
    """Give a new expanded object the fields that its three steps would."""
    space: Space = Polynomial(white.mean, white.W, 2)
    if "expansion" in hdl:
        expand = custom_function(hdl, data.x, white.mean, white.W)
        hdl.xp_range = expand(data.x[:2]).shape[1]
        space = Custom(expand, typical_row(Mapped(data.x, expand, hdl.xp_range)))
    signal = accumulate(Source(data.x, "x"), space, Graph()).signal
    slow = _slow_functions(
        data, white, space, signal.mean, sfa_range, shrinkage, hdl.get("literal", 0)
    )
    counts, rows = data.labels.counts, len(data.x)
    # Linear SFA sums over the pairs, where SVDSFA averages.
    DSF = slow.DSF / (counts @ (counts - 1) / 2 - 1)
    hdl.update(avg0=white.mean, W0=white.W, DW0=white.DW, D0=white.variances, tlen0=rows)
    hdl.update(avg1=signal.mean, myB=signal.covariance(), tlen1=rows, step="sfa")
    hdl.update(SF=slow.SF, DSF=DSF, sfa_range=slow.sfa_range, shrinkage=slow.shrinkage)
    del hdl["training"]


def _slow_functions(
    data: TrainingSet,
    white: Whitening,
    space: Space,
    mean: Array,
    sfa_range: Range,
    shrinkage: float | None,
    literal: int,
) -> SFAHandle:
    """Return a linear object whose ``SF`` applies to the features of `space`, less `mean`."""
    basis, shrinkage = shrunk_functions(
        in_memory(data.x, "x", data.labels), space, shrinkage, white
    )
    if not len(basis):
        raise ValueError(
            "All classes of x have the same mean in the function space, so nothing tells them "
            "apart. Raise opts.deg or opts.pp_range."
        )
    narrowed = data._replace(x=FeatureMap(space, mean, basis).apply(data.x, "x"))
    sfa_range = shrunk(sfa_range, "opts.sfa_range", len(basis))
    hdl = linear_model(narrowed, None, sfa_range, literal=literal)
    hdl.update(SF=hdl.SF @ basis, shrinkage=shrinkage)
    return hdl
