"""The parametric bootstrap, applied when there are too few training rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike

from sfa_tk.classify.private.copies import bootstrapped
from sfa_tk.classify.private.plan import planned
from sfa_tk.classify.private.training_set import training_set
from sfa_tk.core.inputs.labels import require_classes
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.options import Opts, Pars


def sfaPBootstrap(
    realclass: ArrayLike,
    x: ArrayLike,
    opts: Mapping[str, Any] | None = None,
    pars: Mapping[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Add noisy copies if the training set is too small for the expanded dimension.

    With D expanded dimensions and K classes, a set of at most ⌈1.2 (D + K)⌉ rows grows to
    ⌈ncalpha (D + K)⌉ rows.

    Parameters
    ----------
    realclass : array_like, shape (n,)
        The labels.
    x : array_like, shape (n, d)
        The rows.
    opts : dict, optional
        ``deg``, ``pp_range`` and any ``expansion`` give D.
    pars : dict, optional
        ``doPB=0`` warns instead of adding. ``ncopies`` above 0 asks for that many copies in any
        case. See `add_noisy_copies` for the noise.

    Returns
    -------
    realclass : ndarray
    x : ndarray
        The original rows come first, unless ``pars.ncsort`` is 1.

    See Also
    --------
    add_noisy_copies, sfa_classify
    """
    data = training_set(x, realclass)
    require_classes(data.labels, "realclass")
    return bootstrapped(data, planned(data, Opts(opts)).dim, Pars(pars))[0].as_arrays()
