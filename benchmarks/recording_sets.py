"""The sets of labelled recordings that benchmarks/recordings.py reads. Only Libras is bundled.

The data folder holds sets of the UCR and UEA archives: ``recordings/NAME.npz`` for eight sets that
are mostly gestures, and ``archive/NAME.npz`` for 32 sets of other signals. An ``.npz`` file has the
arrays ``train_values`` (all steps of all recordings, by channels), ``train_lengths`` and
``train_labels``, and the same three for ``test``. ``archive/errors.csv`` has a row for each
``set``, with the peers' published test errors in %. UCI's pen trajectories are in
``pendigits-orig/pendigits-orig.tra`` and ``.tes``.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import sfa_tk

# The method's constants were chosen on the first sets, and the others are only reported.
DECIDING = (
    "UWaveGestureLibrary",
    "RacketSports",
    "PickupGestureWiimoteZ",
    "Handwriting",
    "GunPoint",
    "Libras",
)
HELD_BACK = ("BasicMotions", "JapaneseVowels", "ArrowHead", "Pen")

# The same for the other signals. Sets that come from one study are in one half.
OTHER_DECIDING = (
    *("BeetleFly", "CBF", "Chinatown", "Computers", "DiatomSizeReduction", "ECGFiveDays"),
    *("FiftyWords", "Ham", "Herring", "LargeKitchenAppliances", "OSULeaf", "SmoothSubspace"),
    *("SwedishLeaf", "ToeSegmentation1", "ToeSegmentation2", "Wine"),
)
OTHER_HELD_BACK = (
    *("ACSF1", "BME", "InsectEPGRegularTrain", "InsectEPGSmallTrain", "Meat", "Plane", "Rock"),
    *("MiddlePhalanxOutlineAgeGroup", "MiddlePhalanxOutlineCorrect", "MiddlePhalanxTW"),
    *("ProximalPhalanxOutlineAgeGroup", "ProximalPhalanxOutlineCorrect", "ProximalPhalanxTW"),
    *("TwoLeadECG", "Worms", "WormsTwoClass"),
)


class Part(NamedTuple):
    recordings: list[np.ndarray]
    labels: np.ndarray

    def take(self, chosen: np.ndarray) -> "Part":
        return Part([self.recordings[i] for i in chosen], self.labels[chosen])

    def draw(self, per_class: int, seed: int) -> "Part":
        """Return up to `per_class` random recordings of each class."""
        rng = np.random.default_rng(seed)
        members = (np.flatnonzero(self.labels == label) for label in np.unique(self.labels))
        return self.take(np.concatenate([rng.permutation(m)[:per_class] for m in members]))


def load(folder: Path, name: str) -> tuple[Part, Part]:
    """Return the training and the test recordings of a set."""
    if name == "Libras":
        table = np.loadtxt(
            Path(sfa_tk.__file__).parent / "data/sets/libras.csv", delimiter=",", skiprows=1
        )
        whole = Part(list(table[:, :-1].reshape(-1, 45, 2)), table[:, -1])
        order = np.random.default_rng(0).permutation(len(table))
        return whole.take(order[:180]), whole.take(order[180:])
    if name == "Pen":
        return pen_digits(folder, "tra")[0].draw(8, 0), pen_digits(folder, "tes")[0].draw(60, 0)
    kind = "recordings" if name in DECIDING + HELD_BACK else "archive"
    arrays = np.load(folder / kind / f"{name}.npz")
    train, test = (
        Part(
            np.split(arrays[f"{part}_values"], np.cumsum(arrays[f"{part}_lengths"])[:-1]),
            arrays[f"{part}_labels"],
        )
        for part in ("train", "test")
    )
    return train, test


def pen_digits(folder: Path, suffix: str) -> tuple[Part, np.ndarray]:
    """Return the pen's paths in one of the two files, and the number of each path's writer."""
    text = (folder / "pendigits-orig" / f"pendigits-orig.{suffix}").read_text()
    paths, labels, writers = [], [], []
    for segment in text.split(".SEGMENT")[1:]:
        _, comment, *lines = segment.splitlines()
        _, label, writer, _ = comment.split()
        points = [line.split() for line in lines if line.strip() and not line.startswith(".")]
        paths.append(np.array(points, dtype=float))
        labels.append(label)
        writers.append(int(writer))
    return Part(paths, np.array(labels)), np.array(writers)
