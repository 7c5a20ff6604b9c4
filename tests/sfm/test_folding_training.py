"""sfm_train and sfm_execute as users call them."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from folding_cases import centroid_accuracy, clouds, naive_energy, rotational, xi_of
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist

from sfa_tk import sfm_execute, sfm_train

every_point = pytest.mark.parametrize("fold_at", ["mean", "origin", "class"])
every_solver = pytest.mark.parametrize("solver", ["lbfgs", "newton"])
may_stop_early = pytest.mark.filterwarnings("ignore:Space folding stopped")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@every_point
@every_solver
def test_the_model_means_what_its_fields_say(rng, fold_at, solver):
    x, labels = clouds(rng, 60, 2, 3)
    x = (x - x.mean(axis=0)) * [1, 40]
    model = sfm_train(x, labels, {"fold_at": fold_at, "fold_solver": solver, "fold_tol": 1e-4})
    chi = sfm_execute(model, x)
    assert_allclose(chi, xi_of((x - model.point) @ model.axes) @ model.vectors, atol=1e-12)
    assert model.energy[-1] == pytest.approx(naive_energy(chi, labels), rel=1e-10)
    assert (np.diff(model.objective) < 0).all()
    assert model.converged
    assert model.exact


def test_folding_points(rng):
    x, labels = clouds(rng, 90, 3, 3)
    x[labels == 1] += rng.normal(size=((labels == 1).sum(), 1)) * [4, 4, 0]
    mean, origin, own = (sfm_train(x, labels, {"fold_at": f}) for f in ("mean", "ORIGIN", "class"))
    assert_allclose(mean.point, x.mean(axis=0))
    assert_allclose(mean.axes, np.diag(1 / x.std(axis=0, ddof=1)))
    assert_array_equal(origin.point, 0)
    assert_array_equal(origin.axes, np.eye(3))
    assert_allclose(own.point, x[labels == 1].mean(axis=0))
    variances = np.linalg.eigvalsh(np.cov((x / x.std(axis=0, ddof=1))[labels == 1].T))
    assert_allclose(np.cov((x[labels == 1] @ own.axes).T), np.diag(variances[::-1]), atol=1e-12)


@every_point
@pytest.mark.parametrize("seed", range(5))
def test_the_rotational_example_is_solved(fold_at, seed):
    rng = np.random.default_rng(seed)
    model = sfm_train(*rotational(rng, 200), {"fold_at": fold_at})
    assert centroid_accuracy(model, *rotational(rng, 2000)) > 0.98


def test_both_solvers_find_the_same_minimum(rng):
    x, labels = clouds(rng, 50, 2, 2)
    opts = {"fold_alpha": 0.05, "fold_tol": 1e-12, "fold_max_iter": 5000}
    fast, paper = (sfm_train(x, labels, {**opts, "fold_solver": s}) for s in ("lbfgs", "newton"))
    assert_allclose(fast.vectors, paper.vectors, atol=1e-4)


def test_blocks_end_near_the_exact_optimum_and_follow_the_seed(rng):
    x, labels = clouds(rng, 1500, 4, 3)
    exact = sfm_train(x, labels, {"fold_block_size": 1500})
    first, again, other = (sfm_train(x, labels, None, {"seed": seed}) for seed in (1, 1, 2))
    assert exact.exact
    assert not first.exact
    assert naive_energy(sfm_execute(first, x), labels) == pytest.approx(exact.energy[-1], rel=1e-3)
    assert_array_equal(first.vectors, again.vectors)
    assert not np.array_equal(first.vectors, other.vectors)


@pytest.mark.parametrize("fold_at", ["mean", "class"])
@pytest.mark.parametrize("seed", range(3))
def test_units_offsets_and_order_leave_the_distances_alone(fold_at, seed):
    rng = np.random.default_rng(seed)
    x, labels = clouds(rng, 80, 3, 3)
    moved = ((x + np.array([1e6, -30, 0])) * [1e-8, 1, 1e8])[:, ::-1]
    rows = rng.permutation(80)
    plain = sfm_train(x, labels, {"fold_at": fold_at})
    other = sfm_train(moved[rows], np.array(["c", "a", "b"])[labels[rows]], {"fold_at": fold_at})
    assert_allclose(pdist(sfm_execute(other, moved)), pdist(sfm_execute(plain, x)), atol=1e-6)


@every_point
@pytest.mark.parametrize("scale", [1e-100, 1e-3, 1e3, 1e100, (1e-6, 1e6)])
def test_unscaled_data_fold_as_well(rng, fold_at, scale):
    x, labels = rotational(rng, 200)
    model = sfm_train(x * scale, labels, {"fold_at": fold_at})
    assert centroid_accuracy(model, x * scale, labels) > 0.98
    assert model.converged


@every_solver
@may_stop_early
def test_vectors_that_no_row_uses_stay_put(rng, solver):
    x, labels = clouds(rng, 60, 2, 2)
    x += 20 + 4 * labels[:, None]
    model = sfm_train(x, labels, {"fold_at": "origin", "fold_solver": solver, "fold_max_iter": 50})
    assert_allclose(model.vectors[2:], -np.eye(2), atol=1e-9)
    assert centroid_accuracy(model, x, labels) > 0.95


@every_point
@pytest.mark.parametrize("constant", [0.0, 0.1, 1e12])
def test_constant_columns_are_ignored(rng, fold_at, constant):
    x, labels = rotational(rng, 200)
    x = np.insert(x, 1, constant, axis=1)
    model = sfm_train(x, labels, {"fold_at": fold_at})
    assert centroid_accuracy(model, x, labels) > 0.98
    assert_array_equal(sfm_execute(model, x + np.array([0, 5, 0])), sfm_execute(model, x))


@every_point
@every_solver
@may_stop_early
@pytest.mark.parametrize("alpha", [None, 0])
@pytest.mark.parametrize("case", ["two rows", "wide", "conflicts", "twin columns", "own classes"])
def test_awkward_data_still_part_the_classes(rng, fold_at, solver, alpha, case):
    x, labels = clouds(rng, 12, 3, 2)
    x += 5 * labels[:, None] - 2.5
    x, labels = {
        "two rows": (x[:2], np.arange(2)),
        "wide": (rng.normal(size=(12, 20)), labels),
        "conflicts": (np.vstack([x, x[:2]]), np.r_[labels, 1 - labels[:2]]),
        "twin columns": (x[:, [0, 0, 1, 1]], labels),
        "own classes": (x, np.arange(12)),
    }[case]
    opts = {"fold_at": fold_at, "fold_solver": solver, "fold_alpha": alpha, "fold_max_iter": 60}
    model = sfm_train(x, labels, opts)
    assert np.isfinite(model.energy).all()
    assert (np.diff(model.objective) <= 0).all()
    assert centroid_accuracy(model, x, labels) >= 12 / 14
    assert model.converged or solver == "newton"


@every_solver
@may_stop_early
def test_classes_made_of_the_same_rows(rng, solver):
    x = np.tile(rng.normal(size=(10, 2)), (2, 1))
    model = sfm_train(x, np.arange(20) // 10, {"fold_solver": solver, "fold_max_iter": 50})
    assert model.energy[-1] == pytest.approx(naive_energy(sfm_execute(model, x), np.r_[:20] // 10))


@every_solver
def test_stopping_early_warns(rng, solver):
    with pytest.warns(UserWarning, match=r"after 2 iterations.*opts\.fold_max_iter"):
        model = sfm_train(*clouds(rng, 50, 3, 3), {"fold_solver": solver, "fold_max_iter": 2})
    assert not model.converged
    assert len(model.energy) == 3


@every_point
def test_every_kind_of_array_gives_the_float64_result(rng, tmp_path, fold_at):
    x, labels = clouds(rng, 50, 3, 2)
    x = np.round(20 * x)
    np.save(tmp_path / "x.npy", x)
    opts = {"fold_at": fold_at}
    expected = sfm_execute(sfm_train(x, labels, opts), x)
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    frame = pd.DataFrame(x).astype({0: int})
    for given in (x.tolist(), np.int8(x), np.float32(x), np.asfortranarray(x), mapped, frame):
        chi = sfm_execute(sfm_train(given, labels[:, None], opts), given)
        assert chi.dtype == np.float64
        assert_allclose(chi, expected, atol=1e-9)


def test_one_row_and_one_signal(rng):
    x, labels = clouds(rng, 30, 3, 2)
    model = sfm_train(x, labels)
    assert_allclose(sfm_execute(model, x[4]), sfm_execute(model, x)[4:5])
    assert sfm_execute(sfm_train(x[:, 0], labels), x[:, 0]).shape == (30, 1)


def test_a_large_table_is_not_copied_whole(rng):
    labels = (np.arange(1_500_000) % 2).astype(np.int8)
    x = rng.random((len(labels), 8), dtype=np.float32)
    sfm_train(x[:9], labels[:9])  # imports
    tracemalloc.start()
    try:
        sfm_train(x, labels, {"fold_tol": 0.5})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * x.size


GOOD, LABELS = np.arange(12.0).reshape(4, 3) ** 2, [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("x", "labels", "opts", "message"),
    [
        (np.where(GOOD == 25, np.nan, GOOD), LABELS, {}, "x contains NaN at row 2, column 3"),
        (np.where(GOOD == 25, np.inf, GOOD), LABELS, {}, "x contains infinity at row 2, column 3"),
        (GOOD * 1e200, LABELS, {}, "x holds values so large"),
        (GOOD * 1j, LABELS, {}, "x is complex"),
        ([], [], {}, "x is empty"),
        (np.ones((4, 3)), LABELS, {"fold_at": "origin"}, "Every column of x is constant"),
        (np.eye(4, 2001), LABELS, {}, "x has 2001 columns.*at most 2000"),
        (GOOD, [0, 1], {}, "realclass has 2 labels, but the data have 4 rows"),
        (GOOD, [7] * 4, {}, "realclass holds only one class, 7"),
        (GOOD, [0, 0, 1, np.nan], {}, "realclass has no usable label in row 4"),
        (GOOD, LABELS, {"fold_at": "middle"}, "opts.fold_at must be one of 'auto', 'mean'"),
        (GOOD, LABELS, {"foldAt": "mean"}, "Use opts.fold_at"),
        (GOOD, LABELS, {"fold_solver": "sgd"}, "opts.fold_solver must be one of"),
        (GOOD, LABELS, {"fold_alpha": -1}, "opts.fold_alpha must be a finite number"),
        (GOOD, LABELS, {"fold_max_iter": 0}, "opts.fold_max_iter must be a whole number"),
        (GOOD, LABELS, {"fold_tol": np.nan}, "opts.fold_tol must be a finite number"),
        (GOOD, LABELS, {"fold_block_size": 1}, "opts.fold_block_size must be .* at least 16"),
    ],
)
def test_bad_training_input_is_named(x, labels, opts, message):
    with pytest.raises(ValueError, match=message):
        sfm_train(x, labels, opts)


def test_bad_input_to_execute_is_named():
    model = sfm_train(GOOD, LABELS)
    with pytest.raises(ValueError, match="3 columns are expected"):
        sfm_execute(model, GOOD[:, :2])
    for value, word in ((np.nan, "NaN"), (-np.inf, "infinity")):
        with pytest.raises(ValueError, match=f"x contains {word} at row 2, column 3"):
            sfm_execute(model, np.where(GOOD == 25, value, GOOD))
    with pytest.raises(TypeError, match="model is not a folding model"):
        sfm_execute(GOOD, model)


def test_a_model_prints_as_a_summary(rng):
    lines = repr(sfm_train(*clouds(rng, 50, 9, 2))).splitlines()
    assert lines[0] == "FoldingModel"
    assert "vectors: [18 x 9 float64]" in map(str.strip, lines)
    assert len(lines) == 12


def test_numpy_and_scipy_are_enough(tmp_path):
    script = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "tqdm"]))
from sfa_tk import sfm_execute, sfm_load, sfm_save, sfm_train
sfm_save(sfm_train([-2, 0, 2], [1, 2, 1]), "model")
assert sfm_execute(sfm_load("model"), [1, 2]).shape == (2, 1)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
