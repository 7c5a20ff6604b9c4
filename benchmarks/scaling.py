"""How time and memory grow: each call at a usual size and at ten times that."""

import multiprocessing
import tempfile
from functools import partial
from pathlib import Path

import dask.array as da
import numpy as np
from measure import added_megabytes, best_time, labelled_rows, time_series

import sfa_tk as tk
from sfa_tk.estimators import SFA, RecordingClassifier, SFAClassifier, SFAMonitor

QUIET = {"verbose": 0}


def train(hdl, x):
    for step in ("preprocessing", "expansion", "sfa"):
        tk.sfa_step(hdl, x, step)


def gauss(CL, columns, rows):
    y, labels = labelled_rows(rows, columns, 10)

    def run():
        hdg = tk.gaussCreate(10, columns)
        tk.gaussClassifier(hdg, y[::2], labels[::2], "train", CL)
        tk.gaussClassifier(hdg, y[1::2], None, "apply")

    return run


def bootstrap(rows):
    x, labels = labelled_rows(rows, 90, 10)
    return partial(tk.sfaPBootstrap, labels, x, {}, {"ncopies": 2 * rows})


def recordings(rows):
    x, labels = labelled_rows(rows, 600, 10)
    return partial(RecordingClassifier().fit, x.reshape(rows, 200, 3).cumsum(axis=1), labels)


def load(folder, rows):
    x, labels = labelled_rows(rows, 20, 10)
    path = Path(folder, "table.csv")
    np.savetxt(path, np.column_stack([x, labels]), "%.6g", ",")
    return partial(tk.dataLoad, QUIET, {"dataset": path})


def calls(folder):
    """Return, per title, the usual number of rows and a function from rows to the call."""

    def on_series(function, columns):
        return lambda rows: partial(function, time_series(rows, columns))

    def fourth_powers(hdl, u):
        return np.hstack([u, (u * u) ** 2])

    def default_classifier(rows):
        return partial(SFAClassifier().fit, *labelled_rows(rows, 16, 10))

    def in_pieces(x):
        model = SFA(5, degree=2, delays=1)
        for start in range(0, len(x), 1000):
            model.partial_fit(x[start : start + 1000])
        return model.components_

    def on_dask(x):
        return SFA(5, degree=2, delays=1).fit(da.from_array(x, chunks=(20_000, -1)))

    def with_gaps(function):
        def prepare(rows):
            x = time_series(rows, 6)
            x[::97] = np.nan
            return partial(function, x)

        return prepare

    def monitored(x):
        return SFAMonitor().fit(x).episodes(x)

    def toolkit_choice(rows):
        return partial(tk.sfa_classify, *labelled_rows(rows, 100, 5), None, None, QUIET)

    return {
        "`sfa2`, all outputs, 12 columns": (20_000, on_series(tk.sfa2, 12)),
        "`sfa2`, custom expansion, 12 columns": (
            20_000,
            on_series(partial(tk.sfa2, expansion=fourth_powers), 12),
        ),
        "`SFA(10, degree=3).fit`, 10 columns": (20_000, on_series(SFA(10, degree=3).fit, 10)),
        "`SFA` with gaps and a delay, `partial_fit`": (40_000, with_gaps(in_pieces)),
        "The same, `fit` on a Dask array": (40_000, with_gaps(on_dask)),
        "`SFAClassifier().fit`, 16 columns": (2000, default_classifier),
        "`sfa_classify`, choosing among 100 columns": (1000, toolkit_choice),
        "`RecordingClassifier().fit`, 200 steps × 3": (2000, recordings),
        "`SFAMonitor`, `fit` and `episodes`, 20 columns": (10_000, on_series(monitored, 20)),
        "`sfaPBootstrap`, 2 copies a row, 90 columns": (2000, bootstrap),
        "`gaussClassifier`, full, 20 columns": (20_000, partial(gauss, {"aligned": 0}, 20)),
        "`gaussClassifier`, `nearneig`, 4 columns": (
            20_000,
            partial(gauss, {"algo": "nearneig"}, 4),
        ),
        "`gaussClassifier`, `nearneig`, 20 columns": (
            20_000,
            partial(gauss, {"algo": "nearneig"}, 20),
        ),
        "`dataLoad`, CSV, 21 columns": (20_000, partial(load, folder)),
    }


TRAININGS = {
    "sfa_step": lambda x, labels: train(tk.sfa2_create(20, 10), x),
    "SFA.fit": lambda x, labels: SFA(10, degree=2).fit(x),
    "sfa_classify": lambda x, labels: tk.sfa_classify(x, labels, None, None, QUIET),
}


def training_memory(title):
    return added_megabytes(partial(TRAININGS[title], *labelled_rows(2_000_000, 20, 5)))


def memory():
    print("Memory added to the 320 MB of 2,000,000 × 20:")
    for title in TRAININGS:
        # In a new process, no memory that an earlier call freed can be reused.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"  {title}: {pool.apply(training_memory, [title]):.0f} MB")


def classification():
    print("\nsfa_classify, 12 columns, 5 classes, default settings:")
    for rows in (4000, 40_000, 400_000):
        x, labels = labelled_rows(rows, 12, 5)
        seconds = best_time(partial(tk.sfa_classify, x, labels, x[:1000], labels[:1000], QUIET))
        print(f"  {rows:>7,} rows: {seconds * 1e3:6.1f} ms, {seconds / rows * 1e6:.2f} µs a row")


def tenfold():
    print("\n| Call | Rows | Time | Ten times the rows | Growth |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for title, (rows, prepare) in calls(folder).items():
            usual, large = (best_time(prepare(n), 0.4) * 1e3 for n in (rows, 10 * rows))
            print(
                f"| {title} | {rows:,} | {usual:.0f} ms | {large:.0f} ms | {large / usual:.1f} × |"
            )


if __name__ == "__main__":
    memory()
    classification()
    tenfold()
