"""Measure the process monitor: detection, false alarms, speed and memory.

DATA is an .npz file of the Tennessee Eastman benchmark, with `train` (normal rows × 52) and `test`
(22 runs × rows × 52). Run 0 is normal, and run k has fault k from row 161 on.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from measure import added_megabytes, best_time, time_series
from scipy import stats
from scipy.signal import lfilter
from sklearn.decomposition import PCA

from sfa_tk.estimators import SFA, SFAMonitor

RATE = 0.01
ONSET = 160
DETECTABLE = [fault for fault in range(1, 22) if fault not in (3, 9, 15)]
# A fault counts as found at the first of so many alarms in a row, which chance seldom gives.
CONFIRMED = 3
PROCESSES = ["autocorrelated", "very slow", "all slow, noisy", "smooth"]
PROCESSES += ["heavy-tailed", "collinear", "quantised"]

Detector = Callable[[np.ndarray], np.ndarray]


def print_table(header: list, rows: list[list]) -> None:
    for cells in [header, ["---"] + ["--:"] * (len(header) - 1), *rows]:
        print("|", " | ".join(map(str, cells)), "|")
    print(flush=True)


def delayed(x: np.ndarray, delays: int) -> np.ndarray:
    return np.hstack([x[delays - lag : len(x) - lag] for lag in range(delays + 1)])


def padded(alarms: np.ndarray, rows: int) -> np.ndarray:
    return np.concatenate([np.zeros(rows - len(alarms), dtype=bool), alarms])


def pca(train: np.ndarray, normal: np.ndarray, delays: int) -> Detector:
    """T² and Q of 90% of the variance. Its limits are quantiles on the `normal` rows."""
    rows = delayed(train, delays)
    mean, deviations = rows.mean(axis=0), rows.std(axis=0)
    model = PCA(0.9).fit((rows - mean) / deviations)

    def statistics(x: np.ndarray) -> np.ndarray:
        z = (delayed(x, delays) - mean) / deviations
        y = model.transform(z)
        residuals = z - model.inverse_transform(y)
        return np.column_stack([y**2 @ (1 / model.explained_variance_), (residuals**2).sum(axis=1)])

    limits = np.quantile(statistics(normal), 1 - RATE / 2, axis=0)
    return lambda x: padded((statistics(x) > limits).any(axis=1), len(x))


def shang(train: np.ndarray) -> Detector:
    """Shang et al. (2015): two delays, and limits from χ² and F, which share the rate."""
    rows = delayed(train, 2)
    model = SFA().fit(rows)
    own = (np.diff(rows, axis=0) ** 2).mean(axis=0) / rows.var(axis=0)
    slow = model.delta_values_ < np.quantile(own, 0.9)
    groups = np.column_stack([slow, ~slow])
    n, m = len(rows), groups.sum(axis=0)
    step_limits = m * (n - 2) * n / ((n - 1) * (n - m - 1)) * stats.f.isf(RATE / 4, m, n - m - 1)

    def alarms(x: np.ndarray) -> np.ndarray:
        y = model.transform(delayed(x, 2))
        levels = y[1:] ** 2 @ groups > stats.chi2.isf(RATE / 4, m)
        steps = np.diff(y, axis=0) ** 2 / model.delta_values_ @ groups > step_limits
        return padded((levels | steps).any(axis=1), len(x))

    return alarms


def without_frozen(monitor: SFAMonitor, x: np.ndarray) -> np.ndarray:
    report = monitor.statistics(x)
    return (report.values > report.limits)[:, np.array(report.names) != "frozen"].any(axis=1)


def delay(alarms: np.ndarray) -> float:
    confirmed = np.flatnonzero(np.convolve(alarms, np.ones(CONFIRMED), "valid") == CONFIRMED)
    return confirmed[0] if len(confirmed) else np.inf


def tennessee_eastman(path: str) -> None:
    with np.load(path) as archive:
        train, runs = archive["train"], archive["test"]
    monitor, exact = SFAMonitor(RATE).fit(train), train.astype(np.float64)
    detectors = {
        "SFAMonitor": lambda x: monitor.predict(x) == -1,
        "SFAMonitor without `frozen`": partial(without_frozen, monitor),
        "PCA": pca(exact, runs[0], 0),
        "Dynamic PCA": pca(exact, runs[0], 2),
        "Shang": shang(exact),
    }
    alarms = {name: np.array([detect(run) for run in runs]) for name, detect in detectors.items()}
    summary = []
    for name, found in alarms.items():
        faulty = found[DETECTABLE, ONSET:]
        shares = [found[0].mean(), found[1:, :ONSET].mean(), 1 - faulty.mean()]
        median = np.median([delay(run) for run in faulty])
        summary.append([name, *(f"{100 * share:.1f}" for share in shares), f"{median:g}"])
    false = ["False alarms %, normal run", "False alarms %, before the faults"]
    print_table(["Method", *false, "Missed %", "Median delay"], summary)

    del alarms["SFAMonitor without `frozen`"]
    faults = []
    for fault in range(1, len(runs)):
        faulty = [found[fault, ONSET:] for found in alarms.values()]
        cells = [f"{100 - 100 * run.mean():.1f} ({delay(run):g})" for run in faulty]
        episode = max(monitor.episodes(runs[fault]), key=lambda e: e.alarms, default=None)
        told = [episode.kind, ", ".join(episode.sensors[:2])] if fault in DETECTABLE else ["", ""]
        faults.append([fault, *(cell.replace("inf", "never") for cell in cells), *told])
    print("Missed % (delay in rows), and the monitor's longest episode:\n")
    print_table(["Fault", *alarms, "Kind", "Leading sensors"], faults)


def process(kind: str, rows: int, columns: int, seed: int) -> np.ndarray:
    """Return mixed autoregressive sources, without the rows in which they settle."""
    rng, settling = np.random.default_rng(seed), 1000
    count = columns // 3 if kind in ("collinear", "all slow, noisy") else columns
    shape = (count, settling + rows)
    sources = rng.standard_t(3, shape) if kind == "heavy-tailed" else rng.standard_normal(shape)
    memories = np.linspace(0.99 if kind == "very slow" else 0.95, 0, count)
    if kind == "all slow, noisy":
        memories[:] = 0.99
    for source, memory in zip(sources, memories):
        source[:] = lfilter([np.sqrt(1 - memory**2)], [1, -memory], source)
    if kind == "smooth":
        sources = lfilter([1], np.poly([0.8, 0.8]), sources)
    x = sources.T[settling:] @ rng.standard_normal((count, columns))
    if count < columns:
        x += (1e-3 if kind == "collinear" else 0.2) * rng.standard_normal(x.shape)
    return x.round() if kind == "quantised" else x


def false_alarms(seeds: int) -> None:
    """Print the mean false alarm rate on new rows, as a multiple of the rate asked for."""
    cases = [(0.01, rows) for rows in (200, 1000, 10_000, 100_000)]
    cases += [(rate, rows) for rate in (0.001, 0.05) for rows in (200, 10_000)]
    table = []
    for kind in PROCESSES:
        table.append([kind])
        for rate, rows in cases:
            # Many training rows leave little to chance, so fewer seeds with longer tests will do.
            repeats = max(min(seeds, seeds * 1000 // rows), seeds // 20, 1)
            found = []
            for seed in range(repeats):
                x = process(kind, rows + 2000 * seeds // repeats, 10, seed)
                found.append(np.mean(SFAMonitor(rate).fit(x[:rows]).predict(x[rows:]) == -1))
            table[-1].append(f"{np.mean(found) / rate:.2f}")
    print_table(["Process", *(f"{100 * rate:g}%, {rows:,} rows" for rate, rows in cases)], table)


def speed(rows: int) -> None:
    table = []
    for columns in (10, 50):
        train, new = np.split(time_series(2 * rows, columns), 2)
        monitor, peer = SFAMonitor().fit(train), pca(train, train, 2)
        for name, *runs in (
            ("`fit`", partial(SFAMonitor().fit, train), partial(pca, train, train, 2)),
            ("`predict`", partial(monitor.predict, new), partial(peer, new)),
        ):
            ours, theirs = map(best_time, runs)
            figures = (f"{figure:.2f}" for figure in (ours, theirs, theirs / ours))
            table.append([f"{name}, {columns} sensors", *figures])
    print_table([f"{rows:,} rows", "sfa_tk (s)", "Dynamic PCA (s)", "Speed-up"], table)

    x = time_series(1_000_000, 50)
    monitor, peer = SFAMonitor().fit(x[:5000]), PCA().fit(x[:5000])
    live = x[5000:6000]
    ours = best_time(lambda: [monitor.update(row).alarm for row in live]) / len(live)
    theirs = best_time(lambda: [peer.transform(row) for row in live[:, None]]) / len(live)
    row = ["50 columns", f"{1e6 * ours:.1f}", f"{1e6 * theirs:.1f}", f"{ours / theirs:.2f}"]
    print_table(["One live row", "`update` µs", "`PCA.transform` µs", "Ratio"], [row])

    table = []
    for name, method in {"`fit`": monitor.fit, "`predict`": monitor.predict}.items():
        run = partial(method, x)
        table.append([name, f"{added_megabytes(run):.0f}", f"{best_time(run):.1f}"])
    print_table([f"1,000,000 × 50 ({x.nbytes / 1e6:.0f} MB)", "Added MB", "Seconds"], table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", metavar="DATA", help="without it, that part is skipped")
    parser.add_argument("--only", choices=["faults", "rates", "speed"])
    parser.add_argument("--seeds", type=int, default=60)
    parser.add_argument("--rows", type=int, default=200_000, help="for the speed against PCA")
    args = parser.parse_args()
    if args.only == "faults" and not args.data:
        parser.error("--only faults needs DATA")
    if args.data and args.only in (None, "faults"):
        tennessee_eastman(args.data)
    if args.only in (None, "rates"):
        false_alarms(args.seeds)
    if args.only in (None, "speed"):
        speed(args.rows)
