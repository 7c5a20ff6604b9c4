"""Load a classifier object."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sfa_tk.classify.private.gauss_handle import GaussHandle, classifier_settings
from sfa_tk.core.inputs.checks import as_count, as_switch
from sfa_tk.files.covariances import require_covariance
from sfa_tk.matlab.model_files import Fields, read_model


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
        return gauss_from_fields(fields)


def gauss_from_fields(fields: Fields) -> GaussHandle:
    """Check the fields of a model file against each other, and return their classifier."""
    classes, dim = fields.labels("classes"), as_count(fields["dimY"], "dimY")
    projected = as_switch(fields.pop("has_projection", 0), "has_projection")
    hdg = GaussHandle(fields.extras(), nclass=len(classes), dimY=dim, classes=classes)
    hdg.update(classifier_settings({key: fields[key] for key in ("algo", "aligned", "epsD")}))
    (_load_gaussians if hdg.algo == "gauss" else _load_patterns)(hdg, fields)
    if projected or "W0" in fields or "avg0" in fields:  # Format 1 has no has_projection.
        hdg.avg0 = fields.vector("avg0")
        hdg.W0 = fields.matrix("W0", dim, len(hdg.avg0))
    return hdg


def _load_gaussians(hdg: GaussHandle, fields: Fields) -> None:
    count, shape = hdg.nclass, (hdg.dimY,) * (1 if hdg.aligned else 2)
    hdg.priors = fields.vector("priors", count)
    if hdg.priors.min() < 0 or not hdg.priors.any():
        raise ValueError("priors must be probabilities")
    hdg.means = fields.matrix("means", count, hdg.dimY)
    hdg.covariances = fields.matrix("covariances", count, math.prod(shape)).reshape(count, *shape)
    for covariance in hdg.covariances:
        require_covariance(covariance, "covariances")


def _load_patterns(hdg: GaussHandle, fields: Fields) -> None:
    hdg.patterns = fields.matrix("patterns", None, hdg.dimY)
    codes = fields.vector("pattern_classes", len(hdg.patterns))
    if not np.isin(codes, range(hdg.nclass)).all():
        raise ValueError(f"pattern_classes must hold whole numbers from 0 to {hdg.nclass - 1}")
    hdg.pattern_classes = codes.astype(np.intp)
