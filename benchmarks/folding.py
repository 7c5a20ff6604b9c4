"""Speed and memory of the Space Folding Model, as ratios within one run.

    python benchmarks/folding.py [--orig FOLDER] [--quick]
    python benchmarks/folding.py --tables

Every time is that of a whole fit, with input checks; short fits take the best of several.
Accuracies are on rows that were not trained on.
"""

import argparse
import resource
import runpy
import sys
import warnings
from pathlib import Path

import numpy as np
from few_rows import bundled
from measure import best_time
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sfa_tk import dataLoad
from sfa_tk.estimators import SFAClassifier, SpaceFolding

DEMO = Path(__file__).parents[1] / "demo" / "folding_digits.py"


def fit_seconds(model, x, y, budget):
    return best_time(lambda: model.fit(x, y), budget)


def accuracies(model, x, y, xtst, ytst):
    trained, tested = model.transform(x), model.transform(xtst)
    lda, nearest = (
        classifier.fit(trained, y).score(tested, ytst)
        for classifier in (LinearDiscriminantAnalysis(), KNeighborsClassifier(3))
    )
    return f"LDA {lda:.2%}  3-NN {nearest:.2%}"


def growth(x, y, sizes, budget):
    """Run this first: the peak memory of a process never comes down again."""
    print("Growth with the rows (digits redrawn with noise; 16 columns, 10 classes)")
    print("  target: under 500 MB at 100,000 rows, and about the same time per row")
    rng, per_row = np.random.default_rng(0), []
    for n in sizes:
        rows = rng.integers(len(x), size=n)
        model = SpaceFolding()
        seconds = fit_seconds(model, x[rows] + rng.normal(0, 0.1, (n, x.shape[1])), y[rows], budget)
        per_row.append(seconds / n)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak * (1 if sys.platform == "darwin" else 1024) / 1e6
        print(
            f"  {n:>7,} rows {seconds:8.3f} s {model.n_iter_:4} iterations"
            f"  time per row {per_row[-1] / per_row[0]:.2f}x the first"
            f"  peak of the whole process {megabytes:.0f} MB"
        )


def against_newton(data, fold_at, steps, budget):
    x, y = data[:2]
    print(f"Time to the energy of {steps:,} Newton steps ({len(x)} digits, fold_at={fold_at!r})")
    print("  target: 50x sooner")
    newton = SpaceFolding(fold_at, solver="newton", max_iter=steps, tol=0)
    slow, goal = fit_seconds(newton, x, y, budget), newton.energy_[-1]

    def report(name, model, seconds):
        print(
            f"  {name:<28}{seconds:8.4f} s {slow / seconds:6.1f}x {model.n_iter_:5} iterations"
            f"  energy {model.energy_[-1] / goal:.4f}x  {accuracies(model, *data)}"
        )

    report("Newton", newton, slow)
    # The default's penalty holds the energy up a little; alpha=0 solves Newton's own problem.
    for name, alpha in (("default", None), ("alpha=0", 0.0)):
        model = SpaceFolding(fold_at, alpha=alpha)
        report(f"{name}, to convergence", model, fit_seconds(model, x, y, budget))
        reached = np.flatnonzero(model.energy_ <= goal)
        if len(reached):
            model.set_params(max_iter=max(reached[0], 1))
            report(f"{name}, to that energy", model, fit_seconds(model, x, y, budget))
        else:
            print(f"  {name} never reaches that energy")


def against_nca(x, y, xtst, ytst, sizes, budget):
    print("Against NeighborhoodComponentsAnalysis with its defaults (standardised digits)")
    print("  target: 10x faster at 2,000 and 5,000 rows")
    for n in sizes:
        times = []
        for name, model in (
            ("NCA", NeighborhoodComponentsAnalysis(random_state=0)),
            ("SpaceFolding", SpaceFolding()),
            ("SpaceFolding, all pairs", SpaceFolding(block_size=n)),
        ):
            times.append(fit_seconds(model, x[:n], y[:n], budget))
            print(
                f"  {n:>5,} rows  {name:<24}{times[-1]:8.3f} s {times[0] / times[-1]:6.1f}x"
                f" {model.n_iter_:4} iterations  {accuracies(model, x[:n], y[:n], xtst, ytst)}"
            )


def on_tables():
    """Print the test errors of LDA, of LDA after both kinds of folding, and of SFAClassifier."""
    tables = {name: bundled(name) for name in ("libras", "pendigits")}
    tables["vowel"] = bundled("vowel_train", "vowel_test")
    for name in "iris", "wine", "breast_cancer", "digits":
        tables[name] = getattr(datasets, f"load_{name}")(return_X_y=True)
    lda = LinearDiscriminantAnalysis()
    models = [lda, *(make_pipeline(SpaceFolding(at), lda) for at in ("mean", "auto"))]
    models.append(SFAClassifier())
    errors = {name: np.zeros(len(models)) for name in tables}
    for name, (x, y) in tables.items():
        for seed in range(5):
            xtrn, xtst, ytrn, ytst = train_test_split(
                x, y, train_size=min(len(x) // 2, 300), stratify=y, random_state=seed
            )
            errors[name] += [(1 - m.fit(xtrn, ytrn).score(xtst, ytst)) * 100 / 5 for m in models]
    errors["Mean"] = np.mean([*errors.values()], axis=0)
    for name, row in errors.items():
        print("|", name.replace("_", " ").capitalize(), *(f"| {error:.1f}" for error in row), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--orig", metavar="FOLDER", help="also use UCI's pendigits-orig files")
    parser.add_argument("--quick", action="store_true", help="toy sizes, to see that it runs")
    parser.add_argument("--tables", action="store_true", help="only compare errors on real tables")
    args = parser.parse_args()
    if args.tables:
        return on_tables()
    shrink, budget = (25, 1e-6) if args.quick else (1, 1.5)
    warnings.simplefilter("ignore", ConvergenceWarning)

    raw, y, raw_tst, ytst, _ = dataLoad(None, {"dataset": "pendigits"})
    order = np.random.default_rng(0).permutation(len(y))
    scaler = StandardScaler().fit(raw)
    x, y, xtst = scaler.transform(raw[order]), y[order], scaler.transform(raw_tst)

    growth(x, y, [n // shrink for n in (12_500, 25_000, 50_000, 100_000)], budget)
    train, test = np.flatnonzero(np.isin(y, (5, 8)))[:671], np.isin(ytst, (5, 8))
    against_newton((x[train], y[train], xtst[test], ytst[test]), "mean", 1000 // shrink, budget)
    if args.orig:
        paper_digits = runpy.run_path(str(DEMO))["paper_digits"]
        against_newton(paper_digits(args.orig), "origin", 1000 // shrink, budget)
    against_nca(x, y, xtst, ytst, [2000 // shrink, 5000 // shrink], budget)


if __name__ == "__main__":
    main()
