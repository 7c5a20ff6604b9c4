"""An output of quadratic SFA as a quadratic form."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.engine.feature_map import with_constant
from sfa_tk.core.engine.monomials import input_forms
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.core.inputs.views import Array
from sfa_tk.sfa.private.handle import SFAHandle, require_trained


def sfa_getHf(hdl: SFAHandle, nr: int, where: int) -> tuple[Array, Array, float]:
    """Return output `nr` as ``v @ H @ v / 2 + f @ v + c``.

    Parameters
    ----------
    hdl : SFAHandle
        A trained object with the quadratic expansion.
    nr : int
        The output, counted from 1.
    where : {0, 1, 2, 3}
        What v is: 0 the preprocessed input; 1 the principal components before whitening (not for
        ``"SFA1"``); 2 ``x - avg0``; 3 x itself.

    Returns
    -------
    H : ndarray, shape (m, m)
    f : ndarray, shape (m,)
    c : float

    See Also
    --------
    sfa_execute
    """
    require_trained(hdl)
    if hdl.deg == 1 or "expansion" in hdl:
        raise ValueError(
            "sfa_getHf needs the quadratic expansion, and hdl is linear or has a custom one. "
            "Read its weights from hdl.SF."
        )
    nr, where = as_count(nr, "nr", 1, len(hdl.SF)), as_count(where, "where", 0, 3)
    if where == 1 and hdl.pp_type == "SFA1":
        raise ValueError(
            "where=1 means the principal components, and pp_type 'SFA1' has none. "
            "Use where 0, 2 or 3, or train with 'PCA'."
        )
    W = hdl.W0 if where >= 2 else np.diag(hdl.D0**-0.5) if where else np.eye(len(hdl.W0))
    mean = hdl.avg0 if where == 3 else np.zeros(W.shape[1])
    H, f, c = input_forms(with_constant(hdl.SF[nr - 1 : nr], hdl.avg1), mean, W)
    return H[0], f[0], float(c[0])
