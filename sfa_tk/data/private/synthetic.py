"""Synthetic classes that a nonlinear mixing hides from a linear classifier."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.checks import as_count, as_generator, as_number
from sfa_tk.core.inputs.views import Array
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.options import Opts, Pars


def synthetic_classes(opts: Opts, pars: Pars) -> tuple[Array, Array]:
    """Return ``npatt`` rows for each class, labelled from 1.

    The class sets the level of one hidden source, up to noise, and the other sources are
    distractors. Mixing adds a quadratic form of the distractors to that level and then rotates
    all sources. With ``MIXING=2`` the form differs somewhat from class to class.
    """
    columns = 5 if is_nothing(opts.idim) else as_count(opts.idim, "opts.idim", 2)
    classes = 4 if is_nothing(opts.nclass) else as_count(opts.nclass, "opts.nclass", 2)
    rows, sigma = as_count(pars.npatt, "pars.npatt"), as_number(pars.sigma, "pars.sigma")
    mixing, rng = as_count(pars.MIXING, "pars.MIXING", 0, 2), as_generator(pars.seed, "pars.seed")
    codes = np.repeat(np.arange(classes), rows)
    x = rng.standard_normal((len(codes), columns))
    x[:, 0] = 0.5 * codes + sigma * x[:, 0]
    if mixing:
        curvature = rng.choice([-1.0, 1.0], columns - 1) / np.sqrt(columns - 1)
        if mixing == 2:
            curvature = curvature * rng.uniform(0.8, 1.2, (classes, columns - 1))[codes]
        x[:, 0] += (curvature * (x[:, 1:] ** 2 - 1)).sum(axis=1)
        x = x @ np.linalg.qr(rng.standard_normal((columns, columns)))[0]
    return x, codes + 1
