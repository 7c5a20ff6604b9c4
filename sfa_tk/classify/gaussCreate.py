"""Create a classifier object."""

from __future__ import annotations

from sfa_tk.classify.private.gauss_handle import GaussHandle
from sfa_tk.core.inputs.checks import as_count


def gaussCreate(nclass: int, dimY: int) -> GaussHandle:
    """Create a classifier, to be trained with `gaussClassifier`.

    Parameters
    ----------
    nclass : int
        Number of classes.
    dimY : int
        Number of input columns.

    Returns
    -------
    GaussHandle

    See Also
    --------
    gaussClassifier, gaussSave
    """
    return GaussHandle(nclass=as_count(nclass, "nclass", 2), dimY=as_count(dimY, "dimY"))
