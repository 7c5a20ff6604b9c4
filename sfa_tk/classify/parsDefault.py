"""The default `pars`."""

from __future__ import annotations

from sfa_tk.matlab.options import Pars


def parsDefault() -> Pars:
    """Return the default settings of the data and of the parametric bootstrap.

    Returns
    -------
    Pars
        A dict whose keys are also attributes. A misspelt or misplaced key is an error.

    See Also
    --------
    optsDefault
    """
    return Pars()
