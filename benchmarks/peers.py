"""Measure sfa_tk beside its peers, with the same BLAS kernel and threads, and compare the answers.

`make bench-peers` sets up the peers and runs this. Each cell is the fastest peer's time over ours.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import best_time
from threadpoolctl import threadpool_info

from sfa_tk.core.engine.monomials import expanded_dim
from sfa_tk.core.engine.quartic import cheapest_gram
from sfa_tk.core.engine.spaces import Polynomial

SHAPES = [(1_000_000, 5), (200_000, 12), (100_000, 24), (50_000, 50)]
OTHER_SHAPES = [(600_001, 3), (300_000, 8), (77_777, 17), (30_000, 35)]
OURS = ["toolkit", "estimator"]
SFA_PEERS = ["MDP", "sklearn-sfa", "deeptime"]
PEERS = {*SFA_PEERS, "PCA + LDA"}


def groups(shapes):
    """Return, per title, the jobs and the measurement that the title compares."""
    quadratic = [("series", *shape, 2) for shape in shapes]
    linear = [("series", 1_000_000, 20, 1), ("series", 50_000, 500, 1)]
    small = [("series", 5000, 5, 2), ("series", 5000, 5, 1), ("classes", 160, 12, 2)]
    chunks = [("chunks", 100_000, 12, 2), ("chunks", 100_000, 12, 1)]
    by_shape = {
        "Quadratic fit": (quadratic, "fit"),
        "Quadratic apply": (quadratic, "apply"),
        "Classify": ([("classes", *shape, 2) for shape in shapes], "fit"),
        "Peak memory": (quadratic, "memory"),
    }
    if shapes != SHAPES:
        return by_shape
    return {
        **by_shape,
        "Linear fit": (linear, "fit"),
        "Small fit": (small + chunks, "fit"),
        "One row applied": ([quadratic[1], quadratic[3], linear[0]], "one row"),
    }


def contestants(task, rows, columns, degree):
    if task == "classes":
        return [*OURS, "PCA + LDA"]
    if task == "chunks":
        # Only MDP can whiten in chunks, and sklearn-sfa cannot train in them.
        return [*OURS, "MDP", *(["deeptime"] if degree == 1 else [])]
    return [*OURS, *SFA_PEERS, *(["bare BLAS"] if degree == 1 and rows > 5000 else [])]


def run_contestant(name, job, mdp_python):
    kernel = next(pool.get("architecture") for pool in threadpool_info())
    environment = {**os.environ, **({"OPENBLAS_CORETYPE": kernel} if kernel else {})}
    python = mdp_python if name == "MDP" else sys.executable
    command = [python, Path(__file__).with_name("contestants.py"), json.dumps([name, *job])]
    return json.loads(subprocess.check_output(command, env=environment))


def run_job(job, mdp_python):
    """Measure every contestant on a job, and insist that they ran alike and agree."""
    results = {name: run_contestant(name, job, mdp_python) for name in contestants(*job)}
    # A whole process can be unlucky, so both sides of each ratio get a second one.
    peers = [name for name in results if name in PEERS]
    times = [key for key in ("fit", "apply", "one row") if key in results["toolkit"]]
    for name in {*OURS, *(min(peers, key=lambda name: results[name][key]) for key in times)}:
        again = run_contestant(name, job, mdp_python)
        results[name].update({key: min(results[name][key], again[key]) for key in times})
    ours = results["toolkit"]
    for name, result in results.items():
        if result["blas"] != ours["blas"]:
            sys.exit(f"{name} ran on {result['blas']}, not {ours['blas']}. Set OPENBLAS_CORETYPE.")
        if job[0] == "classes":
            agrees = np.mean(np.equal(result["answer"], ours["answer"])) > 0.97
        else:
            agrees = abs(np.corrcoef(result["answer"], ours["answer"])[0, 1]) > 0.9999
        if not agrees:
            sys.exit(f"{name} and the toolkit disagree on {job}.")
    return results


def label(task, rows, columns, degree):
    size = f"{rows // 100:,} chunks of 100" if task == "chunks" else f"{rows:,}"
    return f"{size} × {columns}" + (", linear" if degree == 1 else "")


def shown(value, key):
    if key == "memory":
        return f"{value:.0f} MB"
    factor, unit = (1e6, "µs") if value < 1e-3 else (1e3, "ms") if value < 1 else (1, "s")
    return f"{value * factor:.3g} {unit}"


def multiply_rate():
    square = np.random.default_rng(0).random((3000, 3000))
    return 2 * 3000**3 / best_time(lambda: square @ square, budget=10)


def executed_flops(rows, columns, degree):
    """Count the operations in the Gram products of a long series, as the engine arranges them."""
    size = expanded_dim(columns, degree) + 1
    gram = cheapest_gram(Polynomial(np.zeros(columns), np.eye(columns), degree), rows)
    # The differences take a symmetric product over all rows, and the signal one over half.
    symmetric = size * (size + 1) / 2
    bands = getattr(gram, "bands", [])
    signal = sum(len(left) * (size - right_start) for left, right_start in bands) or symmetric
    return 2 * rows * (symmetric + signal / 2)


def remark(title, job, results, rate):
    """Return what else there is to say of a row."""
    share = f"{executed_flops(*job[1:]) / results['toolkit']['fit'] / rate:.0%} of multiply rate"
    if title == "Quadratic fit":
        return share
    if title == "Linear fit":
        return f"{share}; bare BLAS {shown(results['bare BLAS']['fit'], 'fit')}"
    return ""


def import_milliseconds():
    """Return the time of importing the toolkit once NumPy and scipy.linalg are loaded."""
    script = (
        "import scipy.linalg; from time import perf_counter as now; "
        "start = now(); from sfa_tk import sfa2; print(now() - start)"
    )
    # As after `pip install`, the bytecode must exist; the first run writes it.
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        command = [sys.executable, "-c", script]
        return 1e3 * min(float(subprocess.check_output(command, env=environment)) for _ in range(6))


def draw(rows, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 0.3 * len(rows) + 1), layout="constrained")
    axes = figure.subplots()
    for shift, name, ratios in zip((-0.2, 0.2), OURS, np.array([row[1] for row in rows]).T):
        axes.barh(np.arange(len(rows)) + shift, ratios - 1, 0.4, left=1, label=name)
    axes.set_yticks(range(len(rows)), [row[0] for row in rows])
    axes.set(xscale="log", xlabel="times as fast as the fastest peer", ylim=(len(rows) - 0.4, -0.6))
    axes.set_xticks([1, 2, 3, 5, 10, 20], ["1", "2", "3", "5", "10", "20"])
    axes.grid(axis="x", alpha=0.4)
    figure.legend(loc="outside upper right", ncols=2)
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mdp-python", required=True, help="a Python that can import MDP")
    parser.add_argument("--other-shapes", action="store_true", help="use four other shapes")
    parser.add_argument("--chart", help="save a chart of the ratios to this file")
    parser.add_argument("--only", default="", help="run the rows whose titles start with this")
    args = parser.parse_args()
    rate, measured, bars = multiply_rate(), {}, []
    print("| Work | Fastest peer | Toolkit | Estimator | |\n|---|---|---|---|---|")
    for title, (jobs, key) in groups(OTHER_SHAPES if args.other_shapes else SHAPES).items():
        if not title.startswith(args.only):
            continue
        ratios = []
        for job in jobs:
            results = measured[job] = measured.get(job) or run_job(job, args.mdp_python)
            peers = ["MDP"] if key == "memory" else results.keys() & PEERS
            best, peer = min((results[name][key], name) for name in peers)
            ratios.append([best / results[name][key] for name in OURS])
            cells = [
                f"{shown(results[n][key], key)}, **{r:.1f} ×**" for n, r in zip(OURS, ratios[-1])
            ]
            kind = "classes, " if job[0] == "classes" and title != "Classify" else ""
            size = label(*job).removesuffix(", linear" if title == "Linear fit" else "")
            work = f"{title}, {kind}{size}"
            row = [work, f"{peer} {shown(best, key)}", *cells, remark(title, job, results, rate)]
            print(f"| {' | '.join(row)} |", flush=True)
            if key != "memory":
                bars.append((work, ratios[-1]))
        if title in ("Quadratic fit", "Classify"):
            means = " | ".join(f"**{mean:.1f} ×**" for mean in np.exp(np.log(ratios).mean(axis=0)))
            print(f"| {title}, geometric mean | | {means} | |")
    print(f"\nBLAS kernel and threads: {results['toolkit']['blas']}")
    print(f"Multiply rate: {rate / 1e9:.0f} GFLOP/s")
    print(f"from sfa_tk import sfa2: {import_milliseconds():.0f} ms")
    if args.chart:
        draw(bars, args.chart)


if __name__ == "__main__":
    main()
