"""What the folding figures show."""

import numpy as np
import pytest
from folding_cases import clouds
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from sfa_tk import sfm_execute, sfm_train
from sfa_tk.plots.folding import plot_folding, plot_folding_mds


def trained(columns):
    x, codes = clouds(np.random.default_rng(0), 40, columns, 2)
    order = np.argsort(codes, kind="stable")
    x, labels = x[order], np.array([r"$\oops$", "_hidden"])[codes[order]]
    return sfm_train(x, labels, {"fold_at": "class"}), x, labels


def points(axes):
    return np.vstack([cloud.get_offsets() for cloud in axes.collections])


def test_rows_arrows_and_names():
    model, x, labels = trained(2)
    figure = plot_folding(model, x, labels, title=r"$\bad$")
    figure.draw_without_rendering()
    before, after = figure.axes
    assert_allclose(points(before), x)
    assert_allclose(points(after), sfm_execute(model, x))
    halves, images = ([a.xy for a in axes.texts if a.arrow_patch] for axes in figure.axes)
    assert_allclose(images, model.vectors)
    assert_allclose(sfm_execute(model, halves), images, atol=1e-12)
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [r"\$\oops\$", "_hidden"]


@pytest.mark.parametrize("columns", [1, 5])
def test_mds_is_torgersons(columns):
    model, x, labels = trained(columns)
    centring = np.eye(40) - 1 / 40
    for axes, rows in zip(plot_folding_mds(model, x, labels).axes, (x, sfm_execute(model, x))):
        values, vectors = np.linalg.eigh(centring @ squareform(pdist(rows)) ** 2 @ centring / -2)
        expected = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
        assert_allclose(pdist(points(axes)), pdist(expected), atol=1e-6)


def test_more_columns_are_sent_to_mds():
    with pytest.raises(ValueError, match="Use plot_folding_mds"):
        plot_folding(*trained(3))
