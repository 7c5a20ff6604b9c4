"""What all subcommands share: safe outputs, one-line errors, progress and a fast start."""

import csv
import errno
import io
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sfa_tk as tk
from sfa_tk.command import console
from sfa_tk.command.main import main

LOG = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)).round(3), columns=["a", "b"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out log.csv", "would replace log.csv"),
        ("--out link.csv", "would replace log.csv"),
        ("--save log.csv", "would replace log.csv"),
        ("--save o.csv --out o.csv", "would replace o.csv"),
        ("--save notes.txt", "something other than a readable model"),
        ("--out nowhere/o.csv", "create the folder"),
        ("--out o.xlsx", ".csv or .tsv"),
        ("--plot p.bmp", ".png, .pdf or .svg"),
        ("--ignore c --out o.csv", "--ignore must name one column"),
        (f"--lag {10**20} --out o.csv", "below the 60 rows"),
        ("--encoding klingon", "--encoding is 'klingon'"),
    ],
)
def test_an_error_leaves_every_file_alone(sfa_tk, options, message):
    LOG.to_csv("log.csv")
    os.link("log.csv", "link.csv")
    Path("notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in sfa_tk(f"slow log.csv {options}", 1)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_missing_files_and_wrong_command_lines(sfa_tk, capsys):
    LOG.to_csv("log.csv")
    assert "There is no file none.csv" in sfa_tk("slow none.csv", 1)
    assert "There is no file none.npz" in sfa_tk("show none.npz", 1)
    assert "cannot load log.csv" in sfa_tk("show log.csv", 1)
    with pytest.raises(SystemExit, match="2"):
        main(["slow", "log.csv", "--lag", "0"])
    assert capsys.readouterr().err.count("\n") == 1


def test_users_text_stays_text(sfa_tk):
    names = [
        "=1+1",
        "+SUM(A1)",
        "@x",
        " -a",
        "a;=1",
        "-1.5",
        "é\x1b[2J",
        *map("n{}".format, range(53)),
    ]
    LOG.rename(columns={"a": "$\\frac{\x1b[2J$"}).assign(**{"=name": names}).to_csv(
        "log.csv", index=False
    )
    assert "\x1b" not in sfa_tk("slow log.csv --out o.csv")
    with open("o.csv", encoding="utf-8", newline="") as file:
        cells = [row[0] for row in csv.reader(file)][:8]
    assert cells == [
        "\ufeff'=name",
        "'=1+1",
        "'+SUM(A1)",
        "'@x",
        "' -a",
        "a;'=1",
        "-1.5",
        "é\x1b[2J",
    ]


def test_long_work_shows_its_step(monkeypatch):
    shown = threading.Event()
    lines = []
    monkeypatch.setattr(console, "_FILE_SECONDS", 0.001)
    monkeypatch.setattr(sys.stderr, "write", lambda text: (lines.append(text), shown.set()))
    with console.working("Training"):
        assert shown.wait(60)
    assert lines[0].startswith("Training (")


def run_without(modules, line, folder):
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({modules}));"
        f"from sfa_tk.command.main import main; sys.exit(main({line.split()}))"
    )
    return subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )


def test_what_the_command_can_do_without(tmp_path):
    LOG.to_csv(tmp_path / "log.csv")
    assert "--missing" in run_without(["numpy", "scipy"], "slow --help", tmp_path).stdout
    assert "the extra 'full'" in run_without(["sklearn"], "slow log.csv", tmp_path).stderr
    run = run_without(["pandas", "matplotlib"], "slow log.csv --save m.npz --out o.csv", tmp_path)
    assert (run.returncode, run.stderr) == (0, "Wrote m.npz, o.csv\n")


def test_a_closed_pipe_does_not_lose_the_files(sfa_tk, monkeypatch):
    LOG.to_csv("log.csv")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        sfa_tk("slow log.csv --out o.csv")
    assert len(pd.read_csv("o.csv")) == 60


class Failing(io.StringIO):
    def __init__(self, code):
        super().__init__()
        self.code = code

    def write(self, text):
        raise OSError(self.code, os.strerror(self.code))


@pytest.mark.parametrize(
    ("name", "stream", "status"),
    [
        ("stdout", None, 1),
        ("stdout", Failing(errno.ENOSPC), 1),
        ("stdout", Failing(errno.EINVAL), 0),
        ("stderr", None, 0),
        ("stderr", Failing(errno.EBADF), 0),
    ],
)
def test_a_failing_stream_costs_no_file(sfa_tk, monkeypatch, name, stream, status):
    LOG.to_csv("log.csv")
    with monkeypatch.context() as patch:
        patch.setattr(sys, name, stream)
        printed = main(["slow", "log.csv", "--out", "o.csv"])
    assert (printed, len(pd.read_csv("o.csv"))) == (status, 60)


def test_printed_labels_are_utf8_and_cannot_steer_the_terminal(sfa_tk, monkeypatch):
    LOG.assign(label=np.where(LOG.a > 0, "樫", "\x1b[31m")).to_csv("t.csv", index=False)
    sfa_tk("classify t.csv --folds 0 --save m.npz")
    with open("out.txt", "w", encoding="cp1252") as file, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", file)
        sfa_tk("apply m.npz t.csv")
    assert set(pd.read_csv("out.txt").predicted) == {"樫", "\\x1b[31m"}


def test_a_loop_of_links(sfa_tk):
    LOG.to_csv("log.csv")
    os.symlink("loop.csv", "loop.csv")
    assert "a loop of links" in sfa_tk("slow log.csv --out loop.csv", 1)
    assert "a loop of links" in sfa_tk("slow log.csv --save loop.csv/m.npz", 1)
    assert "no file loop.csv" in sfa_tk("slow loop.csv --out o.csv", 1)


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"sfa-tk {tk.__version__}\n"
