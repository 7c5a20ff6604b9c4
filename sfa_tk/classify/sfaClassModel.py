"""The training half of SFA classification."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.private.classification import trained_models
from sfa_tk.classify.private.model_set import save_models, save_paths
from sfa_tk.classify.private.report import add_figures, plot_level
from sfa_tk.classify.private.result import Result
from sfa_tk.classify.private.training_set import (
    column_names,
    numbers_only,
    require_described,
    training_set,
)
from sfa_tk.matlab.options import Opts, Pars


@numbers_only()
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
    res = trained_models(data, opts, Pars(pars))[0]
    res.hdl.update(column_names(x, data, opts))
    save_models(res, paths)
    add_figures(res, data, level)
    return res
