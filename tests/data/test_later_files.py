"""A later file is read as the training file was, unless it or the options say otherwise."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sfa_tk.readers.reading import Goal

RNG = np.random.default_rng(0)
X = RNG.normal(20, 1, (60, 2)).round(2)
LOG = pd.DataFrame({"t": np.arange(60) % 30, "a": X[:, 0], "b": X[:, 1]})
TABLE = LOG[["a", "b"]].assign(kind=["ash", "elm"] * 30)


def test_the_decimal_mark(read):
    masses = "mass\tkind\n2.345\tcar\n5.120\tbus\n2.100\tcar\n5.999\tbus\n"
    training = read(masses, Goal.CLASSES, decimal=",")
    assert read(masses, Goal.CLASSES, training).x[0, 0] == 2345
    assert read(masses, Goal.CLASSES, training, decimal=".").x[0, 0] == 2.345
    # Another kind of file, or a number that leaves no doubt, has its own mark.
    assert read(masses.replace("\t", ","), Goal.CLASSES, training).x[0, 0] == 2.345
    assert read(masses + "2.5\tcar\n", Goal.CLASSES, training).x[0, 0] == 2.345
    settled = read("mass\tkind\n2,5\tcar\n5,25\tbus\n2,1\tcar\n", Goal.CLASSES)
    assert read("mass\tid\n1,234\tx\n", Goal.CLASSES, settled).x.tolist() == [[1.234]]


def test_the_order_of_dates(read):
    days = pd.date_range("2024-01-01", periods=60)
    training = read(LOG.assign(t=days.strftime("%m/%d/%Y")))
    assert_array_equal(
        read(LOG[:3].assign(t=days[:3].strftime("%m/%d/%Y")), like=training).times, days[:3]
    )


def test_groups_marks_and_ignored_columns(read):
    rows = LOG.assign(run=np.arange(60) // 30, spare=X[::-1, 0])
    training = read(rows, group=["4"], ignore=["spare"], missing=[str(X[3, 0])])
    again = read(rows.iloc[:, ::-1], like=training)
    assert_array_equal(again.x, training.x)
    assert np.isnan(again.x[3, 0])
    assert again.groups.tolist() == training.groups.tolist()
    assert_array_equal(read(LOG[:30], like=training, missing=["none"]).x, X[:30])


@pytest.mark.parametrize("cells", [[-200], [-200] * 4, [20.5, -9999, -9999]])
def test_old_and_new_marks_in_a_short_file(read, cells):
    training = read(LOG.assign(a=np.where(LOG.t == 5, -200, LOG.a)))
    later = read(LOG[: len(cells)].assign(a=cells), like=training)
    assert_array_equal(np.isnan(later.x[:, 0]), np.less(cells, 0))


def test_one_wild_value_in_a_later_log_is_data(read):
    assert read(LOG[:3].assign(a=[20, 5000, 21]), like=read(LOG)).x[1, 0] == 5000


def test_labels_and_categories(read):
    rows = TABLE.assign(size=["1", "2", "big", "huge"] * 15)
    training = read(rows, Goal.CLASSES, label=["kind"])
    later = read(rows[:2].assign(kind=["ash", None]), Goal.CLASSES, training)
    assert (later.inputs()[:, 2].tolist(), later.labels.tolist()) == (["1", "2"], ["ash", ""])
    assert read(rows.drop(columns="kind"), Goal.CLASSES, training).labels is None


def test_files_without_a_header(read):
    def text(frame, index=False):
        return frame.to_csv(header=False, index=index)

    rows = TABLE.assign(c=X[::-1, 0], kind=[0, 1] * 30)[["a", "c", "b", "kind"]]
    training = read(text(rows), Goal.CLASSES, ignore=["2"])
    for later in (text(rows), text(rows[["a", "b"]]), text(rows[["a", "b"]], index=True)):
        assert_array_equal(read(later, Goal.CLASSES, training).x, X)
