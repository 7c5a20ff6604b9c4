"""The layouts in which recordings are published, and pieces of long ones."""

import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from sfa_tk.estimators import load_model
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.recordings import Cutting, read_recordings

RNG = np.random.default_rng(0)
LABELS = ["license", "thumbs"] * 4
SIGNALS = [
    (np.sin(np.linspace(0, 4 + 9 * (n % 2), 20 + n)) + RNG.normal(0, 0.1, 20 + n)).round(3)
    for n in range(8)
]
FRAMES = [pd.DataFrame({"x": signal}) for signal in SIGNALS]
pytestmark = pytest.mark.usefixtures("sfa_tk")


def place(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)


def class_folders(change=lambda frame: frame):
    for n, (frame, label) in enumerate(zip(FRAMES, LABELS)):
        change(frame).to_csv(place(f"data/{label}/{n}.csv"), index=False)
    return "data"


def newest_first():
    return class_folders(lambda f: f.assign(time=pd.date_range("2024", periods=len(f)))[::-1])


def wrapping_counter():
    return class_folders(lambda f: f.assign(seconds=(50 + np.arange(len(f))) % 60))


def linked_class():
    class_folders()
    os.rename("data/thumbs", "elsewhere")
    os.symlink(Path("elsewhere").resolve(), "data/thumbs")
    return "data"


def mat_files():
    for n, (signal, label) in enumerate(zip(SIGNALS, LABELS)):
        savemat(place(f"data/{label}/{n}.mat"), {f"signal{n}": signal, "rate": 50})
    return "data"


def flat_folder():
    for n, (frame, label) in enumerate(zip(FRAMES, LABELS)):
        frame.assign(gesture=label).to_csv(place(f"data/{n}.csv"), index=False)
    return "data"


def file_per_class():
    for first in (0, 1):
        frames = [FRAMES[n].assign(recording=n) for n in range(first, 8, 2)]
        pd.concat(frames).to_csv(place(f"data/{LABELS[first]}.csv.gz"), index=False)
    return "data"


def ts_file(cell="{1}"):
    lines = (",".join(map(cell.format, range(99), signal)) for signal in SIGNALS)
    head = "# made up\n@classLabel true License thumbs\n@data\n"
    place("data.ts").write_text(head + "\n".join(map("{}:{}".format, lines, LABELS)))
    return "data.ts"


def stamped_ts_file():
    return ts_file("(2024-01-01 00:00:{0:02},{1})")


def rows(labels=LABELS, name="rows.tsv"):
    table = pd.DataFrame(map(pd.Series, SIGNALS))
    table.set_axis(labels).to_csv(name, sep="\t", header=False, na_rep="NaN")
    return name


LAYOUTS = [class_folders, newest_first, wrapping_counter, linked_class, mat_files, flat_folder]


@pytest.mark.parametrize("layout", [*LAYOUTS, file_per_class, ts_file, stamped_ts_file, rows])
def test_every_layout_gives_the_same_recordings(layout):
    path, cutting = Path(layout()), Cutting(layout is rows)
    found = read_recordings(path, Reading(), cutting)
    again = read_recordings(path, Reading(), cutting, found.precedent, LABELS)
    for items in (found.items, again.items):
        ordered = sorted(items, key=lambda one: len(one.x))
        assert [one.labels[0] for one in ordered] == LABELS
        for one, signal in zip(ordered, SIGNALS):
            assert_array_equal(one.x, signal[:, None])


def test_strays_are_reported_and_damage_is_not_passed_over(sfa_tk):
    class_folders()
    for name in ("index.csv", ".old/1.csv", "thumbs/photo.png", "thumbs/.DS_Store"):
        place(f"data/{name}").write_text("1\n2\n")
    place("data/thumbs/README.csv").write_text("Hello")
    *_, passed_over = read_recordings(Path("data"), Reading(), Cutting()).report[:2]
    strays = [".old", "index.csv", "thumbs/README.csv", "thumbs/photo.png"]
    assert passed_over == f"Passed over: {', '.join(str(Path(name)) for name in strays)}"
    place("data/thumbs/9.csv").write_text("Hello")
    assert "9.csv" in sfa_tk("classify data", 1)
    os.symlink("nowhere", "data/again")
    assert "leads nowhere" in sfa_tk("classify data", 1)
    os.remove("data/again")
    os.symlink(".", "data/again")
    assert "a link to a folder that holds it" in sfa_tk("classify data", 1)


def test_a_ts_file_that_is_cut_short(sfa_tk):
    Path("data.ts").write_text(Path(ts_file()).read_text()[:-30])
    assert "data.ts, line 11" in sfa_tk("classify data.ts", 1)


def test_marks_are_judged_in_all_recordings_together():
    class_folders(
        lambda frame: frame.assign(y=0.0).mask(frame.index.to_series() == 3, -9999, axis=0)
    )
    FRAMES[0].assign(y=-9999).to_csv("data/thumbs/dead.csv", index=False)
    for n in (0, 1):
        pd.DataFrame({"x": SIGNALS[n], "y": SIGNALS[n]}).to_csv(
            f"data/thumbs/y{n}.csv", index=False
        )
    found = read_recordings(Path("data"), Reading(), Cutting())
    assert [np.isnan(one.x).sum() for one in found.items] == [2] * 8 + [0, 0]
    assert "Examples left out: with an empty channel (1)" in found.report


def test_later_rows_with_or_without_their_labels(sfa_tk):
    rows(["1.0e+00", "2.0e+00"] * 4)
    sfa_tk("classify rows.tsv --row-recordings --label 1 --folds 0 --save m.npz")
    assert "Error: 0.0% (0 of 8)" in sfa_tk("apply m.npz rows.tsv --out o.csv")
    np.savetxt("new.txt", [SIGNALS[1][:20], SIGNALS[0]])
    assert "Steps in a recording: 20\n" in sfa_tk("apply m.npz new.txt --out o.csv")
    assert pd.read_csv("o.csv", dtype=str).predicted.tolist() == ["2.0e+00", "1.0e+00"]


def test_steps_with_names_like_those_of_clocks(sfa_tk):
    table = pd.DataFrame([signal[:20] for signal in SIGNALS]).add_prefix("step_")
    table.assign(label=LABELS).to_csv("t.csv", index=False)
    assert "recording: 20\n" in sfa_tk("classify t.csv --row-recordings --folds 0 --save m.npz")
    table.iloc[:2, :18].to_csv("new.csv", index=False)
    assert "Steps in a recording: 18\n" in sfa_tk("apply m.npz new.csv --out o.csv")


def test_a_folder_without_classes(sfa_tk):
    assert "two classes with two examples" in sfa_tk(f"classify {class_folders()}/thumbs", 1)


def test_an_activity_log_in_pieces(sfa_tk):
    fast = np.arange(400) // 50 % 2
    angle = np.cumsum(0.2 + fast)
    log = pd.DataFrame({"ax": np.sin(angle), "ay": np.cos(angle)}) + RNG.normal(0, 0.1, (400, 2))
    times = pd.date_range("2024-01-01", periods=400, freq="s", name="time")
    log.assign(activity=np.where(fast, "run", "walk")).set_axis(times).to_csv("log.csv")
    line = "classify log.csv --window 20 --step 10"
    printed = sfa_tk(f"{line} --spatial ay,1 --folds 2 --save m.npz")
    for words in ("32 pieces", "throughout (7)", "whole groups, 8 in all", "error: 0.0%"):
        assert words in printed
    assert load_model("m.npz").spatial == [[1, 0]]
    assert "channels ax, ay" in sfa_tk(f"{line} --spatial ax,az", 1)
    assert "--window" in sfa_tk("classify log.csv --step 3", 1)
    out = pd.read_csv(io.StringIO(sfa_tk("apply m.npz log.csv")))
    assert out.start.tolist() == [*range(1, 382, 10)]
    assert out["start time"].tolist() == times[:381:10].astype(str).tolist()
    assert (out.predicted == out["class"]).sum() == 32
    assert len(sfa_tk("apply m.npz log.csv --window 0").splitlines()) == 2


def test_the_pieces_of_a_recording_share_a_group():
    items = read_recordings(Path(class_folders()), Reading(), Cutting(window=8)).items
    assert len(items) == sum(len(signal) // 8 for signal in SIGNALS)
    assert len({(one.ids["file"], one.group) for one in items}) == 8
    assert len({one.group for one in items}) == 8
