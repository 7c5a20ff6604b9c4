"""The test half of a classification."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.classify.private.deferred import Deferred, leading_outputs
from sfa_tk.classify.private.gauss_handle import GaussHandle, predicted_codes
from sfa_tk.core.engine.spaces import Polynomial
from sfa_tk.core.inputs.labels import as_labels, require_same_kind
from sfa_tk.core.inputs.views import Array, Mapped, Table
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.sfa.private.handle import SFAHandle


def whitened(x: Table, mean: Array, W: Array) -> Table:
    """Return ``(x - mean) @ W.T`` without holding it."""
    space = Polynomial(mean, W, 1)
    return Mapped(x, lambda rows: space.features(rows)[1:].T, len(W))


def checked_test_labels(realc_tst: Any, rows: int, classes: Array) -> Array | None:
    """Check the test labels, which may be absent, and may hold classes that training did not."""
    if is_nothing(realc_tst):
        return None
    labels = as_labels(realc_tst, "realc_tst", rows)
    require_same_kind(labels, "realc_tst", classes, "the training set")
    if not np.isin(classes, labels).any():
        raise ValueError(
            f"realc_tst holds labels such as {labels[0].item()!r}, and none of the training "
            f"classes, such as {classes[0].item()!r}, so every prediction would count as an "
            "error. Write the labels of both sets alike, or pass None for realc_tst."
        )
    return labels


def predictions(
    hdl: SFAHandle, hdg: GaussHandle, hdgx: GaussHandle, xtst: Table | None, labels: Array | None
) -> dict[str, Any]:
    """Return the result's fields for the test set. Without one they are empty, or NaN."""
    errtst = np.full(2, np.nan)
    ytst: Array | Deferred
    if xtst is None:
        ytst, predT, predXT = np.empty((0, len(hdl.SF))), hdg.classes[:0], hdg.classes[:0]
    else:
        leading, ytst = leading_outputs(hdl, xtst, "xtst", hdg.dimY)
        predT = hdg.classes[predicted_codes(hdg, leading, "xtst")]
        plain = whitened(xtst, hdgx.avg0, hdgx.W0) if "W0" in hdgx else xtst
        predXT = hdgx.classes[predicted_codes(hdgx, plain, "xtst")]
        if labels is not None:
            errtst = np.array([np.mean(predT != labels), np.mean(predXT != labels)])
    return {"errtst": errtst, "ytst": ytst, "predT": predT, "predXT": predXT}
