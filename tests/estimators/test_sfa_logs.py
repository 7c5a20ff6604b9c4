"""Gaps, times, groups, weights and delays, against a literal loop over the valid pairs."""

import pickle

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest
from naive import assert_same_up_to_sign, expand, logistic_map, signal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import eigh
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sfa_tk.estimators import SFA

pytestmark = pytest.mark.usefixtures("short_batches")


def literal(x, ticks, groups, weights, degree=1, lag=1, delays=0, delay_step=1):
    """Return the deltas, the rows in use, their outputs, and the number of pairs."""
    good = ~np.isnan(x).any(axis=1) & (weights > 0)
    row_at = {(g, t): i for i, (g, t) in enumerate(zip(groups, ticks)) if good[i]}
    inputs = {
        (g, t): np.concatenate([x[row_at[g, t - k * delay_step]] for k in range(delays + 1)])
        for g, t in row_at
        if all((g, t - k) in row_at for k in range(delays * delay_step + 1))
    }
    z = dict(zip([row_at[key] for key in inputs], expand(np.array([*inputs.values()]), degree)))
    pairs = [(row_at[g, t], row_at[g, t + lag]) for g, t in inputs if (g, t + lag) in inputs]
    rows = sorted({i for pair in pairs for i in pair})
    steps = np.array([z[j] - z[i] for i, j in pairs])
    links = np.array([2 / (1 / weights[i] + 1 / weights[j]) for i, j in pairs])
    used = np.array([z[i] for i in rows])
    used -= np.average(used, axis=0, weights=weights[rows])
    B = used.T * weights[rows] @ used / weights[rows].sum() * len(rows) / (len(rows) - 1)
    deltas, vectors = eigh(steps.T * links @ steps / links.sum(), B)
    return deltas, rows, used @ vectors, len(pairs)


def messy_log(seed, rows=9000):
    """Three groups that take turns, with absent rows, NaNs, jitter and some weights of zero."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(rng.integers(3, size=rows), rng.choice([1, 1, 200], size=rows))[:rows]
    x, ticks = np.empty((rows, 2)), np.empty(rows, dtype=int)
    for group in range(3):
        own = np.cumsum(rng.choice([1, 2, 9], size=(groups == group).sum(), p=[0.94, 0.04, 0.02]))
        x[groups == group], ticks[groups == group] = signal(own[-1] + 1, 2, group)[own], own
    x[rng.random(x.shape) < 0.01] = np.nan
    weights = rng.uniform(0.2, 2, rows) * (rng.random(rows) > 0.01)
    return x, ticks, 60 * (ticks + rng.uniform(-0.15, 0.15, rows)), groups, weights


def in_pieces(model, x, marks):
    for rows in np.split(np.arange(len(x)), [1, 3, 4200, 4201, 4205, 8500, 8999]):
        model.partial_fit(x[rows], **{key: mark[rows] for key, mark in marks.items()})
        model = pickle.loads(pickle.dumps(model))
    return model


def on_dask(model, x, marks):
    with dask.config.set(scheduler="sync"):
        return model.fit(da.from_array(x, chunks=((2, 0, 1, 3000, len(x) - 3003), 1)), **marks)


WAYS = {"fit": lambda model, x, marks: model.fit(x, **marks), "pieces": in_pieces, "dask": on_dask}
SETTINGS = [{}, {"degree": 2, "lag": 3}, {"delays": 2, "degree": 2}]
SETTINGS += [{"delays": 2, "delay_step": 2, "lag": 2}]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_every_way_equals_the_literal_loop(way, settings):
    x, ticks, times, groups, weights = messy_log(len(settings))
    marks = {"times": times, "groups": groups, "sample_weight": weights}
    model = WAYS[way](SFA(**settings), x, marks)
    deltas, rows, expected, pairs = literal(x, ticks, groups, weights, **settings)
    assert (model.n_samples_used_, model.n_pairs_used_) == (len(rows), pairs)
    assert_array_equal(model.n_missing_, np.isnan(x).sum(axis=0))
    assert model.time_step_ == pytest.approx(60, rel=0.05)
    assert_allclose(model.delta_values_, deltas, rtol=1e-8)
    y = model.transform(x, times=times, groups=groups)
    assert_same_up_to_sign(y[rows], expected, 1e-6)
    covariance = np.cov(y[rows].T, x[rows].T, aweights=weights[rows])
    correlation = covariance / np.sqrt(np.outer(*2 * [covariance.diagonal()]))
    assert_allclose(model.correlations_, correlation[:-2, -2:], atol=1e-8)
    assert model.score(x, **marks) == pytest.approx(-deltas.mean(), rel=1e-3)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("degree", [1, 2])
def test_correlations_reach_beyond_the_principal_components(way, degree):
    x = signal(9000, 3) * [3, 3, 1] + 50
    x = np.column_stack([x, (x[:, 0] - 50) ** 2 / 100])
    x[::50, 0] = np.nan
    model = WAYS[way](SFA(2, degree=degree, n_pca=2), x, {})
    rows = ~np.isnan(x[:, 0])
    assert_allclose(model.correlations_, np.corrcoef(model.transform(x[rows]).T, x[rows].T)[:2, 2:])


@pytest.mark.parametrize("rows", [1, 3000])
@pytest.mark.parametrize("degree", [1, 2])
def test_a_row_with_nan_gives_nan_and_infinity_is_refused(rows, degree):
    model, x = SFA(degree=degree).fit(signal(200, 3)), signal(3000, 3)[:rows]
    expected = model.transform(x)
    x[::7, 1] = expected[::7] = np.nan
    assert_allclose(model.transform(x), expected, atol=1e-12)
    x[0, 2] = np.inf
    for method in (model.transform, model.fit, model.partial_fit, model.score):
        with pytest.raises(ValueError, match="infinity at row 1, column 3"):
            method(x)


def test_young_rows_take_the_first_complete_output_of_their_stretch():
    x = signal(60, 2)
    x[[20, 24, 57]] = np.nan
    frame = pd.DataFrame(x, pd.date_range("2020", periods=60, freq="h"), ["a", "b"]).drop(
        pd.Timestamp("2020-01-02 16:00")
    )
    model = SFA(1, delays=2, delay_step=2).set_output(transform="pandas").fit(frame)
    y = model.transform(frame)
    assert y.index.equals(frame.index)
    expected = np.full(60, np.nan)
    for first, last in [(0, 19), (25, 39), (41, 56)]:
        for t in range(first, last + 1):
            row = x[max(t, first + 4) - np.array([0, 2, 4])].ravel()
            expected[t] = (row - model.mean_) @ model.components_[0]
    assert_allclose(y["sfa0"], np.delete(expected, 40))
    with pytest.raises(ValueError, match="needs 5"):
        model.transform(frame[:4])


def test_dask_transform_with_delays_is_lazy_and_the_same():
    x, _, times, groups, _ = messy_log(0, 2000)
    model, marks = SFA(2, delays=3), {"times": times, "groups": groups}
    expected = model.fit_transform(x, **marks)
    lazy = model.transform(da.from_array(x, chunks=((2, 998, 1000), 1)), **marks)
    assert lazy.shape == expected.shape
    assert_allclose(lazy.compute(scheduler="sync"), expected, atol=1e-12)


X = signal(240, 3)
HOURS = pd.date_range("2021-03-25", periods=240, freq="h", tz="Europe/Berlin")
UNBROKEN = {
    "hours across a clock change": HOURS,
    "newest first": HOURS[::-1],
    "months": pd.date_range("2001", periods=240, freq="MS"),
    "periods": pd.period_range("2001", periods=240, freq="Q"),
    "business days": pd.bdate_range("2001", periods=240),
    "durations with jitter": pd.to_timedelta(np.arange(240) + np.cos(np.arange(240)) / 5, "ms"),
    "a coarse clock": HOURS.floor("D"),
    "one time": HOURS[np.zeros(240, dtype=int)],
    "unknown times": HOURS.where(np.arange(240) % 9 > 0),
    "ten megahertz": pd.date_range("2021", periods=240, freq="100ns"),
    "row numbers": pd.Index(np.arange(240) ** 2),
}


@pytest.mark.parametrize("index", UNBROKEN.values(), ids=UNBROKEN)
def test_an_index_without_absent_rows_changes_nothing(index):
    model = SFA(lag=2).fit(pd.DataFrame(X, index))
    assert_allclose(model.delta_values_, SFA(lag=2).fit(X).delta_values_)


@pytest.mark.filterwarnings("ignore:Only .* pairs")
@pytest.mark.parametrize("absent", [0.05, 0.6])
@pytest.mark.parametrize("index", ["hours across a clock change", "months", "newest first"])
def test_absent_rows_are_gaps(index, absent):
    kept = np.random.default_rng(1).random(240) > absent
    frame = pd.DataFrame(X, UNBROKEN[index])[kept]
    expected = SFA(lag=2).fit(np.where(kept[:, None], X, np.nan)).delta_values_
    assert_allclose(SFA(lag=2).fit(frame).delta_values_, expected)
    for times in (
        frame.index,
        frame.index.to_series(),
        [
            *map(
                str,
                frame.index.tz_localize(None)
                if index == "months"
                else frame.index.tz_convert(None),
            )
        ],
    ):
        assert_allclose(SFA(lag=2).fit(X[kept], times=times).delta_values_, expected)


def test_all_ways_to_say_where_sequences_part():
    batch, labels = X.reshape(6, 40, 3), np.repeat(list("fedcba"), 40)
    expected = SFA(delays=1).fit_transform(list(batch))
    assert_allclose(SFA(delays=1).fit_transform(batch), np.array(expected))
    restarting = np.tile(np.arange(40), 6)
    assert_allclose(SFA(delays=1).fit_transform(X, times=restarting), np.vstack(expected))
    pipeline = make_pipeline(StandardScaler(), SFA(delays=1))
    assert_allclose(pipeline.fit_transform(X, sfa__groups=labels), np.vstack(expected), atol=1e-9)


def test_days_name_groups():
    expected = SFA().fit(X.reshape(10, 24, 3)).delta_values_
    hours = pd.date_range("2021", periods=240, freq="h")
    for days in (hours.date, hours.floor("D"), hours.to_period("D")):
        assert_allclose(SFA().fit(X, groups=days).delta_values_, expected)


def test_an_index_that_leaves_no_output_is_ignored():
    with pytest.warns(UserWarning, match="index is ignored"):
        y = SFA(2, delays=10).fit_transform(pd.DataFrame(X, np.tile(HOURS[:10], 24)))
    assert_allclose(y, SFA(2, delays=10).fit_transform(X), atol=1e-9)


def test_an_index_that_leaves_no_pair_is_ignored():
    restarting = np.tile(HOURS[:10], 24)
    with pytest.warns(UserWarning, match="index is ignored"):
        model = SFA(lag=20).fit(pd.DataFrame(X, restarting))
    assert_allclose(model.delta_values_, SFA(lag=20).fit(X).delta_values_)
    with pytest.raises(ValueError, match="no pair"):
        SFA(lag=20).fit(X, times=np.tile(np.arange(10), 24))


def test_a_sequence_too_short_for_its_delays_gives_nan():
    frame = pd.DataFrame(X)
    short, _ = SFA(delays=3).set_output(transform="pandas").fit_transform([frame[:2], frame[2:]])
    assert short.isna().all(axis=None)


def test_a_weight_repeats_its_sequence_at_any_scale():
    a, b = X[:100], 3 * X[100:] ** 2
    expected = SFA().fit([a, a, a, b])
    for weights in ([3, 1], [np.full(100, 3e-9), np.full(140, 1e-9)]):
        model = SFA().fit([a, b], sample_weight=weights)
        # The variances are over n - 1, and the numbers of rows differ.
        assert_allclose(model.delta_values_ * 240 / 239, expected.delta_values_ * 440 / 439)


def test_what_costs_most_pairs_is_named():
    frame = pd.DataFrame(signal(1000, 3), columns=["a", "NMHC", "c"])
    frame.iloc[200:, 1] = frame.iloc[::40, 0] = np.nan
    with pytest.warns(UserWarning, match="Column 'NMHC' is missing in 800 rows"):
        SFA().fit(frame)
    with pytest.raises(ValueError, match=r"no pair.*Column 'NMHC'"):
        SFA().fit(frame[200:])
    with pytest.warns(UserWarning, match="Resample the rows"):
        SFA().fit(X, times=np.random.default_rng(0).exponential(size=240).cumsum())


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ({"times": np.arange(5)}, "times has shape"),
        ({"times": ["soon"] * 240}, "numbers or dates"),
        ({"times": np.full(240, np.inf)}, "infinite in row 1"),
        ({"groups": [1, 2]}, "groups has 2 labels"),
        ({"sample_weight": -np.ones(240)}, "at least 0"),
        ({"sample_weight": np.zeros(240)}, "zero"),
    ],
)
def test_bad_marks(marks, message):
    with pytest.raises(ValueError, match=message):
        SFA().fit(X, **marks)


def test_a_stream_that_is_mostly_gaps_waits_until_it_has_plenty():
    x = signal(30_000, 8)
    x[np.arange(30_000) % 400 > 2] = np.nan
    model = SFA(1, degree=2)
    for piece in np.array_split(x, 60):
        model.partial_fit(piece)
    with pytest.warns(UserWarning, match="Only 150 pairs"):
        whole = SFA(1, degree=2).fit(x)
        assert model.shrinkage_ == whole.shrinkage_ > 0
    assert_allclose(model.transform(x), whole.transform(x), atol=1e-8)


def test_the_force_that_drives_a_logistic_map():
    force = np.sin(0.0125 * np.arange(6000))
    w = logistic_map(3.6 + 0.13 * force)
    y = SFA(1, degree=2, delays=9).fit_transform(w[:, None])
    assert abs(np.corrcoef(y[:, 0], force)[0, 1]) > 0.98


@pytest.mark.parametrize("lag", [1, 4])
def test_timescales_of_autoregressive_sources(lag):
    # signal() mixes sources whose autocorrelations at one step are 0.97, 0.535 and 0.1.
    model = SFA(2, lag=lag).fit(signal(300_000, 3))
    assert_allclose(model.timescales_, -1 / np.log([0.97, 0.535]), rtol=0.03)
    assert SFA().fit(np.arange(50.0)[:, None] % 2).timescales_ == [0]
