"""The tiled energy against plain sums and finite differences."""

import numpy as np
import pytest
from folding_cases import clouds, energy_of, naive_energy, xi_of
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

from sfa_tk.core.folding.pairs import choose_pairs
from sfa_tk.core.inputs.labels import encode


@pytest.mark.parametrize(
    ("rows", "classes"), [(2, 2), (3, 2), (40, 40), (97, 3), (300, 2), (700, 11), (1300, 2)]
)
def test_energy_is_the_sum_over_all_pairs(rows, classes):
    rng = np.random.default_rng(rows)
    x, labels = clouds(rng, rows, 3, classes)
    vectors = rng.normal(size=(6, 3))
    point = energy_of(x, labels, 0.1, rows).at(vectors)
    assert point.energy == pytest.approx(naive_energy(xi_of(x) @ vectors, labels), rel=1e-11)
    moved = np.square(vectors - np.vstack([np.eye(3), -np.eye(3)])).sum()
    assert point.objective - point.energy == pytest.approx(0.1 * rows * (rows - 1) / 4 * moved)


@pytest.mark.parametrize(("rows", "block_size"), [(30, None), (700, None), (1501, 16)])
def test_derivatives_match_finite_differences(rows, block_size):
    rng = np.random.default_rng(rows)
    energy = energy_of(*clouds(rng, rows, 3, 4), 0.01, block_size)
    vectors, h = rng.normal(size=(6, 3)), 1e-6
    slopes, curvatures = np.empty((6, 3)), np.empty((6, 3, 3))
    for place in np.ndindex(6, 3):
        nudge = np.zeros((6, 3))
        nudge[place] = h
        up, down = energy.at(vectors + nudge), energy.at(vectors - nudge)
        slopes[place] = (up.objective - down.objective) / (2 * h)
        curvatures[place] = (up.gradient - down.gradient)[place[0]] / (2 * h)
    assert_allclose(energy.at(vectors).gradient, slopes, atol=1e-7 * np.abs(slopes).max())
    hessians = [energy.hessian(vectors, index) for index in range(6)]
    assert_allclose(hessians, curvatures, atol=1e-6 * np.abs(curvatures).max())


@pytest.mark.parametrize("seed", range(25))
def test_tiles_cover_each_cross_class_pair_of_a_block_once(seed):
    rng = np.random.default_rng(seed)
    counts = rng.geometric(rng.choice([0.5, 0.05, 0.003]), size=rng.integers(2, 7))
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    pairs = choose_pairs(encode(labels), int(rng.choice([16, 100, 700])), rng)
    assert set(pairs.rows.ravel()) == set(range(len(labels)))
    wanted = labels[pairs.rows][:, :, None] < labels[pairs.rows][:, None]
    covered = np.zeros(wanted.shape, int)
    for tile in pairs.tiles:
        covered[:, tile.rows, tile.columns] += 1
        assert wanted[:, tile.rows, tile.columns][..., tile.mixed :].all()
    assert (covered[wanted] == 1).all()
    assert pairs.visited == wanted.sum() > 0
    assert pairs.total == (labels[:, None] < labels).sum()


def test_blocks_estimate_the_whole_energy():
    rng = np.random.default_rng(0)
    x, labels = clouds(rng, 3001, 4, 5)
    order = np.argsort(x[:, 0])  # blocks of neighbours would be far off
    x, labels, vectors = x[order], labels[order], 0.15 * rng.normal(size=(8, 4))
    estimate = energy_of(x, labels).at(vectors).energy
    assert estimate == pytest.approx(naive_energy(xi_of(x) @ vectors, labels), rel=0.005)


@pytest.mark.parametrize("rows", [769, 2000, 10_000, 100_000, 1_000_000])
def test_default_work_is_at_most_linear_in_the_rows(rows):
    pairs = choose_pairs(encode(np.arange(rows) % 10), None, np.random.default_rng(0))
    assert pairs.visited <= max(768**2 / 2, 64 * rows)
    assert pairs.rows.size <= min(1.01 * rows, 2**17)


@pytest.mark.parametrize("rare", [0, 1])
def test_a_lone_row_of_its_class_is_never_sampled_away(rare):
    labels = np.full(300_000, 1 - rare)
    labels[1234] = rare
    pairs = choose_pairs(encode(labels), None, np.random.default_rng(0))
    assert 1234 in pairs.rows
    assert pairs.visited > 0


def test_threads_change_only_the_rounding():
    rng = np.random.default_rng(0)
    energy, vectors = energy_of(*clouds(rng, 6000, 3, 3)), rng.normal(size=(6, 3))
    with threadpool_limits(1):
        alone = energy.at(vectors)
    with threadpool_limits(2):
        shared = energy.at(vectors)
    assert len(energy.pairs.groups) > 1
    assert shared.energy == pytest.approx(alone.energy, rel=1e-13)
    assert_allclose(shared.gradient, alone.gradient, rtol=1e-10)
