import dask
import dask.array as da
import numpy as np
import pytest
from naive import signal
from numpy.testing import assert_allclose

from sfa_tk.estimators import SFA

pytestmark = pytest.mark.usefixtures("short_batches")

CHUNKS = ((1, 2, 0, 9000, 1, 996, 2000), (2, 2))


@pytest.mark.parametrize(
    "settings", [{}, {"lag": 5}, {"degree": 2}, {"degree": 3, "lag": 2, "n_pca": 3}]
)
def test_a_cluster_gives_the_in_memory_result(cluster, settings):
    x = signal(12_000, 4) + 1e4
    X = da.from_array(x, chunks=CHUNKS)
    expected, model = SFA(3, **settings).fit(x), SFA(3, **settings).fit(X)
    assert_allclose(model.delta_values_, expected.delta_values_, rtol=1e-9)
    assert_allclose(model.transform(X).compute(), expected.transform(x), atol=1e-7)


def test_dask_pieces_continue_a_sequence():
    x = signal(3000, 3)
    model = SFA(degree=2, lag=2).partial_fit(x[:10])
    with dask.config.set(scheduler="threads"):
        model.partial_fit(da.from_array(x[10:2900], chunks=700)).partial_fit(x[2900:])
    assert_allclose(model.transform(x), SFA(degree=2, lag=2).fit_transform(x), atol=1e-7)


def test_transform_is_lazy_and_names_a_bad_block():
    x = signal(100, 3)
    model = SFA(2).fit(x)
    x[53, 1] = np.inf
    y = model.transform(da.from_array(x, chunks=25))
    assert y.shape == (100, 2)
    with pytest.raises(ValueError, match="block 3 of X contains infinity at row 4, column 2"):
        y.compute(scheduler="sync")


def test_progress_bars(cluster, capsys):
    X = da.from_array(signal(100, 3), chunks=25)
    SFA(verbose=True).fit(X)
    assert "100%" in capsys.readouterr().out
    with dask.config.set(scheduler="sync"):
        SFA(verbose=True).fit(X)
    assert "100%" in capsys.readouterr().out
