"""Tables as they come: text, categories, names, gaps and marks."""

from importlib.resources import files

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.utils.metadata_routing import get_routing_for_object

from sfa_tk.estimators import SFAClassifier, SFARegressor
from sfa_tk.estimators.tables import copy_groups


def table(rows, seed=0):
    """The class needs a colour, a number and a switch. A fifth of each column is missing."""
    rng = np.random.default_rng(seed)
    colour, size, on = rng.integers(3, size=rows), rng.normal(size=rows), rng.random(rows) < 0.5
    frame = pd.DataFrame(
        {
            "colour": np.array(["red", "grün", "3"])[colour],
            "size": 1000 * size,
            "on": pd.array(on, dtype="boolean"),
            "grade": pd.Categorical(rng.choice([10, 20, 30], rows)),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.2), 3 * (colour == 1) + size + on > 1.5


def worded(frame):
    return frame.assign(grade=frame.grade.cat.rename_categories(str))


def objects(frame):
    return worded(frame).to_numpy(object)


FORMS = {
    "categorical": lambda frame: frame.astype({"colour": "category"}),
    "arrow dtypes": lambda frame: pa.table(frame).to_pandas(types_mapper=pd.ArrowDtype),
    "arrow": lambda frame: pa.concat_tables([pa.table(frame.astype({"colour": "category"}))]),
    "polars": lambda frame: pl.from_pandas(worded(frame)),
    "dask": lambda frame: dd.from_pandas(frame, npartitions=3),
    "objects": objects,
    "lists": lambda frame: objects(frame).tolist(),
    "dask objects": lambda frame: da.from_array(objects(frame), chunks=(1 + len(frame) // 2, 3)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_kind_of_table_gives_the_same_fit(form):
    (X, y), (new, truth) = table(120), table(300, 1)
    expected, model = SFAClassifier().fit(X, y), SFAClassifier().fit(form(X), y)
    assert model.categories_ == {0: ["3", "grün", "red"], 3: ["10", "20", "30"]}
    np.testing.assert_allclose(model.predict_proba(form(new)), expected.predict_proba(new))
    assert expected.score(new, truth) > 0.8


def test_an_unseen_category_is_a_missing_one_and_columns_go_by_name():
    (X, y), new = table(120), table(20, 1)[0]
    model = SFAClassifier().fit(X, y)
    expected = model.predict_proba(new.assign(colour=np.nan))
    np.testing.assert_allclose(model.predict_proba(new.assign(colour="?").iloc[:, ::-1]), expected)
    as_text, as_number = (model.predict_proba(new.assign(colour=value)) for value in ("3", 3.0))
    np.testing.assert_allclose(as_number, as_text)
    assert np.abs(as_text - expected).max() > 0.1
    with pytest.raises(ValueError, match=r"X\['size'\] must hold numbers"):
        model.predict(new.assign(size="large"))
    with pytest.raises(ValueError, match="Pass a single row as"):
        model.predict(new.iloc[0])


def test_names_and_empty_columns_change_nothing():
    X, y = table(400)
    X = X.dropna(subset="size").fillna({"on": True})
    named = X.assign(name=[f"p{max(i, 1)}" for i in range(len(X))], note=None)
    model, expected = SFAClassifier().fit(named, y[X.index]), SFAClassifier().fit(X, y[X.index])
    assert model.categories_[4] == model.categories_[5] == []
    np.testing.assert_allclose(model.transform(named.assign(note="new")), expected.transform(X))
    with pytest.raises(ValueError, match="a different text in nearly every row"):
        SFAClassifier().fit(named[["name"]], y[X.index])


def test_only_the_most_frequent_categories_are_kept():
    shops = np.repeat([f"s{i:03}" for i in range(300)], [3] * 50 + [4] * 250)[:, None]
    model = SFAClassifier(1, shrinkage=1).fit(shops, np.arange(len(shops)) < 500)
    assert model.categories_ == {0: [f"s{i:03}" for i in range(50, 300)]}


def test_a_table_of_categories_alone_is_learnt_cell_by_cell():
    rng = np.random.default_rng(0)
    rule, cells = rng.integers(2, size=(3, 2, 4)), rng.integers([3, 2, 4], size=(300, 3))
    X, y = np.array(list("abcd"))[cells], rule[tuple(cells.T)]
    assert SFAClassifier().fit(X, y).score(X, y) == 1
    assert copy_groups(X, y) is None


def test_measurements_that_were_read_as_text_are_named():
    X, y = table(60)
    with pytest.warns(UserWarning, match="'size' of X holds numbers as text"):
        SFAClassifier().fit(X.astype({"size": "string"}).fillna({"size": "?"}), y)


def test_a_gap_that_training_did_not_have_gets_the_median():
    X = np.random.default_rng(0).lognormal(size=(61, 3))
    model = SFARegressor().fit(X, X @ [1, 2, 3])
    assert model.predict([[1, np.nan, 2]]) == pytest.approx(7 + 2 * np.median(X[:, 1]), 1e-3)


def test_scattered_gaps_cost_no_more_than_filling_them_in_does():
    data = np.loadtxt(files("sfa_tk") / "data/sets/libras.csv", delimiter=",", skiprows=1)
    X, y = data[:, :-1] / 1000, data[:, -1]
    X[np.random.default_rng(0).random(X.shape) < 0.15] = np.nan
    filled = np.where(np.isnan(X), np.nanmedian(X[::3], axis=0), X)
    ours, plain = (SFAClassifier().fit(x[::3], y[::3]).score(x[1::3], y[1::3]) for x in (X, filled))
    assert ours > plain - 0.03


@pytest.mark.parametrize("settings", [{}, {"degree": 3}, {"n_pca": 2}])
@pytest.mark.parametrize("mark", [-9999, 1e300])
def test_a_mark_is_a_reported_gap(mark, settings):
    X = np.random.default_rng(0).normal(size=(300, 3))
    y = X[:, 0] + X[:, 1] > 0
    X[::20, 1] = np.nan
    marked = np.nan_to_num(X, nan=mark)
    expected = SFAClassifier(**settings).fit(X, y).predict_proba(X)
    with pytest.warns(UserWarning, match=r"in column 2 \(15 rows\)"):
        found = SFAClassifier(**settings).fit(marked, y)
    for model in (found, SFAClassifier(missing_values=mark, **settings).fit(marked, y)):
        np.testing.assert_allclose(model.predict_proba(marked), expected)


def test_far_values_that_tell_the_class_still_do():
    X, y = np.random.default_rng(0).normal(size=(300, 3)), np.arange(300) % 3
    X[y == 1, 0], X[y == 2, 0] = 999, -999
    with pytest.warns(UserWarning, match="marks for missing values"):
        assert SFAClassifier().fit(X[:150], y[:150]).score(X[150:], y[150:]) == 1


def test_a_given_mark_is_not_taken_for_the_number_of_a_category():
    X, y = table(120)
    expected, model = SFAClassifier().fit(X, y), SFAClassifier(missing_values=1).fit(X, y)
    new = X.assign(on=False)
    assert model.categories_ == expected.categories_
    assert np.mean(model.predict(new) == expected.predict(new)) > 0.9
    assert np.isnan(model.missing_marks_[0, [0, 3]]).all()


@pytest.mark.parametrize("estimator", [SFAClassifier(), SFARegressor()])
def test_groups_are_requested_under_metadata_routing(estimator):
    assert get_routing_for_object(estimator).consumes("fit", ["groups"]) == {"groups"}


def test_copy_groups_join_equal_rows_and_near_copies():
    rng = np.random.default_rng(0)
    X, specimen = rng.normal(size=(50, 6)), np.arange(150) % 50
    assert copy_groups(X) is None
    for noise in (0, 0.01):
        rows = pd.DataFrame(X[specimen] + noise * rng.normal(size=(150, 6)))
        for y in (None, specimen % 2):
            groups = copy_groups(rows.assign(kind=np.where(specimen % 3, "a", "b")), y)
            np.testing.assert_array_equal(groups[:, None] == groups, specimen[:, None] == specimen)


def test_the_rows_of_a_rare_category_are_no_copies():
    rng = np.random.default_rng(0)
    shop, price = np.arange(840) % 30, rng.normal(size=840)
    X = pd.DataFrame({"shop": [f"shop {i}" for i in shop], "price": price})
    y = rng.normal(size=30)[shop] + 0.5 * price + rng.normal(0, 0.3, 840)
    assert copy_groups(X[:240]) is None
    assert SFARegressor().fit(X[:240], y[:240]).left_out_error_ < 0.4
    assert SFAClassifier().fit(X[:240], y[:240] > 0).score(X[240:], y[240:] > 0) > 0.82


def test_a_table_in_which_only_one_row_differs():
    X = pd.DataFrame({"rare": [1.0] + [np.nan] * 63})
    for y in np.random.default_rng(0).normal(size=(5, 64)):
        np.testing.assert_allclose(SFARegressor().fit(X, y).predict(X[1:]), y.mean(), atol=0.1)
