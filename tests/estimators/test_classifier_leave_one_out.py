"""The closed forms against fits that really leave the rows out."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from sfa_tk.core.fit.ridge import kernel_ridge, moment_ridge
from sfa_tk.core.inputs.examples import draw_sample, in_memory
from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.spaces.kernels import Kernel
from sfa_tk.core.spaces.scalings import Scaling

SCALING = Scaling("raw", np.zeros(3), np.ones(3), 2.0)


def refitted(gram, sample, shrinkage):
    """Solve the ridge regression, with a free intercept, once without each row and its copies."""
    penalty, targets = shrinkage * (gram.diagonal().mean() - gram.mean()), sample.targets()
    predictions = []
    for row, kernel_row in zip(sample.x, gram):
        rest = (sample.x != row).any(axis=1)
        ones = np.ones((rest.sum(), 1))
        system = np.block([[gram[rest][:, rest] + penalty * np.eye(len(ones)), ones], [ones.T, 0]])
        solution = np.linalg.solve(system, np.vstack([targets[rest], np.zeros(3)]))
        predictions.append(np.append(kernel_row[rest], 1) @ solution)
    return np.array(predictions)


@pytest.mark.parametrize("repeated", [0, 8])
@pytest.mark.parametrize("kernel", [Kernel(SCALING, 2), Kernel(SCALING, None, 1.5)])
def test_every_form_predicts_left_out_rows_as_a_refit_does(kernel, repeated):
    x = np.random.default_rng(0).standard_normal((30, 3))
    x[30 - repeated :] = x[:repeated]
    examples = in_memory(x, "x", encode(np.digitize(x[:, 0] + np.arange(30) / 30, [0, 1])))
    sample = draw_sample(examples, 30)
    u = sample.x / 2
    gram = u @ u.T + (u @ u.T) ** 2 if kernel.degree else 1 / (1 + 1.5 * cdist(u, u) ** 2)
    expected = {s: refitted(gram, sample, s) for s in (0.001, 0.3, 100.0)}
    best = min(expected, key=lambda s: ((expected[s] - sample.targets()) ** 2).sum())

    fit = kernel_ridge(kernel, sample, list(expected))
    assert fit.shrinkage == best
    np.testing.assert_allclose(fit.left_out, expected[best], atol=1e-9)
    basis = kernel.as_monomials() if kernel.degree else kernel.on_landmarks(sample.x)
    left_out = moment_ridge(examples, *basis, best).left_out(sample, examples.labels.counts / 30)
    np.testing.assert_allclose(left_out, expected[best], atol=1e-6)
