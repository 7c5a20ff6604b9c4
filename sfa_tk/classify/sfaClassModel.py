"""The training half of SFA classification."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.classify.private.component_choice import chosen_components
from sfa_tk.classify.private.deferred import leading_outputs
from sfa_tk.classify.private.gauss_handle import trained_classifier
from sfa_tk.classify.private.graphics import add_figures, plot_level
from sfa_tk.classify.private.model_set import save_models, save_paths
from sfa_tk.classify.private.plan import planned
from sfa_tk.classify.private.prediction import whitened
from sfa_tk.classify.private.result import Result
from sfa_tk.classify.private.trained_sfa import trained_sfa
from sfa_tk.classify.private.training_set import (
    TrainingSet,
    column_names,
    require_described,
    training_set,
)
from sfa_tk.classify.sfaPBootstrap import augmented
from sfa_tk.core.inputs.checks import as_switch
from sfa_tk.matlab.options import Opts, Pars


def sfaClassModel(
    x: ArrayLike,
    realclass: ArrayLike,
    opts: Mapping[str, Any] | None = None,
    pars: Mapping[str, Any] | None = None,
) -> Result:
    """Train SFA and its classifiers, and save them if `opts` names files.

    Parameters
    ----------
    x : array_like, shape (n, d)
        The training rows.
    realclass : array_like, shape (n,)
        Their labels, numbers or strings.
    opts, pars : dict, optional
        As for `sfa_classify`. `sfaClassPredict` needs ``opts.sFilename``, ``opts.gFilename`` and
        ``opts.xFilename``.

    Returns
    -------
    Result
        ``errtrn``, ``y``, ``predC``, ``predX``, ``realclass``, ``hdl``, ``hdg`` and ``hdgx``.

    See Also
    --------
    sfa_classify, sfaClassPredict
    """
    opts = Opts(opts)
    data, paths, level = training_set(x, realclass), save_paths(opts), plot_level(opts)
    require_described(data, opts)
    res = trained_models(data, opts, Pars(pars))
    res.hdl.update(column_names(x, data, opts))
    save_models(res, paths)
    add_figures(res, data, level)
    return res


def trained_models(data: TrainingSet, opts: Opts, pars: Pars) -> Result:
    """Run the bootstrap, SFA and both classifiers on checked data."""
    raw = as_switch(opts.gaussprj, "opts.gaussprj")
    plan, white = chosen_components(data, planned(data, opts))
    x, labels = data = augmented(data, plan, pars)
    hdl, mean, W = trained_sfa(data, plan, white)
    leading, y = leading_outputs(hdl, x, "x", plan.gaussdim)
    hdg, with_sfa = trained_classifier(leading, "x", labels, plan.classifier)
    hdgx, without_sfa = trained_classifier(
        x if raw else whitened(x, mean, W), "x", labels, plan.classifier
    )
    if not raw:
        hdgx.update(avg0=mean, W0=W)
    return Result(
        errtrn=np.array([np.mean(with_sfa != labels.codes), np.mean(without_sfa != labels.codes)]),
        y=y,
        predC=labels.classes[with_sfa],
        predX=labels.classes[without_sfa],
        realclass=data.realclass,
        hdl=hdl,
        hdg=hdg,
        hdgx=hdgx,
    )
