"""Load a classifier object."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.classify.gauss_handle import GaussHandle, classifier_settings
from sfa_tk.core.inputs.checks import as_count
from sfa_tk.matlab.model_files import read_model


def gaussLoad(filename: Any) -> GaussHandle:
    """Load a classifier that `gaussSave` or `sfaClassModel` wrote.

    Parameters
    ----------
    filename : str or path
        ``.mat`` is added to a name without an extension.

    Returns
    -------
    GaussHandle

    See Also
    --------
    gaussSave, gaussClassifier
    """
    with read_model(filename, "gauss") as fields:
        classes, dim = fields.labels("classes"), as_count(fields["dimY"], "dimY")
        count = len(classes)
        hdg = GaussHandle(fields.extras(), nclass=count, dimY=dim, classes=classes)
        hdg.update(classifier_settings({key: fields[key] for key in ("algo", "aligned", "epsD")}))
        if hdg.algo == "gauss":
            shape = (dim,) if hdg.aligned else (dim, dim)
            hdg.priors = fields.vector("priors", count)
            hdg.means = fields.matrix("means", count, dim)
            hdg.covariances = fields.matrix("covariances", count).reshape(count, *shape)
        else:
            hdg.patterns = fields.matrix("patterns", None, dim)
            hdg.pattern_classes = fields.vector("pattern_classes", len(hdg.patterns)).astype(
                np.intp
            )
        if "W0" in fields:
            hdg.avg0 = fields.vector("avg0")
            hdg.W0 = fields.matrix("W0", dim, len(hdg.avg0))
    return hdg
