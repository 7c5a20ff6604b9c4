"""A classification from end to end: components, copies, SFA, classifiers, and their predictions."""

from __future__ import annotations

import logging
from contextlib import suppress

import numpy as np

from sfa_tk.classify.private.copies import bootstrapped
from sfa_tk.classify.private.gauss_handle import GaussHandle, predicted_codes, trained_classifier
from sfa_tk.classify.private.plan import Plan, planned
from sfa_tk.classify.private.result import Result, leading_outputs
from sfa_tk.classify.private.slow_model import trained_sfa, whitened
from sfa_tk.classify.private.training_set import TrainingSet
from sfa_tk.core.classes.components import principal_components, telling_components
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.checks import as_switch
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.matlab.arguments import is_nothing, range_size, range_slice, shrunk
from sfa_tk.matlab.options import Opts, Pars
from sfa_tk.matlab.struct import Struct
from sfa_tk.sfa.private.handle import SFAHandle

logger = logging.getLogger(__name__)


def trained_models(given: TrainingSet, opts: Opts, pars: Pars) -> tuple[Result, str]:
    """Train SFA and both classifiers. Return their result, and the sentence on any noisy copies."""
    raw = as_switch(opts.gaussprj, "opts.gaussprj")
    plan, white, telling = _chosen_components(given, planned(given, opts))
    # Shrinkage replaces the automatic copies.
    data, note = bootstrapped(given, plan.dim if plan.shrinkage == 0 else None, pars)
    x, labels = data
    if white is None or (data is not given and not telling):
        # As in V2.8, the principal components are those of the rows with their copies.
        white = principal_components(x)
    white = white.select(range_slice(shrunk(plan.pp_range, "opts.pp_range", len(white.W))))
    hdl = trained_sfa(data, plan, white)

    leading, y = leading_outputs(hdl, x, "x", plan.gaussdim)
    hdg, with_sfa = trained_classifier(leading, "x", labels, plan.classifier)
    plain = x if raw else whitened(x, white.mean, white.W)
    hdgx, without_sfa = trained_classifier(plain, "x", labels, plan.classifier)
    if not raw:
        hdgx.update(avg0=white.mean, W0=white.W)
    res = Result(
        errtrn=error_rates(labels.codes, with_sfa, without_sfa),
        y=y,
        predC=labels.classes[with_sfa],
        predX=labels.classes[without_sfa],
        realclass=data.realclass,
        hdl=hdl,
        hdg=hdg,
        hdgx=hdgx,
    )
    return res, note


def _chosen_components(data: TrainingSet, plan: Plan) -> tuple[Plan, Whitening | None, bool]:
    """Let telling components compete with the principal ones, unless `opts` has settled that.

    Returns the plan to follow, the winners if there was a contest, and whether they are telling.
    """
    count = range_size(plan.pp_range)
    if plan.literal or not is_nothing(plan.opts.pp_range) or count == data.x.shape[1]:
        return plan, None, False
    principal = principal_components(data.x)
    components, telling = telling_components(data.x, data.labels, principal, count)
    # More of them are taken if opts.sfa_range, opts.gaussdim or opts.expansion needs more.
    for size in range(telling, len(components.W) + 1) if telling else ():
        with suppress(ValueError, IndexError):
            plan = planned(data, plan.opts, size)
            logger.info("%d telling components replace %d principal ones", size, count)
            return plan, components, True
    return plan, principal, False


def predictions(
    hdl: SFAHandle, hdg: GaussHandle, hdgx: GaussHandle, xtst: Table | None, labels: Array | None
) -> Struct:
    """Return the result's fields for the test set. Without one they are empty, or NaN."""
    res = Struct(errtst=np.full(2, np.nan), ytst=np.empty((0, len(hdl.SF))))
    res.predT = res.predXT = hdg.classes[:0]
    if xtst is not None:
        leading, res.ytst = leading_outputs(hdl, xtst, "xtst", hdg.dimY)
        res.predT = hdg.classes[predicted_codes(hdg, leading, "xtst")]
        plain = whitened(xtst, hdgx.avg0, hdgx.W0) if "W0" in hdgx else xtst
        res.predXT = hdgx.classes[predicted_codes(hdgx, plain, "xtst")]
        if labels is not None:
            res.errtst = error_rates(labels, res.predT, res.predXT)
    return res


def error_rates(truth: Array, with_sfa: Array, without_sfa: Array) -> Array:
    """Return the shares of wrong predictions, as ``errtrn`` and ``errtst`` hold them."""
    return np.array([np.mean(with_sfa != truth), np.mean(without_sfa != truth)])
