"""Test errors and times of classifiers that see few training rows.

    python benchmarks/few_rows.py [--seeds 10] [--only named|held-out|components]

Each seed draws a stratified training set, and all other rows are the test set. Times are those of
fitting and predicting, and are compared within the run. SFAClassifier's defaults were designed on
the named settings, and only checked on the held-out ones.
"""

import argparse
import time
from functools import partial
from importlib.resources import files

import numpy as np
from measure import best_time
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sfa_tk import sfa_classify
from sfa_tk.estimators import ParametricBootstrap, SFAClassifier


def bundled(*names):
    paths = (files("sfa_tk") / "data" / "sets" / f"{name}.csv" for name in names)
    table = np.concatenate([np.loadtxt(path, delimiter=",", skiprows=1) for path in paths])
    return table[:, :-1], table[:, -1].astype(int)


def named_settings():
    libras = bundled("libras")
    return [
        ("Libras", *libras, 75),
        ("Libras", *libras, 180),
        ("pendigits", *bundled("pendigits"), 80),
        ("digits", *datasets.load_digits(return_X_y=True), 80),
        ("vowel", *bundled("vowel_train", "vowel_test"), 66),
        ("wine", *datasets.load_wine(return_X_y=True), 30),
        ("breast cancer", *datasets.load_breast_cancer(return_X_y=True), 40),
    ]


def waveforms(rows):
    """Mix two of three shifted triangles per class, and add noise."""
    rng = np.random.default_rng(0)
    triangles = np.maximum(6 - np.abs(np.arange(21) - np.array([[6], [10], [14]])), 0)
    y, share = rng.integers(3, size=rows), rng.random((rows, 1))
    mixed = share * triangles[y] + (1 - share) * triangles[(y + 1) % 3]
    return mixed + rng.standard_normal(mixed.shape), y


def binned(x, target, classes):
    return x, np.digitize(target, np.quantile(target, np.arange(1, classes) / classes))


def held_out_settings():
    diabetes = datasets.load_diabetes(return_X_y=True, scaled=False)
    shells = datasets.make_gaussian_quantiles(n_samples=2000, n_features=5, random_state=0)
    return [
        ("diabetes, 2 bins", *binned(*diabetes, 2), 50),
        ("waveforms", *waveforms(2000), 60),
        ("nested shells", *shells, 120),
        ("Friedman 1, 3 bins", *binned(*datasets.make_friedman1(2000, random_state=0), 3), 100),
        ("Swiss roll, 6 bins", *binned(*datasets.make_swiss_roll(2000, random_state=0), 6), 60),
    ]


def toolkit(**opts):
    return lambda x, y, xtst: sfa_classify(x, y, xtst, None, {"verbose": 0, **opts}, {}).predT


def estimator(model):
    return lambda x, y, xtst: model.fit(x, y).predict(xtst)


def searched_svm(x, y, xtst):
    gammas = np.array([0.1, 0.3, 1, 3]) / x.shape[1]
    grid = {"svc__C": [0.1, 1, 10, 100], "svc__gamma": gammas}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=3)
    return search.fit(x, y).predict(xtst)


FOREST = RandomForestClassifier(random_state=0)
METHODS = {
    "SFAClassifier": estimator(SFAClassifier()),
    "sfa_classify": toolkit(),
    "with shrinkage": toolkit(shrinkage="auto"),
    "forest": estimator(FOREST),
    "with bootstrap": estimator(ParametricBootstrap(FOREST)),
    "SVM search": searched_svm,
}


def measure(x, y, rows, seeds):
    """Return each method's mean error in percent, and its total time."""
    errors, seconds = np.zeros((2, len(METHODS)))
    for seed in range(seeds):
        split = train_test_split(x, y, train_size=rows, stratify=y, random_state=seed)
        xtrn, xtst, ytrn, ytst = split
        for i, method in enumerate(METHODS.values()):
            start = time.perf_counter()
            predicted = method(xtrn, ytrn, xtst)
            seconds[i] += time.perf_counter() - start
            errors[i] += 100 * np.mean(predicted != ytst) / seeds
    return errors, seconds


def report(settings, seeds):
    def line(*cells):
        print("|", " | ".join(cells), "|", flush=True)

    line("Data", "Rows", *METHODS, "time / SVM's")
    line("---", *["--:"] * (len(METHODS) + 2))
    results = []
    for name, x, y, rows in settings:
        errors, seconds = measure(x, y, rows, seeds)
        line(name, str(rows), *(f"{e:.1f}" for e in errors), f"{seconds[0] / seconds[-1]:.2f}")
        results.append((errors, seconds))
    errors, seconds = np.mean(results, axis=0)
    line("Mean", "", *(f"{e:.1f}" for e in errors), f"{seconds[0] / seconds[-1]:.2f}")
    ratios = (f"{errors[0] / e:.2f} of {name}" for name, e in list(zip(METHODS, errors))[1:])
    print("\nSFAClassifier's mean error is", ", ".join(ratios), end="\n\n")


def choosing_components():
    """Time the default sfa_classify, which chooses its components, against the literal one."""
    print("sfa_classify on 400 x 70, default over literal (target: at most 2)")
    for classes, scale in (2, 3.0), (10, 3.0), (2, 0.01):
        y = np.arange(400) % classes
        x = np.random.default_rng(0).normal(size=(400, 70))
        x[:, :classes] = scale * (x[:, :classes] + 3 * np.eye(classes)[y])
        default, literal = (
            best_time(partial(sfa_classify, x, y, None, None, {"verbose": 0, "literal": k}), 0.5)
            for k in (0, 1)
        )
        where = "large" if scale > 1 else "small"
        print(f"  {classes} classes that differ in {where} columns: {default / literal:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", choices=["named", "held-out", "components"])
    args = parser.parse_args()
    for group, settings in (("named", named_settings), ("held-out", held_out_settings)):
        if args.only in (None, group):
            report(settings(), args.seeds)
    if args.only in (None, "components"):
        choosing_components()
