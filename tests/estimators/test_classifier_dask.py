import dask.array as da
import numpy as np
import pytest
from sklearn.datasets import make_classification

from sfa_tk.core.targets import many_rows, search
from sfa_tk.estimators import SFAClassifier

pytestmark = pytest.mark.usefixtures("cluster")


def sorted_classes(rows):
    """Most blocks of these rows lack some class."""
    X, y = make_classification(rows, 6, n_informative=4, n_classes=3, random_state=0, shuffle=False)
    return X + 1000, np.array(["a", "b", "c"])[y]


@pytest.mark.parametrize(
    ("rows", "settings"),
    [(90, {}), (900, {}), (900, {"degree": 2, "n_pca": 4, "shrinkage": 0.1}), (900, {"degree": 3})],
)
def test_a_cluster_gives_the_result_of_memory(rows, settings, monkeypatch):
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 50)
    monkeypatch.setattr(search, "KERNEL_ROWS", 150)
    X, y = sorted_classes(rows)
    blocks = da.from_array(X, chunks=((1, 0, 40, rows - 61, 20), 3))
    model = SFAClassifier(**settings).fit(blocks, da.from_array(y, chunks=33))
    expected = SFAClassifier(**settings).fit(X, y)
    assert [c[:4] for c in model.choices_] == [c[:4] for c in expected.choices_]
    np.testing.assert_array_equal(model.predict(blocks).compute(), expected.predict(X))
    for method in ("transform", "predict_proba"):
        result = getattr(model, method)(blocks).compute()
        np.testing.assert_allclose(result, getattr(expected, method)(X), atol=1e-6)


@pytest.mark.parametrize("chunks", [(30, 0, 60), 7])
def test_numeric_labels_in_blocks(chunks):
    X, names = sorted_classes(90)
    y = np.select([names == "a", names == "b"], [7.0, -2.5], 3.0)
    blocks = da.from_array(X, chunks=((30, 0, 60), 6))
    model = SFAClassifier(2, n_pca=4, shrinkage=0.1).fit(blocks, da.from_array(y, chunks=(chunks,)))
    expected = SFAClassifier(2, n_pca=4, shrinkage=0.1).fit(X, y)
    np.testing.assert_array_equal(model.classes_, [-2.5, 3, 7])
    np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-6)


def test_blocks_of_unknown_length_with_a_progress_bar(capsys):
    X, y = sorted_classes(120)
    blocks = da.from_array(X, chunks=(50, 6))
    kept = X[:, 0] > 999
    model = SFAClassifier(verbose=True).fit(blocks[blocks[:, 0] > 999], y[kept])
    assert "100%" in capsys.readouterr().out
    expected = SFAClassifier().fit(X[kept], y[kept])
    np.testing.assert_array_equal(model.predict_proba(X), expected.predict_proba(X))


def test_results_are_lazy_and_errors_name_the_block():
    X, y = sorted_classes(90)
    model = SFAClassifier().fit(X, y)
    X[50, 1] = np.inf
    blocks = da.from_array(X, chunks=(30, 6))
    for method, shape in (("predict", (90,)), ("predict_proba", (90, 3)), ("transform", (90, 2))):
        lazy = getattr(model, method)(blocks)
        assert lazy.shape == shape
        with pytest.raises(ValueError, match="block 2 of X contains infinity at row 21"):
            lazy.compute()
    with pytest.raises(ValueError, match="block 2 of X contains infinity at row 21"):
        model.fit(blocks, y)


@pytest.mark.parametrize("grouped", [False, True])
def test_weights_groups_and_copies_across_blocks(grouped, monkeypatch):
    monkeypatch.setattr(many_rows, "FIRST_LANDMARKS", 50)
    monkeypatch.setattr(search, "KERNEL_ROWS", 300)
    (X, y), rng = sorted_classes(200), np.random.default_rng(0)
    X, y = np.tile(X, (3, 1)) + 0.01 * rng.standard_normal((600, 6)), np.tile(y, 3)
    weights, groups = rng.random(600) * (np.arange(600) >= 40), np.arange(600) % 20
    arguments = {"sample_weight": weights, "groups": groups if grouped else None}
    blocks = da.from_array(X, chunks=((40, 260, 300), 6))
    model, expected = (SFAClassifier().fit(rows, y, **arguments) for rows in (blocks, X))
    np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X), atol=1e-6)
