"""Judge the process monitor on measured logs, at a false alarm rate of 1%.

FOLDER holds an .npz file for each source, with the arrays `train`, `test` and `faulty`, and the
lengths `train_rows` and `test_rows` that cut them into runs. The runs 0, 2, 4 and so on of each
source chose the monitor's constants, and the others are held back.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.estimators import SFAMonitor

# An offset of ten training deviations is added to each of the first 12 sensors that vary.
DEVIATIONS, SENSORS = 10, 12
ONSET, JUDGED, END = 20, 50, 200
# The operator accepts the rows since the last acceptance once 20 normal ones have alarmed, if
# those are more than 2% of them.
ANNOYING_ROWS, ANNOYING_SHARE = 20, 0.02
# SKAB's logger skips about one second in 17.
SKIPPED = 17


class Run(NamedTuple):
    train: np.ndarray
    test: np.ndarray
    faulty: np.ndarray


def runs_of(path: Path, half: str) -> Iterator[Run]:
    with np.load(path) as file:
        train = np.split(file["train"], np.cumsum(file["train_rows"])[:-1])
        cuts = np.cumsum(file["test_rows"])[:-1]
        runs = map(Run, train, np.split(file["test"], cuts), np.split(file["faulty"], cuts))
    for number, run in enumerate(runs):
        if half in ("all", ("choosing", "held-back")[number % 2]):
            yield run


def offsets_seen(monitor: Any, run: Run) -> list[bool]:
    deviations, seen = np.nanstd(run.train, axis=0, dtype=np.float64), []
    varies = np.nanmax(run.train, axis=0) > np.nanmin(run.train, axis=0)
    for sensor in np.flatnonzero(varies)[:SENSORS]:
        x = run.test[:END].astype(np.float64)
        x[ONSET:, sensor] += DEVIATIONS * deviations[sensor]
        seen.append(np.mean(monitor.predict(x)[JUDGED:] == -1) > 0.5)
    return seen


def events_found(alarms: np.ndarray, faulty: np.ndarray) -> list[bool]:
    edges = np.flatnonzero(np.diff(faulty, prepend=False, append=False))
    return [alarms[start:stop].any() for start, stop in edges.reshape(-1, 2)]


def operate(monitor: Any, run: Run) -> tuple[np.ndarray, int]:
    """Go along the test rows as an operator would. Return the alarms, and count the acceptances."""
    alarms, start, acceptances = np.zeros(len(run.test), dtype=bool), 0, 0
    while start < len(run.test):
        alarms[start:] = monitor.predict(run.test)[start:] == -1
        false = np.cumsum(alarms[start:] & ~run.faulty[start:])
        annoyed = (false >= ANNOYING_ROWS) & (false > ANNOYING_SHARE * np.arange(1, len(false) + 1))
        if not annoyed.any():
            break
        rows = slice(start, start + annoyed.argmax() + 1)
        monitor.partial_fit(np.where(run.faulty[rows, None], np.nan, run.test[rows]))
        start, acceptances = rows.stop, acceptances + 1
    return alarms, acceptances


def judge(runs: list[Run], make: Any) -> np.ndarray:
    """Return the hits and the trials (rows) of the three figures, without and with acceptance.

    A seventh column counts the acceptances.
    """
    counts = np.zeros((2, 7))
    for run in runs:
        monitor = make().fit(run.train)
        alarms = monitor.predict(run.test) == -1
        found = [offsets_seen(monitor, run), events_found(alarms, run.faulty), alarms[~run.faulty]]
        alarms, acceptances = operate(monitor, run)
        found += [offsets_seen(monitor, run), events_found(alarms, run.faulty), alarms[~run.faulty]]
        counts += [[*map(np.sum, found), acceptances], [*map(len, found), 0]]
    return counts


def figures(counts: np.ndarray) -> np.ndarray:
    hits, trials = counts
    return np.append(100 * hits[:-1] / np.where(trials, trials, np.nan)[:-1], hits[-1])


def f1_score(runs: list[Run], make: Any, skipping: bool) -> float:
    """Pool the rows of all runs, as SKAB's leaderboard does."""
    rng, alarms, faulty = np.random.default_rng(0), [], []
    for run in runs:
        train, test = (np.flatnonzero(rng.random(len(x)) >= skipping / SKIPPED) for x in run[:2])
        monitor = make().fit(run.train[train], times=train)
        alarms.extend(monitor.predict(run.test[test], times=test) == -1)
        faulty.extend(run.faulty[test])
    return 2 * np.sum(np.logical_and(alarms, faulty)) / (np.sum(alarms) + np.sum(faulty))


def report(folder: Path, half: str, make: Any = SFAMonitor) -> None:
    sources = {path.stem: [*runs_of(path, half)] for path in sorted(folder.glob("*.npz"))}
    counts = {name: judge(runs, make) for name, runs in sources.items() if runs}
    table = {name: figures(own) for name, own in counts.items()}
    # Offsets and events are pooled. Normal rows count by source, or the longest logs would decide.
    total = figures(sum(counts.values()))
    total[[2, 5]] = np.mean([*table.values()], axis=0)[[2, 5]]
    table["All"] = total
    print("| Source | Offsets | Events | Normal rows", end=" ")
    print("| With acceptance: offsets | Events | Normal rows | Acceptances |")
    print("|---|" + "--:|" * 7)
    for name, (*shares, acceptances) in table.items():
        print("|", " | ".join([name, *(f"{s:.1f}" for s in shares), f"{acceptances:.0f}"]), "|")
    if "skab" in sources:
        whole, skipping = (f1_score(sources["skab"], make, skips) for skips in (False, True))
        print(f"\nSKAB's F1: {whole:.3f}, and {skipping:.3f} without one row in {SKIPPED}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--half", choices=["held-back", "choosing", "all"], default="held-back")
    args = parser.parse_args()
    report(args.folder, args.half)
