"""The two demos and the benchmark, run as users run them."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

ROOT = Path(__file__).parents[2]


def run(script, *arguments, cwd):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
    command = [sys.executable, ROOT / script, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def table(result):
    """Return the figures of each printed row, by the words that start it."""
    assert result.returncode == 0, result.stderr
    rows = re.findall(r"^([A-Za-z -]+?) +(\d+\.\d.*)$", result.stdout, re.MULTILINE)
    return {name: [float(n) for n in re.findall(r"\d+\.\d+", rest)] for name, rest in rows}


def test_two_dimensional_examples(tmp_path):
    rows = table(run("demo/folding_demo.py", "--save", "out", cwd=tmp_path))
    solved = {name: [score > 98 for score in scores] for name, scores in rows.items()}
    assert solved == {
        "reflective": [False, True, True, True, True],
        "rotational": [False, True, True, True, True],
        "non-symmetric": [False, False, False, True, True],
        "XOR": [False, False, False, True, True],
    }
    pictures = list((tmp_path / "out").glob("*.png"))
    assert len(pictures) == 4
    assert all(imread(picture).std() > 0.05 for picture in pictures)


def test_bundled_digits(tmp_path):
    rows = table(run("demo/folding_digits.py", "--save", ".", cwd=tmp_path))
    assert rows["with folding"][0] > rows["without folding"][0] + 1
    assert min(rows["with folding"][:3]) > 98.5
    assert rows["on xi"][0] > rows["without folding"][0]
    assert imread(tmp_path / "folding_digits.png").std() > 0.05


def test_pen_trajectories_are_resampled_by_length(tmp_path):
    # An L of length 7, drawn at uneven speed with a jump, between digits that are not wanted.
    (tmp_path / "pen").write_text(
        '.LEXICON "1" "5"\n\n.SEGMENT DIGIT 0 ? "1"\n.PEN_DOWN\n 0 0\n 0 9\n.PEN_UP\n\n'
        '.SEGMENT DIGIT 1-2 ? "5"\n.COMMENT 5 6 1\n.PEN_DOWN\n 0 40\n 0 37\n 0 37\n 0 0\n.PEN_UP\n'
        ".DT 100\n.PEN_DOWN\n 25 0\n 30 0\n.PEN_UP\n\n"
    )
    read = runpy.run_path(str(ROOT / "demo/folding_digits.py"))["read_trajectories"]
    x, labels = read(tmp_path / "pen")
    expected = np.array([[0, 0, 0, 0, 0, 1, 2, 3], [4, 3, 2, 1, 0, 0, 0, 0]]).T
    expected = (expected - [0.75, 1.25]) / expected[:, 1].std()
    np.testing.assert_allclose(x, expected.reshape(1, 16), atol=1e-12)
    assert labels.tolist() == [5]


def test_a_folder_without_the_files_is_named(tmp_path):
    result = run("demo/folding_digits.py", "nowhere", cwd=tmp_path)
    assert result.returncode == 2
    assert "nowhere must hold pendigits-orig.tes and pendigits-orig.tra" in result.stderr


def test_the_benchmark_runs(tmp_path):
    pytest.importorskip("resource")
    result = run("benchmarks/folding.py", "--quick", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "default, to that energy" in result.stdout
    assert result.stdout.count("NCA") == 2
