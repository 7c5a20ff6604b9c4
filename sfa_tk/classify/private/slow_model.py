"""The SFA object of a classification: from its components to its slow functions."""

from __future__ import annotations

from sfa_tk.classify.private.plan import Plan
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import Graph
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array, Mapped, Subset, Table
from sfa_tk.core.targets.sample import in_memory
from sfa_tk.core.targets.train import slow_functions_in
from sfa_tk.matlab.arguments import shrunk
from sfa_tk.sfa.private.function_space import expansion_space, size_expansion
from sfa_tk.sfa.private.handle import SFAHandle
from sfa_tk.sfa.private.solving import start_expansion
from sfa_tk.sfa.sfa1_create import sfa1_create
from sfa_tk.sfa.sfa2_create import sfa2_create
from sfa_tk.sfa.sfa_step import sfa_step


def trained_sfa(data: TrainingSet, plan: Plan, white: Whitening) -> SFAHandle:
    """Return the functions of the components `white` that vary least within the classes."""
    if plan.degree == 1:
        return _linear(data, plan, white)
    hdl = sfa2_create(plan.pp_range, plan.sfa_range, "PCA2", opts=plan.opts)
    start_expansion(hdl, white, len(data.x))
    if plan.shrinkage == 0:
        return _trained_on_classes(hdl, data.x, data)
    return _with_shrinkage(hdl, data, plan, white)


def whitened(x: Table, mean: Array, W: Array) -> Table:
    """Return ``(x - mean) @ W.T`` without holding it."""
    space = Polynomial(mean, W, 1)
    return Mapped(x, lambda rows: space.features(rows)[1:].T, len(W))


def _trained_on_classes(hdl: SFAHandle, x: Table, data: TrainingSet) -> SFAHandle:
    """Pass the classes one by one, and solve. Every classification gets its outputs here."""
    for rows in data.labels.members():
        sfa_step(hdl, Subset(x, rows), "expansion" if hdl.deg == 2 else "preprocessing", "CLASSIF")
    sfa_step(hdl, None, "sfa")
    return hdl


def _linear_on(features: Table, data: TrainingSet, plan: Plan) -> SFAHandle:
    """Run linear SFA on some features of the training rows."""
    sfa_range = shrunk(plan.sfa_range or plan.dim, "opts.sfa_range", features.shape[1])
    hdl = sfa1_create(sfa_range, opts=plan.opts)
    if plan.epsC:
        hdl.epsC = plan.epsC
    return _trained_on_classes(hdl, features, data)


def _linear(data: TrainingSet, plan: Plan, white: Whitening) -> SFAHandle:
    """Return a linear object that takes x itself, although it was trained on the components."""
    if plan.shrinkage != 0:
        hdl = _narrowed(data, plan, white, Polynomial(white.mean, white.W, 1), 0 * white.variances)
    elif plan.dim < data.x.shape[1]:
        hdl = _linear_on(whitened(data.x, white.mean, white.W), data, plan)
    else:
        # All components span what the columns span, so the product with W can be saved.
        return _linear_on(data.x, data, plan)
    hdl.update(SF=hdl.SF @ white.W, avg0=white.mean)
    return hdl


def _narrowed(
    data: TrainingSet, plan: Plan, white: Whitening, space: Space, mean: Array
) -> SFAHandle:
    """Narrow `space` to K - 1 dimensions by a ridge regression on the classes, and run SFA there.

    The ``SF`` of the linear object returned applies to the features of `space`, less `mean`.
    """
    examples = in_memory(data.x, "x", data.labels)
    basis, shrinkage = slow_functions_in(space, examples, plan.shrinkage, white)
    if not len(basis):
        raise ValueError(
            "All classes of x have the same mean in the function space, so nothing tells them "
            "apart. Raise opts.deg or opts.pp_range."
        )
    hdl = _linear_on(FeatureMap(space, mean, basis).apply(data.x, "x"), data, plan)
    hdl.update(SF=hdl.SF @ basis, shrinkage=shrinkage)
    return hdl


def _with_shrinkage(hdl: SFAHandle, data: TrainingSet, plan: Plan, white: Whitening) -> SFAHandle:
    """Give an expanded object the fields that its last two steps would, but under shrinkage."""
    size_expansion(hdl, data.x)
    space = expansion_space(hdl, data.x)
    signal = accumulate(Source(data.x, "x"), space, Graph()).signal
    slow, counts = _narrowed(data, plan, white, space, signal.mean), data.labels.counts
    # Linear SFA sums over the pairs, where SVDSFA averages.
    DSF = slow.DSF / (counts @ (counts - 1) / 2 - 1)
    hdl.update(avg1=signal.mean, myB=signal.covariance(), tlen1=len(data.x), step="sfa")
    hdl.update(SF=slow.SF, DSF=DSF, sfa_range=slow.sfa_range, shrinkage=slow.shrinkage)
    del hdl["training"]
    return hdl
