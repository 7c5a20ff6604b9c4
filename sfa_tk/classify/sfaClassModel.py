"""The training half of SFA classification."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sfa_tk.classify.add_noisy_copies import with_copies
from sfa_tk.classify.class_sfa import linear_model, train_on_classes
from sfa_tk.classify.components import unit_scale
from sfa_tk.classify.deferred import leading_outputs
from sfa_tk.classify.gauss_handle import classifier_settings, trained_classifier
from sfa_tk.classify.graphics import add_figures, plot_level
from sfa_tk.classify.model_set import save_models, save_paths
from sfa_tk.classify.prediction import whitened
from sfa_tk.classify.result import Result
from sfa_tk.classify.sfaPBootstrap import bootstrapped
from sfa_tk.classify.shrinkage import shrunk_linear, train_shrunk_quadratic
from sfa_tk.classify.training_set import (
    TrainingSet,
    column_names,
    planned_dimensions,
    require_described,
    training_set,
)
from sfa_tk.core.fit.train import as_shrinkage
from sfa_tk.core.inputs.checks import as_count, as_number, as_switch
from sfa_tk.core.inputs.views import rounding_unit
from sfa_tk.core.spaces.whitening import TOOLKIT_CUTOFF, principal, spread_of
from sfa_tk.matlab.arguments import (
    Range,
    as_range,
    is_nothing,
    range_size,
    range_slice,
    require_within,
    shrunk,
)
from sfa_tk.matlab.options import Opts, Pars
from sfa_tk.sfa.sfa2_create import sfa2_create
from sfa_tk.sfa.sfa_step import sfa_step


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
    degree, pp_range, dim = planned_dimensions(data, opts)
    sfa_range, gaussdim = _planned_outputs(opts, dim, len(data.labels.classes))
    raw, settings = as_switch(opts.gaussprj, "opts.gaussprj"), classifier_settings(opts.CL)
    shrinkage = as_shrinkage(opts.shrinkage, "opts.shrinkage")
    epsC = as_number(opts.epsC, "opts.epsC", 0, 1)
    if epsC and shrinkage != 0:
        raise ValueError("opts.epsC cannot be combined with opts.shrinkage. Set one of them to 0.")
    scale = unit_scale(data, range_size(pp_range)) if is_nothing(opts.pp_range) else None
    scaling = {} if scale is None else {"pp_scale": scale}
    if shrinkage == 0:
        data = bootstrapped(data, dim, pars)
    else:
        data = with_copies(data, as_count(pars.ncopies, "pars.ncopies", 0), pars)
    x, labels = data
    if degree == 2 and shrinkage == 0:
        hdl = sfa2_create(pp_range, sfa_range, "PCA2", opts=opts)
        hdl.update(scaling)
        sfa_step(hdl, x, "preprocessing")
        train_on_classes(hdl, data, "expansion")
        mean, W = hdl.avg0, hdl.W0
    else:
        white = principal(spread_of(x, "x"), rounding_unit(x), "x", TOOLKIT_CUTOFF, scale)
        pp_range = shrunk(pp_range, "opts.pp_range", len(white.W))
        white = white.select(range_slice(pp_range))
        if shrinkage == 0:
            hdl = linear_model(
                data, white if dim < x.shape[1] else None, sfa_range, epsC, opts.literal
            )
        elif degree == 1:
            hdl = shrunk_linear(data, white, sfa_range, shrinkage)
        else:
            hdl = sfa2_create(pp_range, None, "PCA2", opts=opts)
            hdl.update(scaling)
            train_shrunk_quadratic(hdl, data, white, sfa_range, shrinkage)
        mean, W = white.mean, white.W
    leading, y = leading_outputs(hdl, x, "x", gaussdim)
    hdg, with_sfa = trained_classifier(leading, "x", labels, settings)
    hdgx, without_sfa = trained_classifier(
        x if raw else whitened(x, mean, W), "x", labels, settings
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


def _planned_outputs(opts: Opts, dim: int, classes: int) -> tuple[Range, int]:
    sfa_range = dim if is_nothing(opts.sfa_range) else as_range(opts.sfa_range, "opts.sfa_range")
    require_within(sfa_range, "opts.sfa_range", dim, "the expansion")
    if is_nothing(opts.gaussdim):
        return sfa_range, classes - 1
    return sfa_range, as_count(opts.gaussdim, "opts.gaussdim", 1, range_size(sfa_range))
