"""Each demo runs, finds what it sets out to find, and saves its pictures."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from numpy.testing import assert_allclose

DEMOS = Path(__file__).parents[2] / "demo"


@pytest.fixture
def demo(tmp_path, monkeypatch):
    """Run a demo as a script, check its pictures, and return its variables."""

    def run(name, *arguments, pictures=1):
        monkeypatch.setattr(sys, "argv", [name, "--save", str(tmp_path / "new"), *arguments])
        monkeypatch.setenv("MPLBACKEND", "agg")
        variables = runpy.run_path(str(DEMOS / f"{name}.py"), run_name="__main__")
        saved = list((tmp_path / "new").glob("*.png"))
        assert len(saved) == pictures
        assert all(imread(picture).std() > 0.05 for picture in saved)
        return variables

    return run


def correlation(a, b):
    return abs(np.corrcoef(a, b)[0, 1])


def test_sfatk_demo(demo):
    found = demo("sfatk_demo")
    assert_allclose(abs(found["y"][:, 0]), abs(np.sqrt(2) * np.sin(found["t"])), atol=0.01)
    assert correlation(found["slowest"].ravel(), (found["x1"] - found["x2"] ** 2).ravel()) > 0.9999


def test_long_dataset_demo(demo):
    found = demo("long_dataset_demo")
    assert correlation(found["y1"], np.sin(found["t"])) > 0.9999
    assert_allclose(found["slowness"][:2], [1, 11], atol=0.01)  # sin(t) and cos(11t)


def test_recordings_demo(demo):
    found = demo("recordings_demo", "--examples", "3", pictures=3)
    ours, without_virtual_patterns, of_rows = found["errors"].values()
    assert max(ours, without_virtual_patterns) < of_rows / 2


def test_getHf_demo(demo):
    found = demo("getHf_demo")
    assert len(found["outputs"]) == 4
    for output in found["outputs"].values():
        assert_allclose(output, found["y"][:, 0], atol=1e-10)
    # The raw form is a multiple of x1 - x2².
    assert_allclose(found["H"] / found["f"][0], [[0, 0], [0, -2]], atol=0.01)


def test_receptive_fields(demo):
    found = demo("receptive_fields", "--sequences", "400", "--components", "14")
    # A complex cell answers a grating whatever its phase. A simple cell would keep nothing.
    assert np.median(found["kept"]) > 0.6


def test_expansion_demo(demo):
    linear, expanded = demo("expansion_demo")["outputs"].values()
    slow = np.sin(np.linspace(0, 2 * np.pi, len(linear)))
    assert correlation(linear, slow) < 0.01
    assert correlation(expanded, slow) > 0.9999


def test_class_demo1(demo):
    with_sfa, without = demo("class_demo1", pictures=6)["res"].errtst
    assert with_sfa < 0.05
    assert without > 0.5


def test_class_demo2_saves_its_pictures(demo, capsys):
    demo("class_demo2", "--dataset", "libras", "--dographics", "2", pictures=4)
    assert "--- true class ---" in capsys.readouterr().out


def test_class_demo2_shows_that_the_bootstrap_cures_few_rows(demo, capsys):
    demo("class_demo2", pictures=3)
    printed = capsys.readouterr().out
    assert "38.96%" in printed and "new speakers" in printed
    for line in printed.splitlines()[-2:]:
        plain, *bootstrapped, without_sfa = (float(cell[:-1]) for cell in line.split()[1:])
        assert len(bootstrapped) == 3 and max(*bootstrapped, without_sfa) < 0.7 * plain


@pytest.mark.parametrize(
    ("arguments", "said"),
    [(["--tstfrac", "0.72"], "because 100 rows are too few"), (["--ncopies", "9"], "Added 9 ")],
)
def test_class_demo2_adds_copies(demo, capsys, arguments, said):
    demo("class_demo2", "--dataset", "libras", *arguments, pictures=3)
    assert said in capsys.readouterr().out


@pytest.fixture(scope="module")
def drive1():
    return runpy.run_path(str(DEMOS / "drive1.py"))["drive1"]


def test_drive1_on_singular_input(demo, drive1, capsys):
    demo("drive1", "--q", "1.9")
    assert "variance 1.0000, eta 23.7" in capsys.readouterr().out
    y1, _ = drive1(q=1.9, dographics=0)
    assert len(y1) == 5990
    assert_allclose(y1.var(ddof=1), 1, atol=1e-6)
    assert round(5990 / (2 * np.pi) * np.sqrt(np.mean(np.diff(y1) ** 2) / y1.var()), 1) == 23.7
    # The one output that is asked for is sound, so GENEIG gives it too.
    by_geneig, _ = drive1(q=1.9, dographics=0, method="GENEIG")
    assert_allclose(by_geneig.var(ddof=1), 1, atol=1e-3)
    assert correlation(by_geneig, y1) > 0.999


def test_drive1_finds_a_slow_force(drive1):
    assert correlation(*drive1(m=8, nuf=10, dographics=0)) > 0.99


def test_class_sweep(demo):
    errors = demo("class_sweep", "--runs", "1", "--trees", "30", pictures=7)["errors"]
    for name in ("pendigits", "Libras"):
        by_rows = {label: runs[0] for label, runs in errors["fig1"][name].items()}
        # 90 and 100 rows lie on either side of the threshold.
        assert by_rows["SFA, test"].argmax() in (3, 4)
        assert by_rows["SFA + bootstrap, test"][3] < by_rows["SFA, test"][3] / 2
        assert by_rows["SFA, training"][:4].max() == 0
        by_copies = errors["fig6"][name]["SFA + Gauss"][0]
        assert by_copies[-3:].max() < by_copies[:3].max()


def test_a_demo_ends_quietly_without_a_display(tmp_path):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND")
    environment = {key: value for key, value in os.environ.items() if key not in hidden}
    if sys.platform != "linux":
        environment["MPLBACKEND"] = "agg"  # there is always a display
    command = [sys.executable, DEMOS / "sfatk_demo.py"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert result.returncode == 0
    assert "Warning" not in result.stderr
    assert "sin(t): 1.0000" in result.stdout
    assert not list(tmp_path.iterdir())


def test_monitor_demo(demo):
    found = demo("monitor_demo", pictures=2)
    assert found["false_alarms"] <= 0.015
    assert {episode.start for episode in found["longest"].values()} == {found["first_alarm"], 160}


def test_air_quality(demo):
    found = demo("air_quality")
    complete = ~np.isnan(found["X"]).any(axis=1)
    assert found["model"].n_pairs_used_ == np.sum(complete[1:] & complete[:-1]) > 6000
    # The slowest feature is the season, which the absolute humidity follows best.
    assert found["names"][abs(found["model"].correlations_[0]).argmax()] == "AH"
    assert found["model"].timescales_[0] > 7 * 24
