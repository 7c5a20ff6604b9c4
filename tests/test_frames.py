"""Every kind of data frame, in the toolkit and in the estimators."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pytest
from naive import blobs
from numpy.testing import assert_allclose, assert_array_equal

import sfa_tk as tk

X, LABELS = blobs(150, 3, 3)
NAMES = ["a", "é", "c"]
TABLE = pd.DataFrame(X, columns=NAMES)


def library(name):
    return pytest.importorskip(name)


def on_dask(frame):
    return library("dask.dataframe").from_pandas(frame, npartitions=3)


def labelled_array(frame):
    return library("xarray").DataArray(frame, dims=("time", "sensor"))


KINDS = {
    "pandas": lambda frame: frame,
    "numbered": lambda frame: frame.rename(columns={"a": 0, "é": 1, "c": 2}),
    "polars": lambda frame: library("polars").from_pandas(frame),
    "arrow": lambda frame: library("pyarrow").table(frame),
    "arrow batch": lambda frame: library("pyarrow").RecordBatch.from_pandas(frame),
    "xarray": labelled_array,
    "dask": on_dask,
    "xarray on dask": lambda frame: library("dask") and labelled_array(frame).chunk({"time": 60}),
}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def through_a_file(train, test, folder):
    tk.sfa_save(tk.sfa2(train)[1], folder / "model")
    return tk.sfa_execute(tk.sfa_load(folder / "model"), test)


def two_chunks(first, second, _):
    hdl = tk.sfa1_create(None)
    tk.sfa_step(hdl, first, "preprocessing")
    tk.sfa_step(hdl, second)
    tk.sfa_step(hdl, [], "sfa")
    return hdl.SF


def covariance(first, second, _):
    h = tk.lcov_create(3)
    tk.lcov_update(h, first)
    tk.lcov_update(h, second)
    tk.lcov_fix(h)
    return h.COV_MTX


def posteriors(train, test, _):
    hdg = tk.gaussCreate(3, 3)
    tk.gaussClassifier(hdg, train, LABELS)
    return tk.gaussClassifier(hdg, test, None, "apply")[1]


def classified(train, test, _):
    # With classes of one size, the later outputs share one eigenvalue, and any rotation is right.
    return tk.sfa_classify(train, LABELS, test, LABELS, {"verbose": 0}).ytst[:, :3]


def folded(train, test, _):
    return tk.sfm_execute(tk.sfm_train(train, LABELS, {"tol": 0.1}), test)


@each_kind
def test_the_toolkit_matches_columns_by_name(kind, tmp_path):
    for call in (through_a_file, two_chunks, covariance, posteriors, classified, folded):
        result = call(kind(TABLE), kind(TABLE[["c", "a", "é"]]), tmp_path)
        assert_allclose(result, call(X, X, tmp_path), atol=1e-7, err_msg=call.__name__)
    with pytest.raises(ValueError, match=r"It lacks \['(c|2)'\]. Training did not have \['d'\]"):
        classified(kind(TABLE), kind(TABLE.rename(columns={"c": "d"})), None)


def test_numbered_columns_never_stand_in_for_named_ones():
    for train, test in [(TABLE, pd.DataFrame(X)), (pd.DataFrame(X), TABLE)]:
        with pytest.raises(ValueError, match="but training had"):
            classified(train, test, None)
    as_text = pd.DataFrame(X).rename(columns=str).iloc[:, ::-1]
    assert_allclose(classified(pd.DataFrame(X), as_text, None), classified(X, X, None), atol=1e-9)


def test_repeated_names_must_keep_their_order():
    twice = TABLE.set_axis(["a", "a", "c"], axis=1)
    y, hdl = tk.sfa1(twice)
    assert_allclose(tk.sfa_execute(hdl, twice), y)
    with pytest.raises(ValueError, match="Names that repeat"):
        tk.sfa_execute(hdl, twice.iloc[:, ::-1])


def test_one_row_is_matched_by_name():
    y, hdl = tk.sfa2(TABLE)
    moved = TABLE.iloc[:, ::-1]
    for row in (moved.iloc[4], labelled_array(moved)[4]):
        assert_allclose(tk.sfa_execute(hdl, row), y[4], atol=1e-9)


def test_an_index_stored_in_an_arrow_table_is_no_feature():
    table = library("pyarrow").table(TABLE.set_index(np.arange(150) ** 2))
    assert table.num_columns == 4
    assert_allclose(tk.sfa1(table)[0], tk.sfa1(X)[0], atol=1e-9)


def package():
    return library("sklearn") and library("sfa_tk.estimators")


def estimators():
    module = package()
    classifier = module.SFAClassifier(1)
    folding = module.SpaceFolding(tol=0.1)
    return module.SFA(degree=2), classifier, folding, module.ParametricBootstrap(classifier, 10)


@each_kind
@pytest.mark.filterwarnings("error:X (has|does not have valid) feature names")
def test_estimators_match_columns_by_name(kind):
    for estimator in estimators():
        expected = estimator.fit(X, LABELS).transform(X)
        result = estimator.fit(kind(TABLE), LABELS).transform(kind(TABLE))
        assert_allclose(result, expected, atol=1e-7)
        names = getattr(estimator, "feature_names_in_", None)
        assert names is None if kind is KINDS["numbered"] else names.tolist() == NAMES
        assert_allclose(estimator.transform(kind(TABLE[["c", "a", "é"]])), expected, atol=1e-7)
        with pytest.raises(ValueError, match=r"Training did not have \['d'\]"):
            estimator.transform(kind(TABLE.rename(columns={"c": "d"})))


@each_kind
def test_a_list_of_frames_is_a_list_of_sequences(kind):
    model, parts = estimators()[0], [TABLE[:90], TABLE[90:]]
    expected = model.fit([X[:90], X[90:]]).transform(X[90:])
    result = model.fit([kind(parts[0]), kind(parts[1].iloc[:, ::-1])]).transform(
        [*map(kind, parts)]
    )
    assert_allclose(result[1], expected, atol=1e-7)
    with pytest.raises(ValueError, match=r"(?s)X\[1\].*It lacks"):
        model.fit([kind(TABLE), kind(TABLE.iloc[:, 1:])])


def test_names_on_one_side_only():
    model = estimators()[0].fit(TABLE)
    with pytest.warns(UserWarning, match="fitted with feature names"):
        model.transform(X)
    with pytest.raises(ValueError, match="but training had"):
        model.transform(pd.DataFrame(X))
    with pytest.warns(UserWarning, match="fitted without feature names"):
        model.fit(pd.DataFrame(X)).fit(X).transform(TABLE)


def test_a_dask_frame_stays_lazy_and_may_mix_dtypes():
    mixed = TABLE.round().astype({"a": "Int64", "c": np.float32})
    frame, model = on_dask(mixed.assign(y=LABELS)), estimators()[1]
    predicted = model.fit(frame[NAMES], frame["y"]).predict(frame[NAMES])
    assert predicted.chunks == ((50, 50, 50),)
    assert_array_equal(predicted.compute(), model.fit(X.round(), LABELS).predict(X.round()))


DAYS = pd.date_range("2024-01-01", periods=150)
NOT_FEATURES = {
    "dates": DAYS,
    "zoned dates": DAYS.tz_localize("UTC"),
    "days": DAYS.date,
    "durations": DAYS - DAYS[0],
    "digits": [str(number) for number in range(150)],
    "categories": pd.Categorical(["1", "2"] * 75),
}


@pytest.mark.parametrize("kind", ["pandas", "polars", "arrow", "arrow batch", "dask"])
def test_a_date_or_text_column_is_named(kind):
    for what, values in NOT_FEATURES.items():
        frame = KINDS[kind](TABLE.assign(odd=values))
        with pytest.raises(ValueError, match=r"x\['odd'\] must hold numbers"):
            tk.sfa1(frame)
        for estimator in estimators():
            text = what in ("digits", "categories") or (kind, what) == ("dask", "days")
            if text and type(estimator).__name__ == "SFAClassifier":
                continue  # It takes them as categories.
            with pytest.raises(ValueError, match=r"X\['odd'\] must hold numbers"):
                estimator.fit(frame, LABELS)


@pytest.mark.parametrize(
    "value", ["1.5", b"2", np.datetime64(5, "ns"), np.timedelta64(5, "ns"), datetime.time(3)]
)
def test_text_and_dates_among_objects_are_located(value):
    x = X.astype(object)
    x[7, 2] = value
    with pytest.raises(ValueError, match="at row 8, column 3"):
        tk.sfa1(x)
    for estimator in estimators():
        for form in (x, x.tolist()):
            with pytest.raises(ValueError, match="at row 8, column 3"):
                estimator.fit(form, LABELS)


def test_boxed_numbers_are_numbers_and_missing_ones_are_nan():
    x = X.astype(object)
    x[0, 0] = decimal.Decimal(X[0, 0])
    assert_allclose(tk.sfa1(x)[0], tk.sfa1(X)[0])
    for missing in (None, pd.NA):
        x[7, 2] = missing
        with pytest.raises(ValueError, match="NaN at row 8, column 3"):
            tk.sfa1(x)


def test_a_column_of_vectors_is_refused():
    with pytest.raises(ValueError, match=r"x\['v'\] holds several numbers per row"):
        tk.sfa1(library("polars").DataFrame({"a": X[:, 0], "v": X}))


@each_kind
def test_the_monitor_takes_frames(kind):
    monitor = package().SFAMonitor()
    expected = monitor.fit(X).score_samples(X)
    assert_allclose(monitor.fit(kind(TABLE)).score_samples(kind(TABLE)), expected, rtol=1e-6)
    assert_allclose(monitor.score_samples(kind(TABLE.iloc[:, ::-1])), expected, rtol=1e-6)
    with pytest.raises(ValueError, match="must hold numbers"):
        monitor.fit(kind(TABLE.assign(odd="1")))


@each_kind
def test_recordings_are_matched_by_name(kind):
    model = package().RecordingClassifier(virtual_patterns=0)
    parts = [TABLE[start : start + 12] for start in range(0, 48, 12)]
    arrays = [part.to_numpy() for part in parts]
    expected = model.fit(arrays, [0, 1, 0, 1]).transform(arrays)
    model.fit([*map(kind, parts)], [0, 1, 0, 1])
    assert_allclose(model.transform([kind(p.iloc[:, ::-1]) for p in parts]), expected, atol=1e-5)
    with pytest.raises(ValueError, match="must hold numbers"):
        model.fit([kind(part.assign(odd="1")) for part in parts], [0, 1, 0, 1])
