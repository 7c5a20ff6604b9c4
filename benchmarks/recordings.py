"""RecordingClassifier beside aeon's MiniRocket and MultiRocket, as markdown tables.

python benchmarks/recordings.py FOLDER [--aeon-python PYTHON] [--parts PART ...]

recording_sets.py says what FOLDER holds. The parts are:
  other    errors on 32 sets of other signals, beside the peers' published errors
  speed    times on the ten sets of gestures, and on every third of the others in order of size
  full     errors on the ten sets of gestures
  few      the same with three examples a class
  rare     how often a class with one example is found among larger ones
  junk     the largest probability for recordings of no class
  virtual  errors with each kind of virtual pattern
  groups   the error promised and the error met on new writers, with and without groups
  scale    time and memory for up to 20,000 synthetic recordings
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np
from measure import added_megabytes, best_time
from recording_sets import (
    DECIDING,
    HELD_BACK,
    OTHER_DECIDING,
    OTHER_HELD_BACK,
    Part,
    load,
    pen_digits,
)
from threadpoolctl import threadpool_limits

from sfa_tk import resample_recordings
from sfa_tk.core.recordings import virtual
from sfa_tk.estimators import RecordingClassifier

ROCKETS = ("MiniRocket", "MultiRocket")
PUBLISHED = ("HC2", "MR-Hydra", "MultiRocket", "MiniRocket", "QUANT")
SPATIAL = {
    "UWaveGestureLibrary": [0, 1, 2],
    "RacketSports": [[0, 1, 2], [3, 4, 5]],
    "Handwriting": [0, 1, 2],
    "Libras": [0, 1],
    "BasicMotions": [[0, 1, 2], [3, 4, 5]],
    "Pen": [0, 1],
}


class Rockets:
    """The Rockets, in a process of aeon's Python. Without one, their figures are NaN."""

    def __init__(self, python: str | None, threads: int, stack: ExitStack) -> None:
        self.process = None
        if python:
            self.task = Path(stack.enter_context(tempfile.TemporaryDirectory()), "task.npz")
            limits = (f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "NUMBA"))
            process = subprocess.Popen(
                [python, Path(__file__).with_name("rockets.py"), str(threads)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | dict.fromkeys(limits, str(threads)),
            )
            self.process = stack.enter_context(process)

    def run(self, train: Part, test: Part) -> np.ndarray:
        """Return both errors, and both times. Resampling to the median length is not timed."""
        if not self.process:
            return np.full((2, 2), np.nan)
        steps = int(np.median([len(recording) for recording in train.recordings]))
        arrays = {}
        for name, part in (("train", train), ("test", test)):
            arrays[name] = [interpolated(recording, steps) for recording in part.recordings]
            arrays[f"{name}_labels"] = part.labels
        np.savez(self.task, **arrays)
        print(self.task, file=self.process.stdin, flush=True)
        results = json.loads(self.process.stdout.readline())
        return np.transpose([results[name] for name in ROCKETS])


def interpolated(recording: np.ndarray, steps: int) -> list[np.ndarray]:
    times = np.linspace(0, len(recording) - 1, steps)
    return [np.interp(times, np.arange(len(recording)), channel) for channel in recording.T]


def error(train: Part, test: Part, **options) -> float:
    return 100 * (1 - RecordingClassifier(**options).fit(*train).score(*test))


def print_table(title: str, header: list[str], rows: dict, digits: int = 1) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(f'{value:.{digits}f}' for value in values)} |", flush=True)


def with_means(rows: dict) -> dict:
    deciding = [name for name in rows if name in DECIDING + OTHER_DECIDING]
    subsets = {"deciding": deciding, "held back": rows.keys() - deciding, "all": rows}
    return rows | {
        f"**Mean, {name}**": np.mean([rows[one] for one in subset], axis=0)
        for name, subset in subsets.items()
    }


def print_errors(title: str, errors: dict) -> None:
    rows = with_means(errors)
    print_table(title, ["Set", *ROCKETS, "RecordingClassifier"], rows)
    *theirs, ours = rows["**Mean, all**"]
    print(f"\nOur mean error is {ours / min(theirs):.2f} times that of the better Rocket.")


def other(folder: Path, sets: dict) -> None:
    with open(folder / "archive" / "errors.csv", newline="") as file:
        theirs = {row["set"]: [float(row[k]) for k in PUBLISHED] for row in csv.DictReader(file)}
    errors = {name: [*theirs[name], error(*parts)] for name, parts in sets.items()}
    print_table("Test error in %", ["Set", *PUBLISHED, "RecordingClassifier"], with_means(errors))


def speed(gestures: dict, others: dict, rockets: Rockets) -> None:
    def samples(name: str) -> int:
        return sum(recording.size for part in others[name] for recording in part.recordings)

    some = {name: others[name] for name in sorted(others, key=samples)[1::3]}
    header = ["Set", *ROCKETS, "RecordingClassifier", *(f"{name} / ours" for name in ROCKETS)]
    for kind, sets in (("gestures", gestures), ("other signals", some)):
        times = {}
        for name, (train, test) in sets.items():
            ours = best_time(partial(error, train, test), budget=0.5)
            # The first run warms up, and the better of two is the Rockets' time.
            theirs = np.min([rockets.run(train, test)[1] for _ in range(2)], axis=0)
            times[name] = [*theirs, ours, *(theirs / ours)]
        times["**Geometric mean**"] = np.exp(np.log(list(times.values())).mean(axis=0))
        print_table(f"Seconds for fit plus predict: {kind}", header, times, 2)


def full(sets: dict, rockets: Rockets) -> None:
    errors = {name: [*rockets.run(*parts)[0], error(*parts)] for name, parts in sets.items()}
    print_errors("Test error in %", errors)


def few(sets: dict, rockets: Rockets, draws: int) -> None:
    errors = {}
    for name, (train, test) in sets.items():
        parts = [train.draw(3, seed) for seed in range(draws)]
        errors[name] = np.mean([[*rockets.run(p, test)[0], error(p, test)] for p in parts], axis=0)
    print_errors(f"Test error in % with three examples a class, over {draws} draws", errors)


def rare(sets: dict, draws: int) -> None:
    """Leave a random class one example, and all other classes their whole training sets."""
    rows = {}
    for name, (train, test) in sets.items():
        results = []
        for seed in range(draws):
            single = np.random.default_rng(seed).integers(len(train.labels))
            label = train.labels[single]
            part = train.take(np.append(np.flatnonzero(train.labels != label), single))
            for class_weight in (None, "balanced"):
                model = RecordingClassifier(class_weight=class_weight).fit(*part)
                right, own = model.predict(test.recordings) == test.labels, test.labels == label
                results += [100 * right[own].mean(), 100 - 100 * right[~own].mean()]
        rows[name] = np.reshape(results, (draws, -1)).mean(axis=0)
    header = ["Set", "Found", "Error on the others", "Found, balanced", "Error, balanced"]
    print_table(f"A class with one example, in % over {draws} draws", header, with_means(rows))


def junk(sets: dict) -> None:
    """The noise has each channel's mean and deviation, and the lengths of the test recordings."""
    rng, rows = np.random.default_rng(0), {}
    for name, (train, test) in sets.items():
        model, steps = RecordingClassifier().fit(*train), np.vstack(train.recordings)
        noise = [rng.normal(steps.mean(0), steps.std(0), one.shape) for one in test.recordings]
        kinds = test.recordings, noise, [1000 * one for one in test.recordings]
        largest = [model.predict_proba(kind).max(axis=1).mean() for kind in kinds]
        rows[name] = [*largest, 1 / len(model.classes_)]
    header = ["Set", "Test recordings", "White noise", "Multiplied by 1,000", "Flat"]
    print_table("The mean of the largest probability", header, with_means(rows), 2)


def virtual_patterns(sets: dict, draws: int) -> None:
    small, whole = {}, {}
    for name, (train, test) in sets.items():
        parts = [train.draw(3, seed) for seed in range(draws)]

        def mean_error(parts=parts, test=test, **options):
            return np.mean([error(part, test, **options) for part in parts])

        small[name] = [mean_error(virtual_patterns=False)]
        for without in ("STRETCH", "SHIFT"):
            with patch.object(virtual, without, 0.0):
                small[name].append(mean_error())
        small[name] += [mean_error(), mean_error(spatial=SPATIAL.get(name))]
        whole[name] = [error(train, test, virtual_patterns=choice) for choice in (False, True)]
        whole[name].append(error(train, test, virtual_patterns=True, spatial=SPATIAL.get(name)))
    header = ["Set", "None", "Shift", "Stretch", "Both", "Both and rotation"]
    print_table("Virtual patterns: three examples a class", header, with_means(small))
    print_table("Virtual patterns: all examples", [*header[:2], *header[4:]], with_means(whole))


def groups(folder: Path, draws: int) -> None:
    """Train on 160 digits by each of four writers, and test on other writers."""
    (digits, writers), test = pen_digits(folder, "tra"), load(folder, "Pen")[1]
    results = {"Without groups": [], "With groups": []}
    for seed in range(draws):
        four = np.random.default_rng(seed).choice(np.unique(writers), 4, replace=False)
        chosen = np.concatenate([np.flatnonzero(writers == writer)[:160] for writer in four])
        for found, given in zip(results.values(), (None, writers[chosen])):
            model = RecordingClassifier().fit(*digits.take(chosen), groups=given)
            p = model.predict_proba(test.recordings)
            right = model.classes_ == test.labels[:, None]
            met = 1 - right[np.arange(len(p)), p.argmax(axis=1)].mean()
            shares = [model.left_out_error_, 1 - p.max(axis=1).mean(), met]
            found.append([*(100 * np.array(shares)), -np.log(p[right]).mean()])
    header = ["", "`left_out_error_` %", "Error by `predict_proba` %", "Error met %", "Log loss"]
    print_table("New writers", header, {k: np.mean(v, axis=0) for k, v in results.items()}, 2)


def scale() -> None:
    rng, rows = np.random.default_rng(0), {}
    patterns = resample_recordings(rng.standard_normal((10, 12, 3)), 200).reshape(10, 200, 3)
    for count in (5_000, 10_000, 20_000):
        labels = np.arange(count) % 10
        recordings = patterns[labels] + rng.standard_normal((count, 200, 3))
        start = perf_counter()
        megabytes = added_megabytes(partial(RecordingClassifier().fit, recordings, labels))
        rows[f"{count:,}"] = [perf_counter() - start, megabytes]
    print_table("Fitting recordings of 200 x 3", ["Recordings", "Seconds", "Added MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--aeon-python", help="a Python that has aeon; without it, only we run")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--draws", type=int, default=5)
    names = ["other", "speed", "full", "few", "rare", "junk", "virtual", "groups", "scale"]
    parser.add_argument("--parts", nargs="+", choices=names, default=names[:2], metavar="PART")
    args = parser.parse_args()

    sets = {name: load(args.folder, name) for name in DECIDING + HELD_BACK}
    others = {name: load(args.folder, name) for name in OTHER_DECIDING + OTHER_HELD_BACK}
    with ExitStack() as stack, threadpool_limits(args.threads):
        rockets = Rockets(args.aeon_python, args.threads, stack)
        parts = {
            "other": partial(other, args.folder, others),
            "speed": partial(speed, sets, others, rockets),
            "rare": partial(rare, sets, args.draws),
            "junk": partial(junk, sets),
            "full": partial(full, sets, rockets),
            "few": partial(few, sets, rockets, args.draws),
            "virtual": partial(virtual_patterns, sets, args.draws),
            "groups": partial(groups, args.folder, args.draws),
            "scale": scale,
        }
        for name in args.parts:
            parts[name]()


if __name__ == "__main__":
    main()
