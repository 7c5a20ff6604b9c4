"""The test half of SFA classification, from saved models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.model_set import load_models
from sfa_tk.classify.prediction import checked_test_labels, predictions
from sfa_tk.classify.result import Result, print_error_rates
from sfa_tk.core.checks import as_switch
from sfa_tk.matlab.handle import matching_table
from sfa_tk.matlab.options import Opts


def sfaClassPredict(
    xtst: ArrayLike, realc_tst: ArrayLike | None, opts: Mapping[str, Any]
) -> Result:
    """Classify new rows with the models that `sfaClassModel` or `sfa_classify` saved.

    Parameters
    ----------
    xtst : array_like, shape (n, d) or (d,)
        The rows.
    realc_tst : array_like of shape (n,), or None
        Their labels, if known.
    opts : dict
        ``sFilename``, ``gFilename`` and ``xFilename`` name the files. ``verbose=0`` keeps the
        error rates from being printed.

    Returns
    -------
    Result
        ``errtst``, ``ytst``, ``predT`` and ``predXT``; as in V2.8, ``predX`` is ``predXT`` too.

    See Also
    --------
    sfaClassModel, sfa_classify
    """
    opts = Opts(opts)
    verbose = as_switch(opts.verbose, "opts.verbose")
    hdl, hdg, hdgx = load_models(opts)
    table = matching_table(hdl, xtst, "xtst", len(hdl.avg0))
    labels = checked_test_labels(realc_tst, len(table), hdg.classes)
    res = Result(predictions(hdl, hdg, hdgx, table, labels))
    res.predX = res.predXT
    if verbose:
        print_error_rates(res)
    return res
