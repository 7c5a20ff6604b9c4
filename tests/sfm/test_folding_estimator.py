"""SpaceFolding as a scikit-learn citizen."""

import pickle

import numpy as np
import pandas as pd
import pytest
from folding_cases import clouds, rotational
from numpy.testing import assert_array_equal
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


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks([SpaceFolding(), SpaceFolding("class", solver="newton", max_iter=10)])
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
    with pytest.raises(ValueError, match="same order"):
        folding.transform(X[["v", "u"]])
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
