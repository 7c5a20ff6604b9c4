import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from naive import assert_same_up_to_sign, assert_white, have_partners, signal, slow_features
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from sfa_tk.estimators import SFA

pytestmark = pytest.mark.usefixtures("short_batches")

ORDER_MATTERS = {
    "check_sample_weight_equivalence_on_dense_data": "repeating a row adds a difference of zero"
}


@estimator_checks.parametrize_with_checks(
    [SFA(), SFA(degree=2)], expected_failed_checks=lambda _: ORDER_MATTERS
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ],
)
def test_feature_name_checks(check):
    getattr(estimator_checks, check)("SFA", SFA())


@pytest.mark.parametrize("degree", [1, 2, 3, 4])
@pytest.mark.parametrize("lag", [1, 3])
@pytest.mark.parametrize("lengths", [[600], [20_001], [300, 1, 0, 2, 9000, 40, 3]])
def test_equals_the_literal_computation(degree, lag, lengths):
    sequences = np.split(signal(sum(lengths), 3), np.cumsum(lengths)[:-1])
    model = SFA(degree=degree, lag=lag)
    y = np.vstack(model.fit_transform(sequences))
    deltas, expected = slow_features(sequences, degree, lag)
    assert_allclose(model.delta_values_, deltas, rtol=1e-9)
    assert_same_up_to_sign(y, expected, 1e-6)
    assert_white(y[have_partners(sequences, lag)])


@pytest.mark.parametrize("degree", [1, 2])
def test_n_pca_is_pca_first(degree):
    x = signal(2000, 6)
    expected = slow_features([PCA(3).fit_transform(x)], degree)[1]
    assert_same_up_to_sign(SFA(degree=degree, n_pca=3).fit_transform(x), expected)


def test_one_row_is_treated_like_many():
    x = signal(200, 3)
    model = SFA(2).fit(x)
    assert_allclose(model.transform(x[:1]), model.transform(x)[:1])
    assert np.isnan(SFA(2, missing_values=x[0, 0]).fit(x).transform(x[:1])).all()
    with sklearn.config_context(transform_output="pandas"):
        assert list(model.transform(x[:1])) == ["sfa0", "sfa1"]
    assert list(model.set_output(transform="pandas").transform(x[:1])) == ["sfa0", "sfa1"]
    with pytest.raises(ValueError, match="an output needs 2"):
        SFA(delays=1).fit(x).transform(x[:1])


def hard_start(x):
    """The first rows say nothing of the rest: constant, then tiny, then one column missing."""
    x = x.copy()
    x[:5000] = 50.0
    x[5000:10_000] = 50.0 + 1e-6 * x[5000:10_000]
    x[10_000:15_000, 1] = 50.0
    return x


@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize(("lag", "n_pca"), [(1, None), (4, None), (2, 2)])
@pytest.mark.parametrize("prepare", [np.asarray, hard_start, PCA(whiten=True).fit_transform])
def test_pieces_give_what_the_whole_gives(degree, lag, n_pca, prepare):
    x = prepare(signal(30_000, 3))
    if n_pca:
        x = x * [3, 2, 1]
    whole = SFA(2, degree=degree, lag=lag, n_pca=n_pca).fit(x)
    pieces = SFA(2, degree=degree, lag=lag, n_pca=n_pca)
    cuts = [1, 2, 5, 5000, 5001, 10_000, 10_002, 15_000, *range(20_000, 25_000, 700), 29_999]
    for number, piece in enumerate(np.split(x, cuts)):
        pieces.partial_fit(piece)
        if number > 9:
            pieces.transform(piece)
    assert_allclose(pieces.delta_values_, whole.delta_values_, rtol=1e-6)
    assert_allclose(pieces.transform(x), whole.transform(x), atol=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_random_pieces_and_sequences(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.choice([1, 2, 3, 50, 1500], size=25)
    pieces = np.split(signal(lengths.sum(), 3, seed), np.cumsum(lengths)[:-1])
    model, sequences = SFA(degree=1 + seed % 2, lag=1 + seed % 4), []
    for piece in pieces:
        new = not sequences or rng.random() < 0.4
        model = pickle.loads(pickle.dumps(model.partial_fit(piece, new_sequence=new)))
        sequences.append(piece if new else np.vstack([sequences.pop(), piece]))
    assert_allclose(model.delta_values_, slow_features(sequences, model.degree, model.lag)[0])


def test_partial_fit_continues_fit_and_copies_its_input():
    x = signal(900, 3)
    model, buffer = SFA(degree=2).fit(x[:300]), np.empty((100, 3))
    for piece in np.split(x[300:], 6):
        buffer[:] = piece
        model.partial_fit(buffer)
    assert_allclose(model.transform(x), SFA(degree=2).fit_transform(x), atol=1e-8)


def test_linear_attributes_and_inverse():
    x = signal(500, 4) * [1e-6, 1, 1e6, 1]
    model = SFA().fit(x)
    y = model.transform(x)
    assert_allclose((x - model.mean_) @ model.components_.T, y, atol=1e-10)
    assert_allclose(model.delta_values_, (np.diff(y, axis=0) ** 2).mean(axis=0))
    assert_allclose(model.inverse_transform(y), x, rtol=1e-8)
    assert not hasattr(SFA(degree=2), "inverse_transform")


def test_delta_values_are_not_centred():
    ramp = np.arange(100.0)[:, None]
    assert_allclose(SFA().fit(ramp).delta_values_, 1 / ramp.var(ddof=1))


def test_quadratic_forms():
    x = signal(500, 4)
    model = SFA(3, degree=2, n_pca=3).fit(x)
    H, f, c = model.quadratic_forms()
    assert_allclose(np.einsum("ti,kij,tj->tk", x, H, x) / 2 + x @ f.T + c, model.transform(x))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rank_of_the_expansion_is_decided_at_rounding_level(dtype):
    t = np.linspace(0, 20, 3000)
    circle = (np.column_stack([np.cos(t), np.sin(t)]) + 100).astype(dtype)
    assert SFA(degree=2).fit(circle).n_components_ == 4
    with pytest.raises(ValueError, match="only 4 independent"):
        SFA(5, degree=2).fit(circle)


def test_a_faint_but_real_direction_is_kept():
    t = np.linspace(0, 20, 30_000)
    radius = 1 + 1e-5 * np.sin(t / 10)
    y = SFA(5, degree=2).fit_transform(radius[:, None] * np.c_[np.cos(9 * t), np.sin(9 * t)])
    assert abs(np.corrcoef(y[:, 0], radius)[0, 1]) > 0.999


def test_more_columns_than_rows():
    x = np.random.default_rng(0).normal(size=(30, 50_000))
    y = SFA().fit_transform(x)
    assert y.shape == (30, 29)
    assert_white(y)


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (SFA(4), signal(50, 3), "only 3 independent"),
        (SFA(n_pca=4), signal(50, 3), "n_pca must be a whole number from 1 to 3"),
        (SFA(n_pca=3), signal(50, 2)[:, [0, 1, 1]], "only 2 independent directions"),
        (SFA(lag=50), signal(50, 3), "lag=50"),
        (SFA(degree=0), signal(50, 3), "degree must be"),
        (SFA(degree=3), signal(200, 100), "Lower degree or n_pca"),
        (SFA(degree=2), np.ones((50, 3)), "constant"),
        (SFA(), [signal(50, 3), signal(50, 2)], r"X\[1\].*2 features"),
        (
            SFA(lag=2),
            [signal(50, 1), np.c_[[1, 2, 3, np.inf]]],
            r"X\[1\] contains infinity at row 4",
        ),
    ],
)
def test_bad_input_is_named_and_leaves_no_fit(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)
    assert not hasattr(model, "n_features_in_")
    with pytest.raises(NotFittedError):
        model.transform(X)


def test_a_refused_call_changes_nothing():
    x = signal(400, 3)
    model = SFA(degree=2).partial_fit(x[:200])
    for refused in (model.fit, model.partial_fit):
        with pytest.raises(ValueError, match="infinity at row 2, column 3"):
            refused(np.array([[1, 2, 3], [1, 2, np.inf]]))
    model.partial_fit(x[200:])
    assert_allclose(model.transform(x), SFA(degree=2).fit_transform(x), atol=1e-8)


def test_partial_fit_refuses_what_it_cannot_continue():
    x = signal(100, 3)
    for model in (SFA(degree=2, n_pca=2).fit(x), SFA().fit(x).set_params(lag=2)):
        with pytest.raises(ValueError, match="cannot continue"):
            model.partial_fit(x)


def test_sequences_of_frames_give_frames():
    frame = pd.DataFrame(signal(200, 3), columns=list("abc"))
    first, second = SFA(2).set_output(transform="pandas").fit_transform([frame[:80], frame[80:]])
    assert list(first.columns) == ["sfa0", "sfa1"]
    assert_array_equal(second.index, frame.index[80:])


def test_grid_search_finds_the_degree():
    t = np.linspace(0, 8 * np.pi, 4000)
    x = np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)])
    pipeline = make_pipeline(SFA(1), Ridge())
    search = GridSearchCV(pipeline, {"sfa__degree": [1, 2]}, cv=TimeSeriesSplit(3)).fit(
        x, np.sin(t)
    )
    assert search.best_params_ == {"sfa__degree": 2}
    assert search.best_score_ > 0.99


def test_progress_bar_reaches_its_end(capsys):
    SFA(degree=2, verbose=True).fit(signal(20_001, 3))
    assert capsys.readouterr().err.count("20001/20001") >= 2


def test_the_attributes_of_a_quadratic_model_give_its_outputs():
    X = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=0)
    model = SFA(4, degree=2).fit(X)
    u = (X - model.mean_) @ model.whitening_.T
    z = np.column_stack([u, *(u[:, i] * u[:, j] for i in range(3) for j in range(i, 3))])
    by_hand = (z - model.expansion_mean_) @ model.components_.T
    np.testing.assert_allclose(by_hand, model.transform(X), atol=1e-10)
