"""What SFA's handling of real logs costs, and many short sequences beside deeptime's TICA.

    python benchmarks/series.py [--scale 10]

Every ratio is measured within the run.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from deeptime.decomposition import TICA
from measure import best_time, time_series
from numpy.lib.stride_tricks import sliding_window_view

from sfa_tk.estimators import SFA


def line(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def alternating(*runs, rounds=3):
    """Return each run's best time. Taking turns spreads a busy moment over all of them."""
    return np.min([[best_time(run, 0.15) for run in runs] for _ in range(rounds)], axis=0)


def tica(sequences, lag=1):
    return TICA(lagtime=lag, dim=5, scaling=None, epsilon=1e-10).fit_fetch(sequences)


def beside_deeptime(scale):
    line("Work", "deeptime", "`SFA`", "Ratio")
    line("---", "--:", "--:", "--:")
    batch = time_series(200_000 * scale, 10).reshape(-1, 50, 10)
    sequences, labels = list(batch), np.repeat(np.arange(len(batch)), 50)
    long = time_series(200_000 * scale, 4)
    narrow = list(time_series(200_000 * scale, 8).reshape(-1, 50, 8))
    gappy = np.where(np.random.default_rng(0).random((len(long), 1)) < 0.01, np.nan, long)

    def embedded():
        return tica(sliding_window_view(long, 10, axis=0).reshape(len(long) - 9, -1))

    def split_at_gaps():
        pieces = np.split(gappy, np.flatnonzero(np.isnan(gappy[:, 0])))
        return tica([piece[1:] for piece in pieces if len(piece) > 2])

    ours, many = SFA(4), f"{len(batch):,} sequences of 50 × 10"
    as_table = partial(ours.fit, batch.reshape(-1, 10), groups=labels)
    jobs = {
        f"{many}, as a list": (partial(tica, sequences), partial(ours.fit, sequences)),
        f"{many}, as a 3-D array": (partial(tica, sequences), partial(ours.fit, batch)),
        f"{many}, with `groups`": (partial(tica, sequences), as_table),
        f"{len(narrow):,} sequences of 50 × 8, lag 10": (
            partial(tica, narrow, 10),
            partial(SFA(4, lag=10).fit, narrow),
        ),
        f"{len(long):,} × 4, nine delays": (embedded, partial(SFA(4, delays=9).fit, long)),
        f"{len(long):,} × 4, 1% gaps": (split_at_gaps, partial(ours.fit, gappy)),
        f"{len(long):,} × 4, lag 20": (partial(tica, long, 20), partial(SFA(4, lag=20).fit, long)),
    }
    for title, runs in jobs.items():
        theirs, mine = alternating(*runs)
        line(
            title, f"{1e3 * theirs:,.0f} ms", f"{1e3 * mine:,.0f} ms", f"**{theirs / mine:.1f} ×**"
        )
    difference = tica(long, 3).timescales(k=2, lagtime=3) / SFA(2, lag=3).fit(long).timescales_ - 1
    print(f"\nThe two slowest timescales differ from TICA's by {abs(difference).max():.0e}.\n")


def overheads(scale):
    titles = ["1% gaps", "Groups", "Weights", "Times", "All four", "Frame", "`score`"]
    line("Fit", "Plain", *titles)
    line("---", *["--:"] * (1 + len(titles)))
    for rows, columns, degree in [(200_000, 20, 1), (200_000, 12, 2), (20_000, 24, 2)]:
        rows *= scale
        x, rng, model = time_series(rows, columns), np.random.default_rng(0), SFA(5, degree=degree)
        gappy = np.where(rng.random((rows, 1)) < 0.01, np.nan, x)
        marks = {
            "groups": np.arange(rows) // 500,
            "sample_weight": rng.uniform(0.5, 2, rows),
            "times": np.cumsum(rng.choice([1, 2], rows, p=[0.99, 0.01])),
        }
        plain, *others = alternating(
            partial(model.fit, x),
            partial(model.fit, gappy),
            *(partial(model.fit, x, **{key: mark}) for key, mark in marks.items()),
            partial(model.fit, gappy, **marks),
            partial(model.fit, pd.DataFrame(x)),
            partial(model.score, x),
        )
        ratios = (f"{other / plain:.2f}" for other in others)
        line(f"{rows:,} × {columns}, degree {degree}", f"{1e3 * plain:.3g} ms", *ratios)


def few_rows():
    noise = np.random.default_rng(0).normal(size=(300, 1000))
    print(f"\nChoosing the shrinkage for 300 × 1,000: {best_time(lambda: SFA(3).fit(noise)):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=int, default=1, help="use this many times the rows")
    scale = parser.parse_args().scale
    beside_deeptime(scale)
    overheads(scale)
    few_rows()
