"""A saved SFA is small, and goes on training if it was saved for that."""

import warnings

import numpy as np
import pytest
from naive import signal
from numpy.testing import assert_allclose
from saved_cases import assert_same

from sfa_tk.estimators import SFA, load_model, save_model


def test_a_file_holds_the_weights_and_not_the_sums(tmp_path):
    x = signal(2000, 20)
    model = SFA(2, degree=2).fit(x)
    save_model(model, tmp_path / "model")
    one_sum = 8 * model.components_.shape[1] ** 2
    assert (tmp_path / "model").stat().st_size < one_sum / 20
    loaded = load_model(tmp_path / "model")
    assert_same(loaded.quadratic_forms()[0], model.quadratic_forms()[0])
    assert loaded.score(x[:500]) == pytest.approx(model.score(x[:500]))
    with pytest.raises(ValueError, match="resumable=True"):
        loaded.partial_fit(x)
    for closed in (loaded, SFA(2, degree=2, n_pca=3).fit(x)):
        with pytest.raises(ValueError, match="Leave out resumable"):
            save_model(closed, tmp_path / "model", resumable=True)


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize(
    "settings", [{}, {"degree": 2, "lag": 3}, {"degree": 2, "delays": 1, "n_pca": 3}]
)
def test_training_goes_on_from_a_file_after_every_chunk(settings, marked, tmp_path):
    rng, rows = np.random.default_rng(0), 9500
    x = signal(rows, 3).astype(np.float32)
    x[:5000, 2], x[[700, 4999], 0] = 1.0, np.nan
    marks = {
        "times": 0.5 * np.cumsum(1 + (rng.random(rows) < 0.01)),
        "groups": np.array(["left", "right"])[np.arange(rows) // 400 % 2],
        "sample_weight": rng.random(rows) + 0.5,
    }
    resumed, straight = SFA(2, **settings), SFA(2, **settings)
    for chunk in np.split(np.arange(rows), [1, 60, 5000, 5100, 5200]):
        more = {key: mark[chunk] for key, mark in marks.items() if marked}
        for model in (resumed, straight):
            model.partial_fit(x[chunk], new_sequence=chunk[0] == 5100, **more)
        save_model(resumed, tmp_path / "state", resumable=True)
        resumed = load_model(tmp_path / "state")
    assert_same(resumed.transform(x), straight.transform(x), atol=1e-9)
    assert (resumed.n_pairs_used_, resumed.n_missing_.tolist()) == (
        straight.n_pairs_used_,
        [2, 0, 0],
    )


def test_a_model_without_a_solution_is_saved_only_to_go_on(tmp_path):
    with pytest.raises(ValueError, match="no solution"):
        save_model(SFA().partial_fit([[1.0, 2.0]]), tmp_path / "model")


def test_marks_and_a_second_interval_are_remembered(tmp_path):
    x, times = signal(25_000, 2), np.r_[:5000, 5000 + 60 * np.arange(20_000)]
    x[::40, 0] = -9999
    model = SFA(1, degree=2)
    for rows in np.split(np.arange(25_000), 5):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            save_model(
                model.partial_fit(x[rows], times=times[rows]), tmp_path / "m", resumable=True
            )
        model = load_model(tmp_path / "m")
    expected = SFA(1, degree=2, missing_values=-9999).fit(x, times=times)
    assert model.time_step_ == expected.time_step_ == 60
    assert_allclose(model.transform(x), expected.transform(x), atol=1e-3)
