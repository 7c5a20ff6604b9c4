"""Time the reader beside pandas, and each subcommand beside the same work through its estimator.

python benchmarks/files.py [--scale 0.1]
"""

import argparse
import contextlib
import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import best_time, labelled_rows, time_series

from sfa_tk import dataLoad
from sfa_tk.command.main import main as command
from sfa_tk.core.classes.folds import assign_folds
from sfa_tk.estimators import SFA, SFAClassifier, SFAMonitor, load_model, save_model
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading


def labelled_frame(rows, columns):
    x, labels = labelled_rows(rows, columns, 4)
    names = np.array(["ash", "elm", "oak", "yew"])[labels]
    return pd.DataFrame(x).add_prefix("x").assign(kind=names)


def log_frame(rows, columns, seed=0):
    frame = pd.DataFrame(time_series(rows, columns, seed).round(4)).add_prefix("x")
    frame.insert(0, "time", pd.date_range("2024-01-01", periods=rows, freq="min"))
    return frame


def load_table(path):
    return dataLoad({"verbose": 0}, {"dataset": path, "tstfrac": 0})


def reader_cases(folder, scale):
    """Yield a title, our reader and that of pandas, for files that exist until the next case."""
    rows, path = int(200_000 * scale), folder / "data.csv"
    table = labelled_frame(rows, 20)
    german = {"sep": ";", "decimal": ","}
    for title, frame, written, read in [
        ("4 decimals", table.round(4), {}, {}),
        ("17 digits", table, {}, {}),
        ("decimal commas", table.round(4), german, german),
        ("4 decimals", labelled_frame(max(rows // 100, 50), 2000).round(4), {}, {}),
    ]:
        frame.to_csv(path, index=False, **written)
        yield (
            f"Table of {len(frame):,} × {frame.shape[1] - 1:,}, {title}",
            lambda: load_table(path),
            lambda read=read: pd.read_csv(path, **read),
        )
    log = log_frame(rows, 20)
    log.iloc[:, 1:] = log.iloc[:, 1:].mask(np.random.default_rng(0).random((rows, 20)) < 0.01)
    for form in ("%Y-%m-%d %H:%M:%S", "%d.%m.%Y %H:%M"):
        log.to_csv(path, index=False, date_format=form)
        yield (
            f"Log of {rows:,} × 20 with gaps, `{form}`",
            lambda: read_table(path, Reading(), Goal.LOG),
            lambda form=form: pd.read_csv(path, parse_dates=["time"], date_format=form),
        )


def command_cases(folder, scale):
    """Yield a subcommand's arguments, and a script's way to the same results."""
    table, log, new, model, out = (
        folder / name for name in ("table.csv", "log.csv", "new.csv", "model.npz", "out.csv")
    )
    rows = labelled_frame(max(int(5_000 * scale), 100), 20).round(4)
    rows.to_csv(table, index=False)
    save_model(SFAClassifier().fit(rows.iloc[:, :-1], rows.kind), model)
    normal = log_frame(2 * max(int(100_000 * scale), 2_000), 20)
    normal[: len(normal) // 2].to_csv(log, index=False)
    normal[len(normal) // 2 :].to_csv(new, index=False)

    def read(path):
        return pd.read_csv(path, index_col="time", parse_dates=True)

    def classify():
        x = pd.read_csv(table)
        y, x = x.pop("kind").to_numpy(str), x.to_numpy()
        folds = assign_folds(y, None, 5)
        for tested in (folds == fold for fold in range(5)):
            SFAClassifier().fit(x[~tested], y[~tested]).predict_proba(x[tested])

    def apply():
        x = pd.read_csv(table)
        pd.DataFrame(load_model(model).predict_proba(x.iloc[:, :-1])).to_csv(out)

    def slow():
        x = read(log)
        pd.DataFrame(SFA(5).fit_transform(x), x.index).to_csv(out, float_format="%.8g")

    yield ["classify", table], classify
    yield ["apply", model, table, "--out", out], apply
    yield ["slow", log, "--out", out], slow
    yield ["monitor", log, new], lambda: SFAMonitor().fit(read(log)).episodes(read(new))


def quietly(arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert command([*map(str, arguments)]) == 0


def compare(title, ours, theirs):
    ours, theirs = best_time(ours), best_time(theirs)
    print(f"| {title} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |", flush=True)


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="factor on the numbers of rows")
    scale = parser.parse_args().scale
    with tempfile.TemporaryDirectory() as folder:
        print("| File | sfa_tk (s) | `pandas.read_csv` (s) | Ratio |\n|---|---|---|---|")
        for case in reader_cases(Path(folder), scale):
            compare(*case)
        print(
            "\n| Subcommand | Command (s) | pandas and estimator (s) | Ratio |\n|---|---|---|---|"
        )
        for arguments, script in command_cases(Path(folder), scale):
            compare(f"`{arguments[0]}`", lambda arguments=arguments: quietly(arguments), script)
    print("\n| Start | Command (s) | Python alone (s) | Ratio |\n|---|---|---|---|")
    compare("`--help`", python("-m", "sfa_tk", "--help"), python("-c", "pass"))


if __name__ == "__main__":
    main()
