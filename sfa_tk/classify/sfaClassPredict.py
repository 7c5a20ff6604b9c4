"""The test half of SFA classification, from saved models."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.private.classification import predictions
from sfa_tk.classify.private.model_set import load_models
from sfa_tk.classify.private.result import Result, print_error_rates
from sfa_tk.classify.private.training_set import checked_test_labels, numbers_only
from sfa_tk.core.inputs.checks import as_switch
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.handle import matching_table, named_columns
from sfa_tk.matlab.options import Opts, Pars
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Precedent, reading_from


@numbers_only()
def sfaClassPredict(
    xtst: ArrayLike | os.PathLike[str],
    realc_tst: ArrayLike | None,
    opts: Mapping[str, Any],
    pars: Mapping[str, Any] | None = None,
) -> Result:
    """Classify new rows with the models that `sfaClassModel` or `sfa_classify` saved.

    Parameters
    ----------
    xtst : array_like of shape (n, d) or (d,), or path
        The rows, or a table or a MAT file that holds them. If the model knows the
        names of its columns, they are picked from a file by name, and other columns are ignored.
    realc_tst : array_like of shape (n,), or None
        Their labels, if known.
    opts : dict
        ``sFilename``, ``gFilename`` and ``xFilename`` name the files. ``verbose=0`` keeps the
        error rates from being printed.
    pars : dict, optional
        ``sheet``, ``encoding``, ``decimal`` and ``ignore`` say how to read a file.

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
    known = hdl.get("var_names")
    if isinstance(xtst, (str, os.PathLike)):
        reading = reading_from(Pars(pars))._replace(label=(), group=())
        xtst = read_table(
            Path(xtst).expanduser(), reading, Goal.ROWS, Precedent(known, len(hdl.avg0))
        ).x
    elif known and not named_columns(xtst) and not is_nothing(opts.var_names):
        _require_same_order([*opts.var_names], known)
    table = matching_table(hdl, xtst, "xtst", len(hdl.avg0))
    labels = checked_test_labels(realc_tst, len(table), hdg.classes)
    res = Result(predictions(hdl, hdg, hdgx, table, labels))
    res.predX = res.predXT
    if verbose:
        print_error_rates(res)
    return res


def _require_same_order(loaded: list[str], known: list[str]) -> None:
    if loaded != known and sorted(loaded) == sorted(known):
        raise ValueError(
            f"opts.var_names says that xtst has the columns {loaded}, but training had {known}. "
            "Pass the file itself as xtst, or put the columns and opts.var_names in that order."
        )
