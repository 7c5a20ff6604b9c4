"""The monitor as an estimator: its inputs, missing values, live use and its plot."""

import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plants import alarm_rate, assert_rounded, plant
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks
from threadpoolctl import threadpool_limits

from sfa_tk.core.monitor import watch
from sfa_tk.estimators import SFAMonitor
from sfa_tk.plots import plot_monitor

NAMES = ["flow", "level", "$p$", "heat", "speed", "load"]
NEEDS_ORDER = dict.fromkeys(
    [
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
        "check_sample_weight_equivalence_on_dense_data",
    ],
    "A row is judged together with the rows before it.",
)


@pytest.fixture
def monitor():
    return SFAMonitor().fit(plant(4000)[:1000])


@pytest.fixture
def new():
    return plant(4000)[1000:]


def logged(x):
    return pd.DataFrame(x, pd.date_range("2024-01-01", periods=len(x), freq="min"), NAMES)


# The checks fit a dozen rows, which are too few for a rate of 1%.
@estimator_checks.parametrize_with_checks(
    [SFAMonitor(0.4)], expected_failed_checks=lambda _: NEEDS_ORDER
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_columns_are_matched_by_name(new):
    log = logged(new[:600])
    monitor, turned = SFAMonitor().fit(log), log.iloc[:, ::-1]
    assert_allclose(monitor.score_samples(turned), monitor.score_samples(log))
    assert_allclose(monitor.contributions(turned)[NAMES], monitor.contributions(log))
    with pytest.raises(ValueError, match="flow"):
        monitor.predict(log.drop(columns="flow"))


@pytest.mark.parametrize("columns", [1, 6, 37])
def test_live_rows_equal_the_batch(columns, monkeypatch):
    monkeypatch.setattr(watch, "_BLOCK_CELLS", 2000)
    x = plant(700, 40)[:, :columns]
    monitor, x = SFAMonitor().fit(x[:400]), x[400:]
    x[np.random.default_rng(0).random(x.shape) < 0.1 / columns] = np.nan
    x[50:53], x[200:, 0] = np.nan, 3.0
    batch, live = monitor.statistics(x), []
    for i, row in enumerate(x):
        live.append(monitor.update(row))
        if i % 100 == 51:
            monitor = pickle.loads(pickle.dumps(monitor))
    for field in ("alarm", "kind", "missing"):
        assert_array_equal([getattr(report, field) for report in live], getattr(batch, field))
    assert_rounded([report.values for report in live], batch.values)
    parts = np.split(x, [1, 2, 3, 4, 51, 140, 141])
    found = [monitor.update(part, new_sequence=part is parts[0]).values for part in parts]
    assert_rounded(np.concatenate(found), batch.values)


def test_threads_give_the_same_statistics(monitor, new, monkeypatch):
    monkeypatch.setattr(watch, "_BLOCK_CELLS", 5000)
    new[200:, 1], new[300:1400, 1], new[1495:1505] = 0.5, np.nan, np.nan
    expected = monitor.update(new).values
    with threadpool_limits(2):
        assert_rounded(monitor.statistics(new).values, expected)


def test_concurrent_updates_lose_no_row(monitor, new):
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            found = sorted(pool.map(lambda _: monitor.update(new[0])["frozen"], range(300)))
    finally:
        sys.setswitchinterval(interval)
    assert_allclose(found, np.arange(300) / 4)


def test_a_weight_of_zero_leaves_a_row_out(new):
    weights = np.full(len(new), 3.0)
    weights[500:700], new[500:700] = 0, np.nan
    expected = SFAMonitor().fit(new)
    new[500:700] = 7.0
    weighted = SFAMonitor().fit(new, None, weights)
    assert_rounded(weighted.statistics(new).values, expected.statistics(new).values)
    weights[:1500] *= 100
    new[:1500, 0] += 1
    means = (
        SFAMonitor().fit(new, sample_weight=weights).compare(new, [f"x{i}" for i in range(6)])[1]
    )
    assert_allclose(means[0], np.average(new, axis=0, weights=weights), atol=0.01)


def test_weights_that_leave_only_the_last_rows():
    weights, rates = np.where(np.arange(1000) < 820, 1e-9, 1), []
    # False alarms come in runs, so the rate holds only as a mean over several fits.
    for x in [plant(4000)[1000:], *(plant(3000, seed=seed) for seed in range(1, 6))]:
        monitor = SFAMonitor().fit(x[:1000], sample_weight=weights)
        rates.append(alarm_rate(monitor, x[1000:]))
        assert alarm_rate(monitor, x[1000:] + 10 * x[:, 0].std() * np.eye(6)[0]) > 0.9
    assert np.mean(rates) < 0.01


def test_rows_that_are_blanked_on_purpose_raise_no_warning(monitor, new):
    rows, before = new[:300].copy(), monitor.n_samples_used_
    rows[100:] = np.nan
    assert monitor.partial_fit(rows).n_samples_used_ == before + 98
    rows[100:, 1:] = new[100:300, 1:]
    with pytest.warns(UserWarning, match="missing in 200 rows"):
        monitor.partial_fit(rows)


def test_a_reused_buffer_and_a_refused_row_change_nothing(monitor, new):
    buffer, found = np.empty(6), []
    for row in new[:10]:
        buffer[:] = row
        found.append(monitor.update(buffer).values)
        monitor.predict(new[500:505])
        with pytest.raises(ValueError, match="infinity"):
            monitor.update([np.inf, *row[1:]], new_sequence=True)
        with pytest.raises(ValueError, match="5 features"):
            monitor.update(row[1:])
    assert_rounded(found, monitor.statistics(new[:10]).values)


def test_live_rows_with_names_and_times(new):
    log = logged(new[:600])
    monitor, log = SFAMonitor().fit(log[:500]), log[500:].drop(log.index[[520, 530, 531]])
    expected = monitor.statistics(log).values
    for feed in (
        lambda i, **start: monitor.update(log.iloc[i : i + 1], **start).values[0],
        lambda i, **start: monitor.update(log.iloc[i].iloc[::-1], **start).values,
        lambda i, **start: monitor.update(dict(log.iloc[i]), times=log.index[i], **start).values,
        lambda i, **start: monitor.update(log.to_numpy()[i], times=log.index[i], **start).values,
    ):
        assert_rounded([feed(i, new_sequence=i == 0) for i in range(len(log))], expected)
    with pytest.raises(ValueError, match="lacks"):
        monitor.update({"flow": 1.0})


def test_a_missing_value_never_reads_as_normal(monitor, new):
    x = new[:100]
    x[10, 2] = x[20] = x[30, 2] = np.nan
    x[30, 4] += 10
    report, rows = monitor.statistics(x), [9, 10, 20, 30]
    assert monitor.predict(x)[rows].tolist() == [1, 0, 0, -1]
    assert_array_equal(np.sign(monitor.decision_function(x)[rows]), [1, np.nan, np.nan, -1])
    assert report.kind[rows].tolist() == ["normal", "missing", "missing", "dynamics"]
    assert report.missing[rows].tolist() == [0, 1, 6, 1]
    assert np.isnan(report.score[rows]).tolist() == [False, False, True, False]
    assert_array_equal(np.isnan(monitor.contributions(x)), np.isnan(x))


@pytest.mark.parametrize("kind", ["plain", "collinear"])
def test_missing_values_and_starts_raise_no_false_alarms(kind):
    x = plant(4000, kind=kind, slowest=0.98)
    monitor, x = SFAMonitor().fit(x[:2000]), x[2000:]
    allowed = alarm_rate(monitor, x) + 0.003
    assert alarm_rate(monitor, x, groups=np.arange(len(x)) // 3) <= allowed
    scattered = np.random.default_rng(0).random(x.shape) < 0.1
    outages = (np.arange(len(x))[:, None] % 100 < 80) & (np.arange(6) < 3)
    for missing in (scattered, outages):
        assert alarm_rate(monitor, np.where(missing, np.nan, x)) <= allowed


def test_gaps_times_groups_and_lists_agree(new):
    # These gaps are long enough for the running averages to fade.
    x, kept = new[:1500], np.arange(1500) % 500 < 190
    pieces, times = np.split(x[kept], 3), np.flatnonzero(kept)
    holed = np.where(kept[:, None], x, np.nan)
    expected = SFAMonitor().fit(holed)
    scores = expected.score_samples(holed)[kept]
    interleaved = np.argsort(times % 500, kind="stable")
    for X, marks, order in [
        (x[kept], {"times": times}, slice(None)),
        (logged(x)[kept], {}, slice(None)),
        (x[kept][interleaved], {"groups": times[interleaved] // 500}, interleaved),
        (pieces, {}, slice(None)),
        (np.array(pieces), {}, slice(None)),
    ]:
        monitor = SFAMonitor().fit(X, **marks)
        assert monitor.n_samples_used_ == 3 * 188
        assert_allclose(monitor.limits_, expected.limits_, rtol=1e-6)
        assert_allclose(np.hstack(monitor.score_samples(X, **marks)), scores[order], rtol=1e-6)


def test_episodes_stay_within_their_sequence(monitor, new):
    x = new[:40]
    x[:, 0] += 30
    told = [(e.group, e.first_row, e.last_row) for e in monitor.episodes(x, groups=[*"ab"] * 20)]
    assert told == [("a", 0, 38), ("b", 1, 39)]
    told = [(e.group, e.start, e.end) for e in monitor.episodes([x[:30], x[:0], x[30:]])]
    assert told == [(0, 0, 29), (2, 0, 9)]


def test_frames_keep_their_names_and_times(new):
    log = logged(new[:1200])
    monitor, log = SFAMonitor().fit(log[:1000]), log[1000:].copy()
    log.iloc[150:, 1] += 10
    blame, episode = monitor.contributions(log), monitor.episodes(log)[-1]
    assert blame.index.equals(log.index)
    assert blame[150:].mean().idxmax() == episode.sensors[0] == "level"
    assert (episode.start, episode.end, episode.first_row) == (log.index[150], log.index[-1], 150)
    table = pd.DataFrame(monitor.statistics(log).as_dict())
    assert_array_equal(table["alarm"], monitor.predict(log) == -1)


def test_too_few_rows_say_how_many_are_needed(monitor, new):
    limits = monitor.limits_
    with pytest.raises(ValueError, match="at least 52"):
        monitor.fit(new[:51, :3])
    with pytest.raises(ValueError, match="at least 82"):
        monitor.fit(plant(81, 40))
    new[:, 4] = np.nan
    with pytest.raises(ValueError, match="Column 5"):
        monitor.fit(new)
    assert monitor.limits_ is limits
    assert monitor.n_features_in_ == 6
    monitor.fit(new[:52, :3]).fit(plant(82, 40))


@pytest.mark.parametrize("rate", [0, 1, 5, -0.1, "1%", np.nan])
def test_bad_rates(rate, new):
    with pytest.raises((ValueError, TypeError), match="false_alarm_rate"):
        SFAMonitor(rate).fit(new)


@pytest.mark.parametrize("method", ["update", "statistics", "contributions", "episodes"])
def test_not_fitted(method, new):
    with pytest.raises(NotFittedError):
        getattr(SFAMonitor(), method)(new)


def test_scoring_holds_only_a_block_at_a_time(monkeypatch):
    monkeypatch.setattr(watch, "_BLOCK_CELLS", 10_000)
    x = plant(10_000, 40)
    monitor = SFAMonitor().fit(x[:500])
    tracemalloc.start()
    with threadpool_limits(1):  # Each further thread holds a block of its own.
        monitor.predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2


def test_the_plot_keeps_a_single_alarm_in_a_long_record(new):
    log = logged(np.tile(new, (2, 1)))
    monitor = SFAMonitor().fit(log[:1000])
    log.iloc[4001, 2] += 100
    log.iloc[10:20] = np.nan
    figure = plot_monitor(monitor, log, sensors=3)
    figure.draw_without_rendering()
    top, _, first, *others = figure.axes
    assert (first.get_title("left"), len(others)) == (r"\$p\$", 2)
    expected, actual = (line.get_ydata() for line in first.lines)
    assert np.nanmax(actual) == log.iloc[4001, 2] > 10 * np.nanmax(expected)
    dynamics, missing = (top.lines[i].get_xdata() for i in (1, 3))
    assert np.abs(dynamics - log.index[4001].asm8).min() < np.timedelta64(4, "m")
    assert log.index[7] <= missing.min() < missing.max() < log.index[20]


def test_what_spoils_the_training_data_is_named(new):
    new[500, 1] = -9999
    with pytest.warns(UserWarning, match="-9999 in column 2"):
        monitor = SFAMonitor().fit(new)
    assert monitor.predict(new)[500] == 0
    assert monitor.update(new[500]).kind == "missing"
    assert SFAMonitor(missing_values=None).fit(new).predict(new)[500] == -1
    new[500, 1] = 0
    new[::4, 1] = np.nan
    with pytest.warns(UserWarning, match="'level' is missing"):
        SFAMonitor().fit(logged(new))


def test_dask_arrays(monitor):
    x = pytest.importorskip("dask.array").from_array(plant(4000)[:1000], chunks=300)
    assert_array_equal(SFAMonitor().fit(x).score_samples(x), monitor.score_samples(x.compute()))
