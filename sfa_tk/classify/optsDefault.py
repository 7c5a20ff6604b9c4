"""The default `opts`."""

from __future__ import annotations

from sfa_tk.matlab.options import Opts


def optsDefault() -> Opts:
    """Return the default settings of the models.

    Returns
    -------
    Opts
        A dict whose keys are also attributes. A misspelt or misplaced key is an error.

    See Also
    --------
    parsDefault

    Examples
    --------
    >>> from sfa_tk import optsDefault
    >>> opts = optsDefault()
    >>> opts.CL.epsD == opts["CL"]["epsD"] == 0.01
    True
    """
    return Opts()
