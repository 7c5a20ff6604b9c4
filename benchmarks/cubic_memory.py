"""Peak memory of SFAClassifier at the size of Berkes's MNIST setting, which must stay under 4 GB.

    python benchmarks/cubic_memory.py [--rows 60000] [--n-pca 35] [--shrinkage 0.1|auto]

The data are scikit-learn's digits, enlarged to 28 x 28 and redrawn with noise. The peak is that of
the whole process, data included.
"""

import argparse
import resource
import sys
import time

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import load_digits

from sfa_tk.estimators import SFAClassifier

LIMIT_GB = 4


def redrawn(images, labels, rows, rng):
    chosen = rng.integers(len(images), size=rows)
    x = rng.normal(scale=4.0, size=(rows, images.shape[1]))
    for start in range(0, rows, 1000):
        x[start : start + 1000] += images[chosen[start : start + 1000]]
    return x, labels[chosen]


def peak_gb():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=60_000)
    parser.add_argument("--n-pca", type=int, default=35)
    parser.add_argument(
        "--shrinkage", type=lambda s: s if s == "auto" else float(s), default="auto"
    )
    args = parser.parse_args()

    digits, rng = load_digits(), np.random.default_rng(0)
    images = zoom(digits.images, (1, 3.5, 3.5), order=1).reshape(-1, 784)
    x, y = redrawn(images[:1400], digits.target[:1400], args.rows, rng)
    xtst, ytst = redrawn(images[1400:], digits.target[1400:], 2000, rng)
    before, start = peak_gb(), time.perf_counter()
    model = SFAClassifier(3, n_pca=args.n_pca, shrinkage=args.shrinkage).fit(x, y)
    print(f"Fitted {args.rows:,} rows in {time.perf_counter() - start:.1f} s")
    print(f"Error on other originals: {1 - model.score(xtst, ytst):.1%}")
    print(f"Peak memory: {peak_gb():.2f} GB, of which {before:.2f} GB before the fit")
    sys.exit(peak_gb() >= LIMIT_GB)
