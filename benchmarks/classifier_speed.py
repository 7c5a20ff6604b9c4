"""The time and test error of SFAClassifier's defaults, beside a grid-searched SVM.

    python benchmarks/classifier_speed.py [--scale 1] [--only WORD] [--letters FILE]

The SVM has a Gaussian kernel on standardised columns, with C and gamma from a 3 x 3 grid by 3-fold
cross-validation on two processes. Times are those of `fit`, and are compared within the run.
--scale multiplies the rows, or the classes where each has six rows. --letters names the UCI file
letter-recognition.data (D. Slate), which then replaces its synthetic stand-in.
"""

import argparse
from functools import partial

import numpy as np
from few_rows import bundled, waveforms
from measure import best_time
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sfa_tk.estimators import SFAClassifier

TEST_ROWS = 5000


def shuffled(x, y):
    order = np.random.default_rng(0).permutation(len(x))
    return x[order], y[order]


def clusters(rows, classes, each, columns, informative, separation):
    return make_classification(
        rows + TEST_ROWS,
        columns,
        n_informative=informative,
        n_redundant=0,
        n_classes=classes,
        n_clusters_per_class=each,
        class_sep=separation,
        flip_y=0,
        random_state=0,
    )


def six_rows_each(classes, rows):
    rng, y = np.random.default_rng(0), np.arange(rows + 1000) % classes
    return 1.5 * rng.standard_normal((classes, 20))[y] + rng.standard_normal((len(y), 20)), y


def letters(path):
    table = np.loadtxt(path, delimiter=",", dtype=str)
    return table[:, 1:].astype(float), table[:, 0]


def settings(scale, letter_file):
    """Yield each setting's name, its training rows, and all its rows and labels."""
    rows = round(2000 * scale)
    x, y = shuffled(*bundled("pendigits"))
    yield "pendigits", min(rows, len(x) - 2000), x, y
    yield "waveforms", rows, *waveforms(rows + TEST_ROWS)
    yield "5 classes of 2 clusters", rows, *clusters(rows, 5, 2, 20, 10, 1.0)
    for classes in (round(200 * scale), round(1000 * scale)):
        yield f"{classes:,} classes of 6 rows", 6 * classes, *six_rows_each(classes, 6 * classes)
    rows = round(15_000 * scale)
    if letter_file:
        yield "26 letters", min(rows, 18_000), *letters(letter_file)
    else:
        yield "26 synthetic letters", rows, *clusters(rows, 26, 8, 16, 16, 2.5)


def searched_svm(columns):
    grid = {"svc__C": [1, 10, 100], "svc__gamma": np.array([0.3, 1, 3]) / columns}
    return GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=3, n_jobs=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--only", default="", help="run the settings whose names contain this")
    parser.add_argument("--letters")
    args = parser.parse_args()
    # The SVM's processes start once, and that is not counted against it.
    searched_svm(21).fit(*waveforms(100))
    print("| Data | Rows | Error, % | SVM's | Seconds | SVM's | Speed-up |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, rows, x, y in settings(args.scale, args.letters):
        if args.only in name:
            models = SFAClassifier(), searched_svm(x.shape[1])
            ours, theirs = (best_time(partial(model.fit, x[:rows], y[:rows])) for model in models)
            errors = (f"{100 * (1 - model.score(x[rows:], y[rows:])):.2f}" for model in models)
            cells = (
                name,
                f"{rows:,}",
                *errors,
                f"{ours:.2f}",
                f"{theirs:.2f}",
                f"{theirs / ours:.1f}",
            )
            print("|", " | ".join(cells), "|", flush=True)
