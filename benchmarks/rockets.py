"""Run aeon's MiniRocket and MultiRocket for benchmarks/recordings.py, in aeon's own environment.

python benchmarks/rockets.py THREADS

Each line of input names an .npz file with a task. Each line of output is a JSON object with the
error in % and the seconds of fit plus predict, for both classifiers.
"""

import json
import sys
import time

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketClassifier

ROCKETS = {"MiniRocket": MiniRocketClassifier, "MultiRocket": MultiRocketClassifier}


def run(rocket, task, threads):
    start = time.perf_counter()
    model = rocket(n_jobs=threads, random_state=0).fit(task["train"], task["train_labels"])
    predicted = model.predict(task["test"])
    return 100 * np.mean(predicted != task["test_labels"]), time.perf_counter() - start


def main():
    threads, compiled = int(sys.argv[1]), set()
    for line in sys.stdin:
        task = dict(np.load(line.strip()))
        # Numba compiles one version for a single channel and one for several.
        several = task["train"].shape[1] > 1
        if several not in compiled:
            compiled.add(several)
            for rocket in ROCKETS.values():
                run(rocket, task, threads)
        results = {name: run(rocket, task, threads) for name, rocket in ROCKETS.items()}
        print(json.dumps(results), flush=True)


if __name__ == "__main__":
    main()
