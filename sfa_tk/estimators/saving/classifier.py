"""`SFAClassifier`, to and from plain data."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.targets.classifier import Classifier, Rule
from sfa_tk.core.targets.train import Choice
from sfa_tk.estimators.classifier import SFAClassifier
from sfa_tk.estimators.saving.feature_maps import loaded_map, stored_map
from sfa_tk.files.records import Record


def stored(estimator: SFAClassifier) -> dict[str, Any]:
    """Return the entries of the fitted model."""
    choices = [_stored_choice(choice) for choice in estimator.choices_]
    return {**stored_readout(estimator, stored_map), "choices": choices}


def restore(estimator: SFAClassifier, record: Record, columns: int) -> None:
    """Give a new estimator the fitted model."""
    restore_readout(estimator, record, lambda entry, outputs: loaded_map(entry, columns, outputs))
    estimator.choices_ = [_loaded_choice(entry) for entry in record.records("choices")]


def stored_readout(estimator: Any, store: Callable[[FeatureMap], Any]) -> dict[str, Any]:
    """Return the entries that both classifiers have. `store` gives those of each map."""
    terms, directions, rule = estimator._model
    return {
        "classes": estimator.classes_,
        "maps": [store(term) for term in terms],
        "directions": directions,
        "deltas": estimator.delta_values_,
        "slopes": rule.slopes,
        "offsets": rule.offsets,
        "base": rule.base,
        "gain": rule.gain,
        "knee": rule.knee,
    }


def restore_readout(
    estimator: Any, record: Record, load: Callable[[Record, int], FeatureMap]
) -> None:
    """Undo `stored_readout`. `load` is given the entries of a map and its number of outputs."""
    estimator.classes_ = record.classes("classes")
    count = len(estimator.classes_)
    slopes = record.array("slopes", count, count)
    offsets, base = record.array("offsets", count), record.array("base", count)
    rule = Rule(slopes, offsets, base, record.number("gain"), record.number("knee"))
    terms = [load(entry, count) for entry in record.records("maps")]
    # Classes that cannot be told apart have no slow features at all.
    features = np.size(record["deltas"])
    estimator._model = Classifier(terms, record.array("directions", features, count), rule)
    estimator.delta_values_ = record.array("deltas", features)
    estimator.n_components_ = estimator._n_features_out = features


def _stored_choice(choice: Choice) -> dict[str, Any]:
    return {
        "scaling": choice.scaling,
        "degree": choice.degree,
        "gamma": choice.gamma,
        "shrinkage": choice.shrinkage,
        "weight": choice.weight,
    }


def _loaded_choice(record: Record) -> Choice:
    return Choice(
        record.text("scaling"),
        record.optional(record.count, "degree"),
        record.optional(record.number, "gamma"),
        record.number("shrinkage"),
        record.number("weight"),
    )
