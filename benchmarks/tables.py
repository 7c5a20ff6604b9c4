"""SFAClassifier on tables with categories and gaps, and SFARegressor, beside their peers.

    python benchmarks/tables.py mixed FOLDER        test errors with 150 training rows
    python benchmarks/tables.py regression FOLDER   test RMSE and time with 60 and 150 rows
    python benchmarks/tables.py large [ROWS ...]    the same on simulated tables of 2,000 rows

A folder holds files ``*.csv.gz`` with a column ``target``. In alphabetical order, the first, third
and so on chose the constants, and the others were held back. ``--half`` runs only one of the two.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets, ensemble
from sklearn.compose import TransformedTargetRegressor, make_column_selector
from sklearn.compose import make_column_transformer as by_column
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR

from sfa_tk import estimators


def prepared(model):
    """Put the usual encoding before a peer: medians in the gaps, and indicators."""
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    indicators = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = (numbers, make_column_selector(dtype_include="number"))
    return make_pipeline(by_column(columns, remainder=indicators), model)


def standardised(model):
    """Standardise the columns and the target of a peer."""
    model = make_pipeline(StandardScaler(), model)
    return TransformedTargetRegressor(model, transformer=StandardScaler())


def gaussian_process(columns):
    """Return one with a Matérn kernel, and a scale for each column if there are at most 20."""
    scales = np.full(columns if columns <= 20 else 1, np.sqrt(columns))
    kernel = ConstantKernel() * Matern(scales, (1e-2, 1e4), nu=2.5) + WhiteKernel(0.1)
    return standardised(GaussianProcessRegressor(kernel))


def tuned_svr(columns, most_rows=2000):
    """Return an SVR whose C and gamma are chosen by cross-validation on at most 2,000 rows."""
    grid = {"C": [0.3, 3, 30, 300], "gamma": np.array([0.03, 0.1, 0.3, 1]) / columns}

    class Folds:
        def get_n_splits(self, *_, **__):
            return 3

        def split(self, X, *_, **__):
            rows = np.arange(min(len(X), most_rows))
            return ((rows[rows % 3 != k], rows[k::3]) for k in range(3))

    return standardised(GridSearchCV(SVR(cache_size=1000), grid, cv=Folds()))


CLASSIFIERS = {
    "SFAClassifier": lambda _: estimators.SFAClassifier(),
    "Logistic": lambda _: prepared(
        GridSearchCV(LogisticRegression(max_iter=1000), {"C": np.logspace(-2, 3, 6)})
    ),
    "Forest": lambda _: prepared(ensemble.RandomForestClassifier(random_state=0)),
    "Boosting": lambda _: prepared(ensemble.HistGradientBoostingClassifier(random_state=0)),
}
FEW_ROWS = {
    "SFARegressor": lambda _: estimators.SFARegressor(),
    "Gaussian process": gaussian_process,
    "SVR": tuned_svr,
    "Boosting": lambda _: ensemble.GradientBoostingRegressor(random_state=0),
}
MANY_ROWS = {
    "SFARegressor": lambda _: estimators.SFARegressor(),
    "SVR": tuned_svr,
    "Boosting": lambda _: ensemble.HistGradientBoostingRegressor(random_state=0),
}


def tables(folder, half):
    """Yield the half, the name, the columns and the target of each file."""
    for number, path in enumerate(sorted(Path(folder).glob("*.csv.gz"))):
        own = ("design", "held-back")[number % 2]
        if half in (None, own):
            table = pd.read_csv(path)
            yield own, path.name.split(".")[0], table.drop(columns="target"), table["target"]


def simulated(rows):
    """Yield regression tables with 5,000 rows to test on."""
    rng, total = np.random.default_rng(0), rows + 5000
    yield "Friedman 1", *datasets.make_friedman1(total, noise=1.0, random_state=0)
    yield "Friedman 3", *datasets.make_friedman3(total, noise=0.1, random_state=0)
    X = rng.standard_normal((total, 20))
    u, noise = X @ rng.standard_normal((20, 2)) / 20**0.5, rng.standard_normal(total)
    yield "Two hidden directions", X, np.sin(2 * u[:, 0]) + u[:, 0] * u[:, 1] + 0.2 * noise
    steps = (X[:, 0] > 0.3) * (1 + (X[:, 1] > -0.5)) + (X[:, 2] > 1) - (X[:, 3] > 0) * (X[:, 4] > 0)
    yield "Thresholds", X[:, :10], steps + 0.2 * noise


def trials(models, X, y, sizes, draws, classes=False):
    """Yield for each fit the model's name, its seconds, and its error in % or relative RMSE."""
    for rows in sizes:
        for seed in range(draws):
            known, new, targets, truth = train_test_split(
                X, y, train_size=rows, stratify=y if classes else None, random_state=seed
            )
            for name, make in models.items():
                model, start = make(X.shape[1]), time.perf_counter()
                model.fit(known, targets)
                seconds, guess = time.perf_counter() - start, model.predict(new)
                if classes:
                    yield name, seconds, 100 * np.mean(guess != truth)
                else:
                    yield name, seconds, np.sqrt(np.mean((guess - truth) ** 2)) / np.std(y)


def report(results, average):
    """Print the error on each table, over each half and over all, and each model's time."""
    fits = pd.DataFrame(results, columns=["half", "table", "model", "seconds", "error"])
    for index in (["half", "table"], ["half"]):
        print(fits.pivot_table("error", index, "model", average, sort=False).round(3), "\n")
    overall = fits.groupby("model", sort=False).agg({"error": average, "seconds": "sum"})
    print(overall.assign(time_ratio=overall.seconds / overall.seconds.iloc[0]).round(3))


def geometric_mean(errors):
    """Average relative errors."""
    return np.exp(np.log(errors).mean())


def main():
    """Run the comparison that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=["mixed", "regression", "large"])
    parser.add_argument("arguments", nargs="*", help="the folder, or numbers of rows")
    parser.add_argument("--half", choices=["design", "held-back"])
    parser.add_argument("--models", type=int, help="run only this number of the first models")
    options = parser.parse_args()
    classes = options.task == "mixed"
    if options.task == "large":
        sizes = [*map(int, options.arguments)] or [2000]
        models = MANY_ROWS
        tasks = [(rows, *table, [rows], 1) for rows in sizes for table in simulated(rows)]
    else:
        models, plan = (CLASSIFIERS, ([150], 5)) if classes else (FEW_ROWS, ([60, 150], 3))
        tasks = [(*table, *plan) for table in tables(options.arguments[0], options.half)]
    models = dict([*models.items()][: options.models])
    # The peers' optimisers warn about their bounds.
    warnings.simplefilter("ignore")
    results = [(*task[:2], *fit) for task in tasks for fit in trials(models, *task[2:], classes)]
    report(results, "mean" if classes else geometric_mean)


if __name__ == "__main__":
    main()
