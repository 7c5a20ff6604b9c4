"""Fit both estimators on a Dask array that is larger than the memory of all workers together."""

import time

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster
from measure import labelled_rows, time_series

from sfa_tk.estimators import SFA, SFAClassifier

WORKERS, LIMIT = 2, 700_000_000
BLOCKS, ROWS, COLUMNS = 160, 250_000, 12


def series_block(block_id):
    return time_series(ROWS, COLUMNS)[:: -1 if block_id[0] % 2 else 1]


def class_block(block_id):
    x = labelled_rows(ROWS, COLUMNS, 10)[0]
    return x + 0.1 * np.random.default_rng(block_id).standard_normal(x.shape)


def label_block(block_id):
    return labelled_rows(ROWS, 1, 10)[1]


def generated(function, *tail, dtype=float):
    chunks = ((ROWS,) * BLOCKS, *((size,) for size in tail))
    return da.map_blocks(function, chunks=chunks, meta=np.empty((0,) * len(chunks), dtype))


def timed(title, run):
    start = time.perf_counter()
    result = run()
    print(f"{title}: {time.perf_counter() - start:.1f} s")
    return result


def peak_megabytes():
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


if __name__ == "__main__":
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=WORKERS, memory_limit=LIMIT, **settings) as c, Client(c) as client:
        X = generated(series_block, COLUMNS)
        print(f"{X.nbytes / 1e9:.1f} GB of data, {WORKERS} workers of {LIMIT / 1e9:.1f} GB")
        timed("Generating the series once", X.sum().compute)
        sfa = timed("SFA(10, degree=2).fit", lambda: SFA(10, degree=2).fit(X))
        deviations = timed("transform", sfa.transform(X).std(axis=0, ddof=1).compute)
        print(f"  the outputs' deviations differ from 1 by at most {abs(deviations - 1).max():.0e}")

        X, y = generated(class_block, COLUMNS), generated(label_block, dtype=int)
        timed("Generating the classes once", X.sum().compute)
        model = SFAClassifier(degree=2, n_pca=COLUMNS, shrinkage=0.0)
        timed("SFAClassifier(degree=2).fit", lambda: model.fit(X, y))
        error = timed("predict", (model.predict(X) != y).mean().compute)
        print(f"  error rate {error:.2%}")
        print(f"Peak memory of a worker: {max(client.run(peak_megabytes).values()):.0f} MB")
