"""Tables with one reading in each row become logs with a column for each sensor."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

RNG = np.random.default_rng(0)
TIMES = pd.date_range("2024-03-14", periods=60, freq="10min", name="time")
WIDE = pd.DataFrame(RNG.normal([50, 1000, 20], 1, (60, 3)).round(2), TIMES, ["flow", "p", "temp"])
LONG = WIDE.reset_index().melt("time", var_name="tag")
OFFSETS = pd.to_timedelta(LONG.tag.map({"flow": 0, "p": 200, "temp": 400}), "s")
STAGGERED = LONG.assign(time=LONG.time + OFFSETS)


@pytest.mark.parametrize("sensor", [[], ["tag"]])
@pytest.mark.parametrize(
    "rows",
    [
        LONG,
        LONG.sort_values("time"),
        LONG.assign(quality="Good", unit=LONG.tag.str.upper()),
        STAGGERED.sort_values("time"),
        STAGGERED.sample(frac=1, random_state=0),
    ],
)
def test_tags_become_columns(read, rows, sensor):
    table = read(rows, sensor=sensor)
    assert table.names == list(WIDE)
    assert_array_equal(table.x, WIDE)
    assert_array_equal(table.times, TIMES)
    later = read(rows[rows.time >= TIMES[-1]], like=table)
    assert_array_equal(later.x, WIDE[-1:])
    assert_array_equal(read(WIDE.reset_index(), like=table).x, WIDE)


def test_jitter_moves_no_reading(read):
    jitter = pd.to_timedelta(RNG.integers(0, 20, len(LONG)), "s")
    assert_array_equal(read(STAGGERED.assign(time=STAGGERED.time + jitter)).x, WIDE)


def test_each_sensor_has_its_own_gaps_and_marks(read):
    rows = LONG.astype({"value": object}).drop(index=70)
    rows.loc[[125, 126], "value"], rows.loc[3, "value"] = -99, "Bad"
    gaps = np.argwhere(np.isnan(read(rows).x))
    assert gaps.tolist() == [[3, 0], [5, 2], [6, 2], [10, 1]]


def test_sites_and_repeated_options(read):
    rows = pd.concat([LONG.assign(site="n"), LONG.assign(site="s", value=LONG.value * 2)])
    with pytest.raises(ValueError, match=r"several readings at many times.*--group"):
        read(rows, sensor=["tag"])
    table = read(rows, group=["site"], sensor=["tag"])
    assert_array_equal(table.x, np.vstack([WIDE, 2 * WIDE]))
    assert table.groups.tolist() == ["n"] * 60 + ["s"] * 60
    assert read(rows, sensor=["site", "tag"]).names[2:4] == ["n / temp", "s / flow"]
    assert len(set(read(rows, group=["site", "tag"]).groups)) == 6


def test_several_columns_of_values_are_asked_about(read):
    rows = STAGGERED.assign(peak=LONG.value + 1)
    with pytest.raises(ValueError, match=r"--group tag.*--sensor tag"):
        read(rows)
    assert read(rows, sensor=["tag"]).names[2:4] == ["temp value", "flow peak"]


def test_a_state_beside_one_sensor_is_no_tag(read):
    level = RNG.normal(size=60).cumsum()
    states = {"state": np.where(level > np.median(level), "on", "off"), "shift": [*"abc"] * 20}
    assert read(pd.DataFrame({"time": TIMES, "level": level, **states})).names == ["level"]


def test_a_column_that_cannot_be_the_tags(read):
    rows = pd.DataFrame({"t": np.arange(2000) / 2, "tag": np.arange(2000) * 7, "value": 1.5})
    with pytest.raises(ValueError, match="nearly every cell empty"):
        read(rows, sensor=["tag"], time=["t"])
    with pytest.raises(ValueError, match="needs the readings' times"):
        read(LONG.drop(columns="time"), sensor=["tag"])
