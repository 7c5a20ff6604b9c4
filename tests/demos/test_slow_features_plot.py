import numpy as np
import pandas as pd
import pytest
from naive import signal
from numpy.testing import assert_allclose

from sfa_tk.estimators import SFA
from sfa_tk.plots import plot_slow_features


def test_a_dated_log_with_absent_rows(tmp_path):
    index = pd.date_range("2020", periods=300, freq="h")
    frame = pd.DataFrame(signal(300, 3), index, [r"$\bad{", "b", "c"]).drop(index[100:150])
    model = SFA(2).fit(frame)
    figure = plot_slow_features(model, frame)
    figure.savefig(tmp_path / "plot.png")
    course, inputs = figure.axes[:2]
    assert f"{model.timescales_[0]:.3g} hours" in course.get_title("left")
    drawn = course.lines[0].get_ydata()
    assert np.flatnonzero(np.isnan(drawn)).tolist() == [100]
    assert_allclose(np.delete(drawn, 100), model.transform(frame)[:, 0])
    assert course.lines[0].get_xdata()[0] == np.datetime64("2020-01-01")
    strongest = sorted(model.correlations_[0], key=abs, reverse=True)
    assert_allclose([bar.get_width() for bar in inputs.patches], strongest)


def test_the_axis_shows_local_time():
    index = pd.date_range("2020-01-01 09:00", periods=300, freq="min", tz="Asia/Tokyo")
    frame = pd.DataFrame(signal(300, 2), index)
    figure = plot_slow_features(SFA(1).fit(frame), frame)
    assert {"09:00", "13:00"} <= {label.get_text() for label in figure.axes[0].get_xticklabels()}


@pytest.mark.parametrize("marks", [{}, {"times": [np.arange(100)] * 3}])
def test_sequences_are_drawn_by_row(marks):
    batch = signal(300, 2).reshape(3, 100, 2)
    figure = plot_slow_features(SFA(delays=1).fit(batch, **marks), batch, n_features=1, **marks)
    assert figure.axes[0].get_xlabel() == "row"
    assert len(figure.axes[0].lines[0].get_xdata()) == 300
