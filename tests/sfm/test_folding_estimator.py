"""SpaceFolding as a scikit-learn citizen."""

import pickle

import numpy as np
import pandas as pd
import pytest
from folding_cases import clouds, rotational
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from sfa_tk import sfm_execute, sfm_train
from sfa_tk.estimators import SpaceFolding


@pytest.fixture
def named():
    x, labels = rotational(np.random.default_rng(0), 120)
    return pd.DataFrame(x, columns=["u", "v"], index=np.arange(120) + 500), labels


def waived(estimator):
    reason = "its classes have fewer rows than columns, so rounding picks their last axes"
    by_class = estimator.fold_at != "mean"
    return {"check_sample_weight_equivalence_on_dense_data": reason} if by_class else {}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(
    [SpaceFolding(), SpaceFolding("mean", solver="newton", max_iter=10)],
    expected_failed_checks=waived,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("solver", ["lbfgs", "newton"])
def test_it_is_the_toolkit_model(solver):
    x, labels = clouds(np.random.default_rng(0), 100, 2, 3)
    settings = {"solver": solver, "alpha": 0.01, "tol": 1e-3, "block_size": 30}
    folding = SpaceFolding("class", random_state=9, **settings).fit(x, labels)
    opts = {"fold_at": "class"} | {f"fold_{key}": value for key, value in settings.items()}
    model = sfm_train(x, labels, opts, {"seed": 9})
    assert_array_equal(folding.folding_vectors_, model.vectors)
    assert_array_equal(folding.energy_, model.energy)
    assert_array_equal(folding.transform(x), sfm_execute(model, x))
    assert folding.n_iter_ == len(model.energy) - 1


@pytest.mark.parametrize("seed", [int, np.random.RandomState, np.random.default_rng])
def test_every_kind_of_seed_repeats(named, seed):
    first, again, other = (
        SpaceFolding(block_size=20, random_state=seed(n)).fit(*named).energy_[0] for n in (1, 1, 2)
    )
    assert first == again != other


def test_a_grid_search_finds_the_folding_point_that_solves_xor(named):
    X, y = named
    pipeline = make_pipeline(SpaceFolding(), LinearDiscriminantAnalysis())
    search = GridSearchCV(pipeline, {"spacefolding__fold_at": ["mean", "class"]}, cv=3)
    search.fit(X @ np.array([[1, 1], [-1, 1]]), y)
    assert search.best_params_ == {"spacefolding__fold_at": "class"}
    assert search.best_score_ > 0.97


def test_names_frames_and_pickling(named):
    X, y = named
    folding = SpaceFolding().set_output(transform="pandas")
    folded = folding.fit_transform(X, y)
    assert folded.columns.tolist() == ["spacefolding0", "spacefolding1"]
    assert folded.index.equals(X.index)
    assert pickle.loads(pickle.dumps(folding)).transform(X).equals(folded)
    assert folding.transform(X[["v", "u"]]).equals(folded)
    assert not hasattr(folding.fit(X.to_numpy(), y), "feature_names_in_")


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2, 3], [4, np.nan, 6]], [0, 1], "X contains NaN at row 2, column 2"),
        (np.ones((2, 3)), [0, 1], "Every column of X is constant"),
        (np.eye(3), [1, 1, 1], "y holds only one class"),
        (np.eye(3), [0.1, 0.2, 0.3], "continuous"),
        (np.eye(3), [0, 1], "y has 2 labels"),
    ],
)
def test_a_refused_fit_changes_nothing(named, X, y, message):
    fresh, fitted = SpaceFolding(), SpaceFolding().fit(*named)
    before = pickle.dumps(fitted)
    for folding in (fresh, fitted):
        with pytest.raises(ValueError, match=message):
            folding.fit(X, y)
    assert pickle.dumps(fitted) == before
    with pytest.raises(NotFittedError):
        fresh.transform(X)


def test_stopping_early_warns(named):
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        assert not SpaceFolding(max_iter=1).fit(*named).converged_


@pytest.mark.parametrize("solver", ["lbfgs", "newton"])
@pytest.mark.parametrize("fold_at", ["auto", "origin"])
def test_a_weight_counts_as_repeats(fold_at, solver):
    rng = np.random.default_rng(0)
    x, labels = clouds(rng, 90, 3, 4)
    weights = rng.integers(4, size=90) * (labels != 1)
    weighted, repeated = (SpaceFolding(fold_at, solver=solver, tol=1e-3) for _ in range(2))
    weighted.fit(x, labels, weights)
    repeated.fit(x.repeat(weights, axis=0), labels.repeat(weights))
    assert weighted.classes_.tolist() == [0, 2, 3]
    assert_allclose(weighted.objective_, repeated.objective_, rtol=1e-9)
    assert_allclose(weighted.transform(x), repeated.transform(x), atol=1e-7)


def test_blocks_estimate_the_weighted_energy():
    rng = np.random.default_rng(0)
    x, labels = clouds(rng, 600, 2, 3)
    weights = rng.integers(1, 4, size=600) * (1 + 5 * (labels == 0))
    exact, estimate = (
        SpaceFolding("mean", block_size=size).fit(x, labels, weights) for size in (600, 150)
    )
    assert estimate.energy_[0] == pytest.approx(exact.energy_[0], rel=0.02)


@pytest.mark.parametrize("winner", ["mean", "class"])
def test_the_default_keeps_the_lower_objective(winner):
    rng = np.random.default_rng(0)
    x, labels = rotational(rng, 200)
    if winner == "class":
        x = x @ [[1, 1], [-1, 1]]  # XOR
    else:
        # The widest class lies far off, so a fold at its mean cuts neither of the others.
        x, labels = np.vstack([x, rng.normal(9, 3, (20, 2))]), np.r_[labels, [2] * 20]
    default = SpaceFolding(block_size=50).fit(x, labels)
    rivals = {at: SpaceFolding(at, block_size=50).fit(x, labels) for at in ("mean", "class")}
    assert default.fold_at_ == sfm_train(x, labels).fold_at == winner
    assert default.objective_[-1] == min(rival.objective_[-1] for rival in rivals.values())
    assert_array_equal(default.transform(x), rivals[winner].transform(x))
