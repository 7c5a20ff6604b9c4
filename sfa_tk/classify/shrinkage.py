"""SFA objects under ``opts.shrinkage``.

A ridge regression on the classes narrows the function space to at most K - 1 dimensions, and
ordinary linear SFA then finds the slow functions within those.
"""

from __future__ import annotations

import numpy as np

from sfa_tk.classify.class_sfa import linear_model
from sfa_tk.classify.training_set import TrainingSet
from sfa_tk.core.fit.readout import slow_directions
from sfa_tk.core.fit.ridge import moment_ridge
from sfa_tk.core.fit.search import SHRINKAGES, ranked_fits, rival_kernels, sample_size
from sfa_tk.core.inputs.examples import draw_sample, in_memory
from sfa_tk.core.models.project import project
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.monomials import affine_map, expanded_dim, lift
from sfa_tk.core.spaces.scalings import component_scalings, standardised
from sfa_tk.core.spaces.space import Polynomial
from sfa_tk.core.spaces.whitening import Whitening
from sfa_tk.core.stats.accumulate import feature_moments
from sfa_tk.matlab.arguments import Range, shrunk
from sfa_tk.sfa.sfa_handle import SFAHandle


def shrunk_linear(
    data: TrainingSet, white: Whitening, sfa_range: Range, shrinkage: float | None
) -> SFAHandle:
    """Return a trained linear object. A `shrinkage` of None is chosen from the data."""
    hdl = _slow_functions(data, white, 1, sfa_range, shrinkage)
    hdl.update(SF=hdl.SF @ white.W, avg0=white.mean)
    return hdl


def train_shrunk_quadratic(
    hdl: SFAHandle, data: TrainingSet, white: Whitening, sfa_range: Range, shrinkage: float | None
) -> None:
    """Give a new quadratic object the fields that its three steps would."""
    slow = _slow_functions(data, white, 2, sfa_range, shrinkage)
    signal = feature_moments(Polynomial(white.mean, white.W, 2), data.x, "x")
    counts, rows = data.labels.counts, len(data.x)
    # Linear SFA sums over the pairs, where SVDSFA averages.
    DSF = slow.DSF / (counts @ (counts - 1) / 2 - 1)
    hdl.update(avg0=white.mean, W0=white.W, DW0=white.DW, D0=white.variances, tlen0=rows)
    hdl.update(avg1=signal.mean, myB=signal.covariance(), tlen1=rows, step="sfa")
    hdl.update(SF=slow.SF, DSF=DSF, sfa_range=slow.sfa_range, shrinkage=slow.shrinkage)
    del hdl["training"]


def _slow_functions(
    data: TrainingSet, white: Whitening, degree: int, sfa_range: Range, shrinkage: float | None
) -> SFAHandle:
    """Return a linear object whose ``SF`` applies to the monomials of the whitened components."""
    examples, kernel = in_memory(data.x, "x", data.labels), Kernel(standardised(white), degree)
    if shrinkage is None:
        sample = draw_sample(examples, sample_size(expanded_dim(len(white.W), degree)))
        kernels = rival_kernels(component_scalings(white), degree)
        kernel, shrinkage = ranked_fits(kernels, sample, SHRINKAGES)[0][:2]
    space, penalty = kernel.as_monomials()
    fit = moment_ridge(examples, space, penalty, shrinkage)
    basis = slow_directions(*fit.score_sums(), data.labels.counts)[1] @ fit.term.weights
    if not len(basis):
        raise ValueError(
            "All classes of x have the same mean in the function space, so nothing tells them "
            "apart. Raise opts.deg or opts.pp_range."
        )
    narrowed = data._replace(x=project(space, data.x, "x", basis, fit.signal.mean))
    hdl = linear_model(narrowed, None, shrunk(sfa_range, "opts.sfa_range", len(basis)))
    rescaling = lift(affine_map(space.W @ white.DW, np.zeros(len(white.W))), degree)[1:, 1:]
    hdl.update(SF=hdl.SF @ basis @ rescaling, shrinkage=shrinkage)
    return hdl
