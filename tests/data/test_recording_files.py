"""Recordings in folders and in long tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Precedent, Reading
from sfa_tk.readers.recordings import read_folder, split_recordings

RNG = np.random.default_rng(0)
ARRAYS = [RNG.normal(size=(10 + n, 2)).round(3) for n in range(4)]
LABELS, PEOPLE = ["tap", "tap", "wave", "wave"], ["ann", "bo", "ann", "bo"]
FRAMES = [pd.DataFrame({"t": np.arange(len(a)) / 50, "ax": a[:, 0], "ay": a[:, 1]}) for a in ARRAYS]


def assert_ours(recordings, groups=None):
    assert len(recordings.arrays) == 4
    for found, expected in zip(recordings.arrays, ARRAYS):
        assert_array_equal(found, expected)
    assert recordings.labels.tolist() == LABELS
    assert groups is None or recordings.groups.tolist() == groups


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
    assert_ours(read_folder(tmp_path, Reading()), PEOPLE)
    new = read_folder(tmp_path / "wave", Reading(), Precedent(["ax", "ay"], 2))
    assert_array_equal(new.arrays[1], ARRAYS[3])
    assert new.ids[0][1].tolist() == ["ann/1.csv", "bo/1.csv"]
    FRAMES[0].assign(az=1).to_csv(tmp_path / "wave/bo/2.csv", index=False, header=header)
    with pytest.raises(ValueError, match=r"2\.csv.*the channels are"):
        read_folder(tmp_path, Reading())
    (tmp_path / "stray.csv").write_text("1,2\n")
    with pytest.raises(ValueError, match=r"CLASS/FILE.*unlike stray\.csv"):
        read_folder(tmp_path, Reading())


def read_long_table(path, reading):
    return split_recordings(read_table(path, reading, Goal.CLASSES), path.name)


def test_a_long_table(tmp_path):
    path = tmp_path / "long.csv"
    table = pd.concat(
        frame.assign(recording=f"r{9 - n}", who=PEOPLE[n], gesture=LABELS[n])
        for n, frame in enumerate(FRAMES)
    )
    table.to_csv(path, index=False)
    assert_ours(read_long_table(path, Reading(group=["who"])), PEOPLE)
    table.sort_values("t", kind="stable").to_csv(path, index=False)
    assert_ours(read_long_table(path, Reading(group=["who"], time=["t"])), PEOPLE)
    table.to_csv(path, index=False)
    assert_ours(read_long_table(path, Reading(recording=["who", "gesture"], label=["gesture"])))
    with pytest.raises(ValueError, match=r"starts again within a recording.*recording"):
        read_long_table(path, Reading(recording=["who"]))
    with pytest.raises(ValueError, match="the label changes within a recording"):
        read_long_table(path, Reading(recording=["who"], ignore=["t"]))
