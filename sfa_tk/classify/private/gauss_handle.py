"""The classifier object, and how it is trained and applied."""

from __future__ import annotations

from typing import Any

import numpy as np

from sfa_tk.core.classes.gaussian import Gaussians, classify_gaussian, fit_gaussians
from sfa_tk.core.classes.neighbours import distinct_rows, nearest
from sfa_tk.core.inputs.checks import as_choice, as_number, as_switch
from sfa_tk.core.inputs.labels import Labels
from sfa_tk.core.inputs.tables import as_matrix
from sfa_tk.core.inputs.views import Array, Table
from sfa_tk.matlab.handle import Handle
from sfa_tk.matlab.options import ClassifierOpts


class GaussHandle(Handle):
    """A Gaussian or nearest-neighbour classifier."""

    creator = "gaussCreate"

    nclass: int
    dimY: int
    algo: str
    aligned: int
    epsD: float
    classes: Array
    """The sorted labels."""
    priors: Array
    means: Array
    """One row per class."""
    covariances: Array
    """Per class, a row of variances if `aligned`, else a matrix."""
    patterns: Array
    """For the nearest neighbour: the distinct training rows."""
    pattern_classes: Array
    """Their positions in `classes`, from 0."""


def classifier_settings(CL: Any) -> dict[str, Any]:
    """Check ``opts.CL``."""
    CL = ClassifierOpts(CL)
    return {
        "algo": as_choice(CL.algo, "opts.CL.algo", ("gauss", "nearneig")),
        "aligned": int(as_switch(CL.aligned, "opts.CL.aligned")),
        "epsD": as_number(CL.epsD, "opts.CL.epsD"),
    }


def trained_classifier(
    y: Table, name: str, labels: Labels, settings: dict[str, Any], posteriors: Array | None = None
) -> tuple[GaussHandle, Array]:
    """Return a new classifier, and its class index for each training row."""
    hdg = GaussHandle(
        nclass=len(labels.classes), dimY=y.shape[1], classes=labels.classes, **settings
    )
    if hdg.algo == "gauss":
        hdg.update(fit_gaussians(y, name, labels, bool(hdg.aligned), hdg.epsD)._asdict())
        return hdg, predicted_codes(hdg, y, name, posteriors)
    rows = as_matrix(y, name)
    distinct, first = distinct_rows(rows)
    hdg.update(patterns=rows[distinct], pattern_classes=labels.codes[distinct])
    # A training row's nearest neighbour is itself, or its first duplicate.
    return hdg, _certain(labels.codes[first], posteriors)


def predicted_codes(
    hdg: GaussHandle, y: Table, name: str, posteriors: Array | None = None
) -> Array:
    """Return each row's index into ``hdg.classes``, and fill `posteriors` if given."""
    if hdg.algo == "gauss":
        model = Gaussians(hdg.priors, hdg.means, hdg.covariances)
        return classify_gaussian(model, y, name, posteriors)
    return _certain(hdg.pattern_classes[nearest(hdg.patterns, y, name)], posteriors)


def _certain(codes: Array, posteriors: Array | None) -> Array:
    if posteriors is not None:
        np.equal(codes[:, None], np.arange(posteriors.shape[1]), out=posteriors, casting="unsafe")
    return codes


def require_trained(hdg: GaussHandle) -> None:
    """Insist on a trained classifier."""
    GaussHandle.require(hdg, "hdg")
    if "classes" not in hdg:
        raise ValueError("hdg is not trained yet. Call gaussClassifier with 'train' first.")
