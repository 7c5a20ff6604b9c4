"""What each heuristic of SFAClassifier buys: the test error on the same data, with it and without.

Run ``python benchmarks/ablations.py``.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from few_rows import bundled
from sklearn.datasets import make_friedman1, make_gaussian_quantiles
from sklearn.model_selection import train_test_split

from sfa_tk.core.targets import blend, many_rows, readout, search, train
from sfa_tk.estimators import SFAClassifier


def error(data, rows, draws, changes):
    """Return the mean test error in %, under changes of the form (module, name, value)."""
    errors = []
    with ExitStack() as stack:
        for change in changes:
            stack.enter_context(patch.object(*change))
        for seed in range(draws):
            known, new, labels, truth = train_test_split(
                *data, train_size=rows, stratify=data[1], random_state=seed
            )
            errors.append(1 - SFAClassifier().fit(known, labels).score(new, truth))
    return 100 * np.mean(errors)


def ablations():
    """Yield a name, the data, rows and draws, the changes for both fits, and those that ablate."""
    scalings, calibrated = train.column_scalings, readout.calibrated
    libras = bundled("libras")
    shells = make_gaussian_quantiles(n_samples=1000, n_features=5, random_state=1)

    def unwhitened(*arguments):
        return [scaling for scaling in scalings(*arguments) if "partly" not in scaling.name]

    yield "Partial whitening", (libras, 75, 4), [], [(train, "column_scalings", unwhitened)]
    yield "Blending close fits", (shells, 90, 10), [], [(blend, "MOST_BLENDED", 1)]

    def last_rule(rules, left_out):
        return calibrated(rules[-1:], left_out)

    by_means = [(readout, "PLENTY", 0), (readout, "calibrated", last_rule)]
    yield "The largest score, not the nearest mean", (libras, 45, 6), [], by_means

    X, target = make_friedman1(3000, random_state=1)
    bins = X, np.digitize(target, np.quantile(target, [1 / 3, 2 / 3]))
    yield "Judging by probabilities", (bins, 700, 1), [], [(search, "PLENTY", np.inf)]

    def at_random(_term, _means, source):
        return np.sin(source.x @ np.arange(source.columns))

    def landmarks(first, most):
        limits = [(many_rows, "FIRST_LANDMARKS", first), (many_rows, "MOST_LANDMARKS", most)]
        return [(search, "KERNEL_ROWS", 240), *limits]

    pendigits, anywhere = bundled("pendigits"), [(many_rows, "_margins", at_random)]
    yield "Landmarks at the borders", (pendigits, 5000, 1), landmarks(60, 240), anywhere

    def last_kernel(kernels, sample, *_):
        return [search.fitted(kernels[-1], sample, [1e-4])]

    X = np.random.default_rng(0).random((5000, 2))
    board = X, (5 * X).astype(int).sum(axis=1) % 2
    wide = [*landmarks(100, 800), (search, "ranked", last_kernel)]
    yield "Narrower bumps for many rows", (board, 3000, 1), wide, [(many_rows, "_NOISELESS", 0)]


if __name__ == "__main__":
    print("| Heuristic | Error with it | Without |\n|---|--:|--:|")
    for name, task, both, ablating in ablations():
        print(f"| {name} | {error(*task, both):.1f} | {error(*task, both + ablating):.1f} |")
