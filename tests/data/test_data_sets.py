import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sfa_tk as tk

SETS = Path(tk.__file__).parent / "data" / "sets"
DEMO = Path(__file__).parents[2] / "demo" / "class_demo2.py"


@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("vowel", (528, 462, 10, 11)),
        ("Libras", (215, 145, 90, 15)),
        ("pendigits", (6595, 4397, 16, 10)),
    ],
)
def test_bundled_sets(name, sizes):
    given = {"idim": 1, "mine": "kept"}
    x, realclass, xtst, realc_tst, opts = tk.dataLoad(given, {"dataset": name})
    assert (len(x), len(xtst), opts.idim, opts.nclass) == sizes
    assert (opts.mine, given["idim"], realclass.dtype) == ("kept", 1, "int64")
    files = sorted(SETS.glob(f"{name.lower()}*.csv"))
    expected = np.vstack([np.loadtxt(file, delimiter=",", skiprows=1) for file in files])
    rows = np.vstack([np.c_[x, realclass], np.c_[xtst, realc_tst]])
    assert sorted(rows.tolist()) == sorted(expected.tolist())


@pytest.mark.parametrize("mixing", [1, 2])
def test_sfa_helps_on_the_mixed_synthetic_classes(mixing):
    x, *rest = tk.dataLoad({"idim": 4, "nclass": 3}, {"dataset": "synthetic", "MIXING": mixing})
    assert x.shape == (179, 4)
    with_sfa, without = tk.sfa_classify(x, *rest).errtst
    assert with_sfa < without / 2


@pytest.mark.parametrize(
    ("rows", "tstfrac", "held_out"), [(10, 0.4, 5), (100, 0.29, 29), (9, 0, 1)]
)
def test_divide_rand(rows, tstfrac, held_out):
    x, xtst, realclass, realc_tst = tk.divide_rand(range(rows), range(rows), {"tstfrac": tstfrac})
    assert len(xtst) == held_out
    assert_array_equal(np.r_[x[:, 0], xtst[:, 0]], np.r_[realclass, realc_tst])
    assert sorted([*realclass, *realc_tst]) == list(range(rows))


def test_the_split_follows_the_seed():
    def split(**pars):
        return tuple(tk.divide_rand(range(99), range(99), pars)[3])

    assert split() == split(seed=4) != split(seed=5)
    assert split(tstvarseed=1) != split(tstvarseed=1)
    with pytest.raises(ValueError, match="leaves none"):
        split(tstfrac=0.99)


def test_the_split_leaves_two_rows_of_every_class_and_is_plain_otherwise():
    labels = np.array([0] * 10 + [1] * 10 + [2] * 3 + [3])
    plain = 0
    for seed in range(60):
        _, xtst, realclass, realc_tst = tk.divide_rand(range(24), labels, {"seed": seed})
        assert np.bincount(realclass, minlength=3).min() >= 2
        assert (len(xtst), realc_tst[-1]) == (10, 3)
        drawn = np.random.default_rng(seed).permutation(24) < 10
        if drawn[-1] and np.bincount(labels[~drawn], minlength=3).min() >= 2:
            assert_array_equal(xtst[:, 0], np.flatnonzero(drawn))
            plain += 1
    assert plain > 5
    with pytest.raises(ValueError, match="No row can be set aside"):
        tk.divide_rand(range(4), list("aabb"))


def test_the_split_keeps_groups_whole():
    people, labels = np.arange(60) // 6, np.r_[[2] * 6, np.arange(54) % 2]
    tested = set()
    for seed in range(20):
        x, xtst, realclass, _ = tk.divide_rand(people, labels, {"seed": seed}, people)
        assert len(xtst) == 24
        assert not set(x[:, 0]) & set(xtst[:, 0])
        assert 2 in realclass
        tested |= set(xtst[:, 0])
    assert tested == set(range(1, 10))
    with pytest.raises(ValueError, match="No group can be set aside"):
        tk.divide_rand(people, labels, {}, labels)


def demo(*args):
    return subprocess.run([sys.executable, DEMO, *args], capture_output=True, text=True)


def test_the_demo_on_the_vowels_and_on_the_same_files():
    output = demo("--dataset", "vowel").stdout
    assert all(rate in output for rate in ("1.70%", "26.52%", "38.96%", "50.65%"))
    lines = output.split("--- true class ---\n")[1].splitlines()
    confmat = np.loadtxt(lines[1:-1])[:, 1:]
    assert (confmat.sum(), confmat.trace()) == (462, 462 - 180)
    assert lines[-1].split()[1:] == [f"{1 - hits / 42:.3f}" for hits in confmat.diagonal()]
    files = ["--dataset", SETS / "vowel_train.csv", "--testfile", SETS / "vowel_test.csv"]
    columns = ", ".join(f"x{number}" for number in range(1, 11))
    report = f"Labels: class\nColumns used (10): {columns}\n"
    assert demo(*files, "--label", "11").stdout == report + re.sub(
        r"The test rows .*\n", "", output
    )


def test_the_demo_explains_itself():
    usage = demo("--help").stdout
    assert all(f"--{option}" in usage for option in ("pp_range", "doPB", "ncmethod", "seed"))
    run = demo("--dataset", "vowels")
    assert run.returncode == 1
    assert run.stderr.startswith("error: There is no file vowels.")
