"""The slow functions of classes under a ridge penalty, in a function space that the caller sets."""

from __future__ import annotations

from sfa_tk.core.engine.monomials import affine_map, lift
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.whitening import Whitening
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.targets.kernels import Kernel
from sfa_tk.core.targets.many_rows import class_sums
from sfa_tk.core.targets.readout import slow_directions
from sfa_tk.core.targets.ridge import moment_ridge
from sfa_tk.core.targets.sample import Examples, draw_sample
from sfa_tk.core.targets.scalings import component_scalings, standardised_columns
from sfa_tk.core.targets.search import KERNEL_ROWS, chosen, rival_kernels


def shrunk_functions(
    examples: Examples, space: Space, shrinkage: float | None, white: Whitening
) -> tuple[Array, float]:
    """Return the weights of the slowest functions in `space` as rows, and the shrinkage.

    A `shrinkage` of None is chosen from the data. A `Polynomial` must be that of `white`, and is
    penalised as in `train`. In any other space, the penalty takes the features as standardised.
    """
    sample = draw_sample(examples, KERNEL_ROWS) if shrinkage is None else None
    if isinstance(space, Polynomial):
        kernels = rival_kernels(component_scalings(white, shrinkage), space.degree)
        kernel, shrinkage = chosen(kernels, sample, shrinkage)
        scaled, penalty = kernel.as_monomials()
        fit = moment_ridge(class_sums(examples, scaled), scaled, penalty, shrinkage)
        to_scaled = lift(affine_map(scaled.W @ white.DW, 0 * white.variances), space.degree)
        weights = fit.term.weights @ to_scaled[1:, 1:]
    else:
        if sample:
            sample = sample._replace(x=space.features(sample.x)[1:].T)
            _, shrinkage = chosen([Kernel(standardised_columns(sample.x), 1)], sample, None)
        assert shrinkage is not None
        fit = moment_ridge(class_sums(examples, space), space, None, shrinkage)
        weights = fit.term.weights
    return slow_directions(*fit.score_sums(), examples.labels.counts)[1] @ weights, shrinkage
