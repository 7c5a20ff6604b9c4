"""Recordings in folders and in long tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sfa_tk.readers.reading import Precedent, Reading
from sfa_tk.readers.recordings import Cutting, read_recordings

RNG = np.random.default_rng(0)
ARRAYS = [RNG.normal(size=(10 + n, 2)).round(3) for n in range(4)]
LABELS, PEOPLE = ["tap", "tap", "wave", "wave"], ["ann", "bo", "ann", "bo"]
FRAMES = [pd.DataFrame({"t": np.arange(len(a)) / 50, "ax": a[:, 0], "ay": a[:, 1]}) for a in ARRAYS]


def assert_ours(recordings, groups=None):
    assert len(recordings.items) == 4
    for found, expected in zip(recordings.items, ARRAYS):
        assert_array_equal(found.x, expected)
    assert [one.labels[0] for one in recordings.items] == LABELS
    assert groups is None or [one.group for one in recordings.items] == groups


def read(path, reading=None, precedent=None, **cutting):
    return read_recordings(path, reading or Reading(), Cutting(**cutting), precedent)


@pytest.mark.parametrize("header", [True, False])
def test_a_folder_for_each_class_and_person(tmp_path, header):
    for frame, label, person in zip(FRAMES, LABELS, PEOPLE):
        (tmp_path / label / person).mkdir(parents=True)
        columns = ["ay", "t", "class", "ax"] if header and person == "bo" else list(frame)
        frame.assign(**{"class": 1})[columns].to_csv(
            tmp_path / label / person / "1.csv", index=False, header=header
        )
    for litter in ("README.txt", "tap/.DS_Store", "tap/Thumbs.db"):
        (tmp_path / litter).write_text("x")
    assert_ours(read(tmp_path), PEOPLE)
    new = read(tmp_path / "wave", Reading(), Precedent(["ax", "ay"], 2))
    assert_array_equal(new.items[1].x, ARRAYS[3])
    assert [one.ids["file"] for one in new.items] == ["ann/1.csv", "bo/1.csv"]
    FRAMES[0].assign(az=1).to_csv(tmp_path / "wave/bo/2.csv", index=False, header=header)
    with pytest.raises(ValueError, match=r"2\.csv.*the channels are"):
        read(tmp_path)
    (tmp_path / "wave/bo/2.csv").rename(tmp_path / "wave/2.csv")
    with pytest.raises(ValueError, match=r"CLASS/FILE.*unlike wave.2\.csv"):
        read(tmp_path)


def test_a_long_table(tmp_path):
    path = tmp_path / "long.csv"
    table = pd.concat(
        frame.assign(recording=f"r{9 - n}", who=PEOPLE[n], gesture=LABELS[n])
        for n, frame in enumerate(FRAMES)
    )
    table.to_csv(path, index=False)
    assert_ours(read(path, Reading(group=["who"])), PEOPLE)
    table.sort_values("t", kind="stable").to_csv(path, index=False)
    assert_ours(read(path, Reading(group=["who"], time=["t"])), PEOPLE)
    table.to_csv(path, index=False)
    assert_ours(read(path, Reading(recording=["who", "gesture"], label=["gesture"])))
    with pytest.raises(ValueError, match=r"starts again within a recording.*recording"):
        read(path, Reading(recording=["who"]))
    with pytest.raises(ValueError, match="the label changes within a recording"):
        read(path, Reading(recording=["who"], ignore=["t"]))
