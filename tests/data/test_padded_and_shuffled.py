"""Rows that are padded with empty cells, shuffled steps, and a calendar of quarters."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading
from sfa_tk.readers.recordings import Cutting, read_recordings


def signals(lengths):
    rng = np.random.default_rng(0)
    return [rng.normal(size=length).round(3) for length in lengths]


@pytest.mark.parametrize("label_first", [True, False])
def test_recordings_in_rows_that_are_padded_with_empty_cells(tmp_path, label_first):
    # The longest row comes after those on which the layout is judged.
    rows = signals([*(80 + np.arange(99) % 7), 120])
    table = pd.DataFrame(map(pd.Series, rows))
    table.insert(0 if label_first else 120, "label", ["a", "b"] * 50)
    table.to_csv(tmp_path / "rows.csv", header=False, index=False)
    found = read_recordings(tmp_path / "rows.csv", Reading(), Cutting(True)).items
    assert [one.labels[0] for one in found] == ["a", "b"] * 50
    for one, row in zip(found, rows):
        assert_array_equal(one.x[:, 0], row)


def test_shuffled_steps_are_put_in_order_by_a_clock_of_plain_numbers(tmp_path):
    rows = signals([30] * 4)
    steps = pd.concat(
        pd.DataFrame({"recording": n, "time": np.arange(30) / 100, "x": x, "label": "ab"[n % 2]})
        for n, x in enumerate(rows)
    )
    steps.sample(frac=1, random_state=0).to_csv(tmp_path / "long.csv", index=False)
    for one in read_recordings(tmp_path / "long.csv", Reading(), Cutting()).items:
        assert_array_equal(one.x, rows[int(one.ids["recording"])][:, None])


def test_a_quarter_is_three_months(tmp_path):
    n = np.arange(40)
    log = pd.DataFrame({"year": 1990 + n // 4, "quarter": 1 + n % 4, "x": signals([40])[0]})
    log.to_csv(tmp_path / "log.csv", index=False)
    times = read_table(tmp_path / "log.csv", Reading(), Goal.LOG).times
    assert_array_equal(times, np.datetime64("1990-01") + 3 * n)
