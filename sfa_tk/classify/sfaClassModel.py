"""The training half of SFA classification."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.private.result import Result
from sfa_tk.classify.sfa_classify import sfa_classify
from sfa_tk.matlab.options import Opts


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
    opts.verbose = 0
    res = sfa_classify(x, realclass, None, None, opts, pars)
    del res.errtst, res.ytst, res.predT, res.predXT
    return res
