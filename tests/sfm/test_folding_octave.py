"""The energy and the Newton steps against the pair-by-pair Octave reference."""

import numpy as np
import pytest
from folding_cases import clouds, energy_of
from numpy.testing import assert_allclose

from sfa_tk import sfm_execute, sfm_save, sfm_train
from sfa_tk.core.folding.solvers import newton_step


def example(rng, classes):
    x, labels = clouds(rng, 14, 3, classes)
    return (x - x.mean(axis=0)) / x.std(axis=0), labels * 1.0, rng.normal(size=(6, 3))


@pytest.mark.parametrize("classes", [2, 4])
def test_energy_gradient_and_hessian(reference, classes):
    x, labels, vectors = reference.draw(example, classes)
    vectors = vectors / 2
    energy = energy_of(x, labels)
    expected = reference.call("sfm_energy", x, labels, vectors, 5, 1e-6, nout=3)
    point = energy.at(vectors)
    for ours, theirs in zip((point.energy, point.gradient, energy.hessian(vectors, 4)), expected):
        assert_allclose(ours, theirs, atol=1e-9 * np.abs(theirs).max(), rtol=0)
    unsoftened = reference.call("sfm_energy", x, labels, vectors, 5, 0)
    assert point.energy == pytest.approx(unsoftened, rel=1e-4)


@pytest.mark.parametrize("scale", [1.0, 0.15])
def test_newton_steps(reference, scale):
    x, labels, _ = reference.draw(example, 3)
    x = scale * x
    path, energies, guarded = reference.call("sfm_newton", x, labels, 12, 1e-6, nout=3)
    path, energies, energy = path.transpose(2, 0, 1), energies.ravel(), energy_of(x, labels)
    # A run of steps amplifies rounding, so each step starts where the reference was.
    for before, after, reached in zip(path, path[1:], energies[1:]):
        point = newton_step(energy, energy.at(before))
        assert_allclose(point.vectors, after, atol=1e-9 * np.abs(after).max(), rtol=0)
        assert point.energy == pytest.approx(reached, rel=1e-9)
    opts = {"fold_at": "origin", "fold_solver": "newton", "fold_max_iter": 3}
    with pytest.warns(UserWarning, match="after 3 iterations"):
        assert_allclose(sfm_train(x, labels, opts).energy, energies[:4], rtol=1e-9)
    if scale < 1:
        assert guarded[0, 0] > 0, "small-scale data should meet an indefinite Hessian"


def test_octave_can_apply_a_saved_model(octave, tmp_path):
    x, labels = clouds(np.random.default_rng(0), 20, 3, 2)
    model = sfm_train(x, labels, {"fold_at": "class"})
    sfm_save(model, tmp_path / "model")
    saved = octave.feval("load", str(tmp_path / "model.mat"))["strct"]
    assert saved["point"].shape == (1, 3)
    xi = octave.feval("sfm_xi", (x - saved["point"]) @ saved["axes"])
    assert_allclose(xi @ saved["vectors"], sfm_execute(model, x), atol=1e-12)
