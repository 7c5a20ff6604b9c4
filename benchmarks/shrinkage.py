"""What SFA's automatic shrinkage gains on time series with few rows.

    python benchmarks/shrinkage.py [--seeds 5]

Each sensor sees one slow sine with a random gain, in white noise. The figures are the correlation
of the slowest output with the sine on 2,000 new rows, as a mean over the seeds.
"""

import argparse
import warnings

import numpy as np

from sfa_tk.estimators import SFA

PROBLEMS = [(300, 1000, 1), (300, 200, 1), (300, 20, 2), (2000, 20, 2)]


def correlation(rows, columns, degree, shrinkage, seed):
    rng, source = np.random.default_rng(seed), np.sin(np.arange(rows + 2000) / 15)
    x = np.outer(source, rng.normal(size=columns)) + rng.normal(size=(len(source), columns))
    y = SFA(1, degree=degree, shrinkage=shrinkage).fit(x[:rows]).transform(x[rows:])
    return abs(np.corrcoef(y[:, 0], source[rows:])[0, 1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=5)
    seeds = range(parser.parse_args().seeds)
    warnings.filterwarnings("ignore", ".*noise will look slow")
    print("| Rows × columns | Degree | `shrinkage=0` | Default |\n|---|--:|--:|--:|")
    for problem in PROBLEMS:
        plain, shrunk = (np.mean([correlation(*problem, s, k) for k in seeds]) for s in (0, "auto"))
        print(f"| {problem[0]:,} × {problem[1]:,} | {problem[2]} | {plain:.3f} | {shrunk:.3f} |")
