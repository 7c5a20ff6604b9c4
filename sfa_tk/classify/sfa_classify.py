"""Classification with SFA, from training to the test error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.private.classification import predictions, trained_models
from sfa_tk.classify.private.model_set import save_models, save_paths
from sfa_tk.classify.private.result import Result, add_figures, plot_level, print_error_rates
from sfa_tk.classify.private.training_set import (
    checked_test_labels,
    column_names,
    numbers_only,
    require_described,
    training_set,
)
from sfa_tk.core.inputs.checks import as_switch
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import matching_table
from sfa_tk.matlab.options import Opts, Pars


@numbers_only()
def sfa_classify(
    x: ArrayLike,
    realclass: ArrayLike,
    xtst: ArrayLike | None = None,
    realc_tst: ArrayLike | None = None,
    opts: Mapping[str, Any] | None = None,
    pars: Mapping[str, Any] | None = None,
) -> Result:
    """Train a Gaussian classifier on the slowest SFA outputs, and one without SFA, and test both.

    A training set that is too small first gets noisy copies from `sfaPBootstrap`. As in V2.8, the
    quadratic model depends a little on the order of the rows. Unless ``opts.pp_range`` is set,
    components that tell the classes apart clearly better replace the largest principal ones.

    Parameters
    ----------
    x : array_like, shape (n, d)
        The training rows.
    realclass : array_like, shape (n,)
        Their labels, numbers or strings.
    xtst, realc_tst : array_like, optional
        The test rows, and their labels.
    opts : dict, optional
        See `optsDefault`.
    pars : dict, optional
        See `parsDefault`.

    Returns
    -------
    Result
        ``errtrn`` and ``errtst`` (error rates with and without SFA); ``y`` and ``ytst`` (outputs);
        ``predC`` and ``predT`` (predictions with SFA); ``predX`` and ``predXT`` (without);
        ``realclass`` (the augmented labels); ``hdl``, ``hdg`` and ``hdgx`` (the models).
        Large outputs are computed when first read, so read them before changing `x` in place.

    See Also
    --------
    sfaClassModel, sfaClassPredict, sfa_crossval, mk_confmat

    Examples
    --------
    >>> from sfa_tk import dataLoad, optsDefault, parsDefault, sfa_classify
    >>> x, realclass, xtst, realc_tst, opts = dataLoad(optsDefault(), parsDefault())
    >>> res = sfa_classify(x, realclass, xtst, realc_tst, opts, parsDefault())
    Error rates     with SFA   without SFA
    training set       1.70%        26.52%
    test set          38.96%        50.65%
    """
    opts = Opts(opts)
    verbose = as_switch(opts.verbose, "opts.verbose")
    level = plot_level(opts)
    data, paths = training_set(x, realclass), save_paths(opts)
    names = column_names(x, data, opts)
    test = None if is_nothing(xtst) else matching_table(names, xtst, "xtst", data.x.shape[1])
    labels = checked_test_labels(realc_tst, 0 if test is None else len(test), data.labels.classes)
    require_described(data, opts, labels)
    res, copies_note = trained_models(data, opts, Pars(pars))
    res.hdl.update(names)
    res.update(predictions(res.hdl, res.hdg, res.hdgx, test, labels))
    save_models(res, paths)
    if verbose:
        print_error_rates(res, copies_note)
    add_figures(res, data, level, labels)
    return res
