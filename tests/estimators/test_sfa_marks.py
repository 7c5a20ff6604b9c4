"""Marks for missing values are known by the evidence, and real states stay data."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from naive import HIDDEN_SINE, T, agreement, signal
from numpy.testing import assert_allclose, assert_array_equal

import sfa_tk as tk
from sfa_tk.estimators import SFA

X = signal(12_000, 3) + 20


def marked(mark, share, column=0, x=X):
    """Return the rows with marks, and the same rows with NaN in their place."""
    cells = np.zeros(x.shape, dtype=bool)
    cells[np.random.default_rng(1).permutation(len(x))[: round(share * len(x))], column] = True
    return np.where(cells, mark, x), np.where(cells, np.nan, x)


def in_pieces(model, x):
    for piece in np.array_split(x, 5):
        model.partial_fit(piece)
    assert model.n_components_
    return model


WAYS = {
    "fit": SFA.fit,
    "few rows": lambda model, x: model.set_params(degree=3, delays=1).fit(x[:300]),
    "frame": lambda model, x: model.fit(pd.DataFrame(x)),
    "pieces": in_pieces,
    "dask": lambda model, x: model.set_params(degree=2).fit(da.from_array(x, chunks=5000)),
}


@pytest.mark.usefixtures("short_batches")
@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_a_mark_is_a_reported_gap(way):
    x, gappy = marked(-9999, 0.03)
    with pytest.warns(UserWarning, match=r"-9999 in column (1|'0') \(\d+ rows\)"):
        model = way(SFA(2), x)
    expected = way(SFA(2), gappy)
    assert_array_equal(model.n_missing_, expected.n_missing_)
    assert_allclose(model.transform(x), expected.transform(gappy), atol=1e-8)
    assert model.score(x) == pytest.approx(expected.score(gappy))


@pytest.mark.filterwarnings("ignore:Only .* pairs")
@pytest.mark.parametrize("share", [1 / 12_000, 0.005, 0.3, 0.9])
@pytest.mark.parametrize("mark", [-7999, 999.9, 65535, 9.97e36])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_any_value_at_any_share(mark, share, dtype):
    x, gappy = (rows.astype(dtype) for rows in marked(mark, share))
    with pytest.warns(UserWarning, match="marks for missing values"):
        model = SFA().fit(x)
    assert_allclose(model.delta_values_, SFA().fit(gappy).delta_values_)


def test_several_marks_in_a_column_and_one_mark_in_several():
    x = X * [1, 1, 100]
    x[::50, 0], x[1::50, 0], x[2::50, 0], x[3::50, 2] = -9999, -999, 9999, -999
    with pytest.warns(UserWarning, match="-999 in column 3"):
        model = SFA().fit(x)
    assert model.n_missing_.tolist() == [720, 0, 240]
    # The second column had no mark in training, but the number is far from it too.
    assert np.isnan(model.transform([[20, -9999, 2000]])).all()


@pytest.mark.parametrize("levels", [[0, 1], [1, 2, 3, 4, 5], [0] * 50 + [0.2, 0.4, 3]])
def test_a_mark_among_few_levels(levels):
    column = np.random.default_rng(0).choice(levels, len(X))
    with pytest.warns(UserWarning, match="-9999 in column 4"):
        assert SFA().fit(marked(-9999, 0.01, 3, np.c_[X, column])[0]).n_missing_[3] == 120


def test_a_negative_mark_beside_a_wide_column():
    x, gappy = marked(-200, 0.05, 0, np.c_[np.round(300 * np.abs(X[:, 0] - 20)), X[:, 1:]])
    with pytest.warns(UserWarning, match="-200 in column 1"):
        assert_allclose(SFA().fit(x).delta_values_, SFA().fit(gappy).delta_values_)


def test_a_mark_beyond_the_readings_of_a_failing_sensor():
    x = X.copy()
    x[100:120, 0], x[120:400, 0] = -240 + np.arange(20) // 2, -7999
    with pytest.warns(UserWarning, match="-7999"):
        assert SFA().fit(x).n_missing_[0] == 280


RARE = np.arange(len(X)) % 4000 < 20
DATA = {
    "a pump at rest": np.where(RARE, 0, 1450 + X[:, 0]),
    "a pump at rest just below zero": np.where(RARE, -1.3237, X[:, 0]),
    "a rare state": X[:, 0] + 1000 * RARE + np.cos(np.arange(len(X))) * RARE,
    "a rare state in whole numbers": np.round(X[:, 0] + 1000 * RARE),
    "a flag with some imputed shares": np.where(X[:, 0] > 21, 1, RARE * X[:, 0] / 1000),
    "a rare flag": 100.0 * RARE,
    "a long tail": np.random.default_rng(0).lognormal(0, 2, len(X)),
    "a sensor at its limit": np.minimum(X[:, 0], 21),
}


@pytest.mark.parametrize("column", DATA.values(), ids=DATA)
def test_real_values_stay_data(column):
    assert SFA().fit(np.column_stack([X[:, 1:], column])).n_samples_used_ == len(X)


def test_a_mark_beside_a_pump_at_rest():
    x, gappy = marked(-9999, 0.01, 0, np.c_[DATA["a pump at rest"], X[:, 1:]])
    with pytest.warns(UserWarning, match="-9999"):
        assert_allclose(SFA().fit(x).delta_values_, SFA().fit(gappy).delta_values_)


def test_few_rows_of_many_columns_bring_no_mark_by_chance():
    x = np.random.default_rng(0).normal(size=(4, 3000))
    assert SFA(1).fit(x).n_samples_used_ == 4


def test_the_user_may_say_what_the_marks_are():
    x, gappy = marked(20.5, 0.03)
    assert_allclose(SFA(missing_values=20.5).fit(x).transform(x), SFA().fit_transform(gappy))
    assert SFA(missing_values=None).fit(marked(-9999, 0.03)[0]).n_samples_used_ == len(X)
    with pytest.raises(ValueError, match="missing_values must be"):
        SFA(missing_values="Bad").fit(x)


@pytest.mark.filterwarnings("ignore:Only .* pairs")
def test_a_chunk_that_holds_nothing_but_marks():
    dead = np.where([True, False, False], -9999, X)
    with pytest.warns(UserWarning, match="-9999"):
        assert SFA().partial_fit(X).partial_fit(dead).n_missing_[0] == len(X)
    with pytest.raises(ValueError, match="earlier chunks took for data: -9999"):
        SFA().partial_fit(dead).partial_fit(X)


def test_a_state_far_from_the_earlier_chunks_is_data():
    model = SFA()
    for chunk in (X, X + 1000, np.random.default_rng(0).standard_cauchy(X.shape) / 1e6, X):
        model.partial_fit(chunk)
    assert model.n_samples_used_ == 4 * len(X)


@pytest.mark.filterwarnings("ignore:X has marks")
@pytest.mark.parametrize("degree", [2, 3, 4, 5])
@pytest.mark.parametrize("value", [-60, -999, 1e6, 1e30])
@pytest.mark.parametrize("cells", [[2500], [2500, 2501, 4000]])
def test_high_degrees_survive_far_values(degree, value, cells):
    x = HIDDEN_SINE.copy()
    x[cells, 0] = value
    y = SFA(1, degree=degree).fit_transform(x)
    assert agreement(np.delete(y, cells), np.delete(np.sin(T), cells)) > 0.99


def test_spikes_of_many_sizes_are_named():
    x = X.copy()
    x[::1000, 1] = 1000 + np.arange(12)
    with pytest.warns(UserWarning, match="spikes.*1011 in column 2"):
        SFA().fit(x)
    x[::1000, 1] *= 1e20
    with pytest.raises(ValueError, match="spikes"):
        SFA().fit(x)


@pytest.mark.parametrize("function", [tk.sfa1, tk.sfa2])
def test_the_toolkit_refuses_a_mark_unless_it_is_literal(function):
    x = marked(-9999, 0.03)[0]
    with pytest.raises(ValueError, match=r"-9999 at row \d+, column 1"):
        function(x)
    assert len(function(x, opts={"literal": 1})[0]) == len(x)


@pytest.mark.parametrize("degree", [1, 2])
def test_masks_at_the_ends_of_dask_blocks(degree):
    x = np.ma.masked_array(X.copy())
    x[[3999, 8000], 0] = np.ma.masked
    model = SFA(degree=degree, lag=2).fit(da.from_array(x, chunks=(4000, 3)))
    assert_allclose(model.delta_values_, SFA(degree=degree, lag=2).fit(x).delta_values_)
    assert model.n_missing_[0] == 2


@pytest.mark.parametrize("library", ["pyarrow", "polars"])
def test_nulls_in_a_dictionary_column(library):
    pa = pytest.importorskip("pyarrow")
    values = pd.Series(X[:300, 0].round()).mask(np.arange(300) % 7 == 0)
    encoded = pa.chunked_array([pa.array(values).dictionary_encode()])
    table = pa.table({"a": encoded, "b": X[:300, 1]})
    labels = pa.chunked_array([pa.array(["u", None, "v"] * 100).dictionary_encode()])
    if library == "polars":
        table, labels = map(pytest.importorskip("polars").from_arrow, (table, labels))
    assert SFA().fit(table).n_missing_.tolist() == [43, 0]
    with pytest.raises(ValueError, match="no usable label in row 2"):
        SFA().fit(X[:300], groups=labels)
