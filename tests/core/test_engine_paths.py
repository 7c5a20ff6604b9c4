"""Each fast path of the engine gives what the literal computation gives."""

import subprocess
import sys
import threading
from itertools import combinations

import naive
import numpy as np
import pytest
from naive import expand, signal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

from sfa_tk.core.algorithm import SlowSums, slow_polynomials
from sfa_tk.core.classes.neighbours import nearest
from sfa_tk.core.engine.accumulate import accumulate
from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.engine.graphs import FILTERS, Chain, Classes, ClassPairs
from sfa_tk.core.engine.monomials import affine_map, lift
from sfa_tk.core.engine.spaces import Polynomial, Space
from sfa_tk.core.engine.whitening import whiten
from sfa_tk.core.inputs.source import Source, joined
from sfa_tk.core.inputs.views import EPS
from sfa_tk.core.runtime.threads import share, single_threaded


def space_and_features(x, degree):
    if degree == 1:
        return Space(x[0]), x
    W = np.random.default_rng(1).normal(size=(x.shape[1] - 1, x.shape[1])) / x.shape[1]
    return Polynomial(x[0], W, degree), expand((x - x[0]) @ W.T, degree)


def assert_sums(sums, z, differences):
    assert sums.signal.n == len(z)
    assert_allclose(sums.signal.mean, z.mean(axis=0), atol=1e-10)
    assert_allclose(sums.signal.covariance(), np.cov(z.T), atol=1e-10)
    rows = np.column_stack([np.ones(len(differences)), differences])
    assert_allclose(sums.edges / len(rows), rows.T @ rows / len(rows), atol=1e-10)


@pytest.fixture(params=[1, 3], ids="{} threads".format)
def threads(request):
    with threadpool_limits(request.param):
        yield


@pytest.mark.parametrize(
    ("rows", "columns", "degree"),
    [(50, 3, 2), (20_000, 3, 1), (20_001, 40, 1), (9001, 4, 3), (2500, 18, 2), (9001, 21, 2)],
)
@pytest.mark.parametrize(("ax_type", "breaks"), [("ORD1", ()), ("ORD3a", ()), ("SCD", (1, 9, 11))])
def test_sequence_sums(threads, rows, columns, degree, ax_type, breaks):
    x, taps = signal(rows, columns), FILTERS[ax_type]
    space, z = space_and_features(x, degree)
    steps = [lfilter(taps, 1, part, axis=0)[len(taps) - 1 :] for part in np.split(z, breaks)]
    assert_sums(
        accumulate(Source(x, "x", starts=(0, *breaks)), space, Chain(taps)), z, np.vstack(steps)
    )


@pytest.mark.parametrize(("rows", "columns", "size"), [(70, 4, 70), (70, 4, 2), (3000, 18, 5)])
def test_class_pairs_against_explicit_pairs(threads, rows, columns, size):
    x = signal(rows, columns)
    space, z = space_and_features(x, 2)
    pairs = [a - b for part in np.split(z, rows // size) for a, b in combinations(part, 2)]
    assert_sums(accumulate(Source(x, "x"), space, ClassPairs(size)), z, np.array(pairs))


@pytest.mark.parametrize(("columns", "degree"), [(3, 1), (3, 3), (18, 2)])
def test_weights_on_rows_links_and_classes(threads, columns, degree):
    x, rng = signal(9001, columns), np.random.default_rng(4)
    space, z = space_and_features(x, degree)
    weights, links = rng.random((2, len(x))) * (rng.random((2, len(x))) > 0.1)
    codes = rng.integers(3, size=len(x))
    source = Source(x, "x", weights=weights, links=links, codes=codes)
    moments, edges = accumulate(source, space, Chain())
    assert_allclose(moments.mean, np.average(z, 0, weights), atol=1e-10)
    assert_allclose(moments.scatter / moments.n, np.cov(z.T, aweights=weights, ddof=0), atol=1e-10)
    steps = np.diff(z, axis=0)
    assert_allclose(edges[1:, 1:], steps.T * links[:-1] @ steps, atol=1e-7)
    sums = [weights[codes == k] @ (z - space.shift)[codes == k] for k in range(3)]
    assert_allclose(accumulate(source, space, Classes(3)).edges[:, 1:], sums, atol=1e-8)


@pytest.mark.parametrize("degree", [1, 3])
def test_the_whole_algorithm(degree):
    sequences = np.split(signal(900, 3), [200, 202])
    source = joined([Source(x, "x") for x in sequences])
    white = whiten(SlowSums().add(source).sums.signal, EPS, "x")
    sums = SlowSums(Polynomial(white.mean, white.W, degree), Chain())
    for x in sequences:
        sums = sums.add(Source(x, "x"))
    model, deltas, covariances = slow_polynomials(sums.sums, white, degree, None)
    expected_deltas, y = naive.slow_features(sequences, degree)
    assert_allclose(deltas, expected_deltas)
    outputs = model.apply(source.x, "x")
    naive.assert_same_up_to_sign(outputs, y)
    assert_allclose(covariances, np.cov(source.x[:].T, outputs.T)[:3, 3:], atol=1e-10)


@pytest.mark.parametrize("rows", [1, 70, 9001])
@pytest.mark.parametrize(("columns", "degree"), [(3, 1), (40, 1), (4, 2), (15, 2), (4, 3)])
@pytest.mark.parametrize("outputs", [1, 3, 30])
def test_project(threads, rows, columns, degree, outputs):
    x = signal(rows, columns)
    space, z = space_and_features(x, degree)
    weights = np.random.default_rng(2).normal(size=(outputs, z.shape[1]))
    assert_allclose(
        FeatureMap(space, z[0] + 1, weights).apply(x, "x"), (z - z[0] - 1) @ weights.T, atol=1e-9
    )


@pytest.mark.parametrize(("new", "old", "degree"), [(3, 3, 2), (2, 4, 3), (3, 1, 4), (2, 2, 1)])
def test_lift_maps_monomials(new, old, degree):
    rng = np.random.default_rng(3)
    x, W, offset = rng.normal(size=(9, old)), rng.normal(size=(new, old)), rng.normal(size=new)
    lifted = (
        np.column_stack([np.ones(9), expand(x, degree)]) @ lift(affine_map(W, offset), degree).T
    )
    assert_allclose(lifted[:, 1:], expand(x @ W.T + offset, degree), atol=1e-10)


@pytest.mark.parametrize("columns", [2, 20])
def test_nearest_by_tree_and_by_products(columns):
    known, y = np.split(signal(3000, columns) + 1e6, [2500])
    assert_array_equal(nearest(known, y, "y"), cdist(y, known).argmin(axis=1))


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_threads_are_handed_out_once():
    def nested(items):
        return len(share(list, range(100)))

    with threadpool_limits(2):
        with single_threaded():
            assert blas_threads() == {1}
            assert share(nested, range(100)) == [1, 1]
            assert nested([]) == 2
        assert blas_threads() == {2}


def test_a_failure_stops_the_other_threads_and_restores_blas():
    failed, done = threading.Event(), []

    def work(items):
        for item in items:
            if item == 0:
                failed.set()
                raise KeyboardInterrupt
            failed.wait()
            threading.Event().wait(0.01)
            done.append(item)

    with threadpool_limits(2):
        with pytest.raises(KeyboardInterrupt):
            share(work, range(2000))
        assert blas_threads() == {2}
    assert len(done) < 1000


def test_the_toolkit_needs_only_numpy_and_scipy():
    script = """
import sys
for name in ("sklearn", "pandas", "matplotlib", "tqdm", "dask", "h5py"):
    sys.modules[name] = None
import numpy as np, sfa_tk
y, _ = sfa_tk.sfa2(np.random.default_rng(0).normal(size=(40_000, 3)))
assert np.allclose(np.cov(y.T), np.eye(9))
import sfa_tk.estimators
"""
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "comes with the extra 'full'" in error.splitlines()[-1]
