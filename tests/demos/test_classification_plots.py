"""The plots of opts.dographics."""

import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from naive import blobs
from numpy.testing import assert_allclose

from sfa_tk import sfa_classify, sfaClassModel
from sfa_tk.plots import plot_signals

matplotlib.use("agg")


def figures(x, labels, xtst, realc_tst, level=4):
    return sfa_classify(x, labels, xtst, realc_tst, {"dographics": level, "verbose": 0}, {}).figures


def as_svg(figure):
    """Draw the figure, with its plain texts left readable."""
    with matplotlib.rc_context({"svg.fonttype": "none"}), io.StringIO() as file:
        figure.savefig(file, format="svg")
        return file.getvalue()


@pytest.mark.parametrize(("level", "count"), [(1, 3), (2, 4), (3, 5), (4, 6)])
def test_each_level_adds_a_figure(level, count):
    x, labels = blobs(180, 3, 3)
    assert len(figures(x, labels, x, labels, level)) == count
    assert not pyplot.get_fignums()


def test_axes_are_labelled_and_several_curves_have_a_legend():
    x, labels = blobs(180, 3, 3)
    for figure in figures(x, labels, x, labels):
        assert figure.axes[-1].get_xlabel()
        assert all(axes.get_ylabel() for axes in figure.axes)
        assert figure.legends or all(len(axes.lines) == 1 for axes in figure.axes)


def test_the_outputs_are_drawn_sorted_by_class():
    x, labels = blobs(180, 3, 3)
    res = sfa_classify(x, labels, x[:30], labels[:30], {"dographics": 4, "verbose": 0}, {})
    drawn = res.figures[0].axes[0].lines[1].get_ydata()
    assert_allclose(drawn, res.y[np.argsort(labels, kind="stable"), 1])
    drawn = res.figures[-1].axes[1].lines[0].get_ydata()
    assert_allclose(drawn, res.ytst[np.argsort(labels[:30], kind="stable"), 0])


def test_without_a_test_set_or_its_labels():
    x, labels = blobs(180, 3, 3)
    untested = figures(x, labels, None, None)
    assert len(untested) == 5
    assert "Predictions on the training set" in as_svg(untested[2])
    assert "by predicted class" in as_svg(figures(x, labels, x, None)[-1])


def test_one_column_and_one_output():
    x, labels = blobs(120, 1, 2)
    opts = {"dographics": 4, "verbose": 0, "deg": 1}
    drawn = sfa_classify(x, labels, x, labels, opts, {}).figures
    assert [as_svg(figure).count(">y2<") for figure in drawn] == [0] * 6


def test_the_training_half_draws_too():
    x, labels = blobs(180, 3, 3)
    assert len(sfaClassModel(x, labels, {"dographics": 4}, {}).figures) == 5


def test_labels_stay_text():
    x, codes = blobs(180, 3, 3)
    names = np.array(["$5 to $10", "_hidden", r"$\frac$"])
    slowest, scatter = figures(x, names[codes], x, names[codes], 1)[:2]
    signals = plot_signals([0, 1], {"title": dict.fromkeys(names, (0, 1))})
    for figure in (slowest, scatter, signals):
        svg = as_svg(figure)
        assert all(f">{name}<" in svg for name in names)


def test_control_characters_in_labels_are_drawn_as_escapes():
    figure = plot_signals([0, 1], {"red\x1b\nline": {"a\tb\x00": [0, 1]}})
    assert figure.axes[0].get_title() == "red\\x1b\nline"
    assert figure.axes[0].get_legend().get_texts()[0].get_text() == r"a\tb\x00"
    svg = io.BytesIO()
    figure.savefig(svg, format="svg")
    assert ElementTree.fromstring(svg.getvalue()).tag.endswith("svg")
