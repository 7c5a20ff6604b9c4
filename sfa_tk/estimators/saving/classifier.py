"""`SFAClassifier`, to and from plain data."""

from __future__ import annotations

from typing import Any

from sfa_tk.core.fit.train import Choice
from sfa_tk.core.models.classifier import Classifier, Rule
from sfa_tk.core.models.records import Record
from sfa_tk.estimators.classifier import SFAClassifier
from sfa_tk.estimators.saving.feature_maps import loaded_map, stored_map


def stored(estimator: SFAClassifier) -> dict[str, Any]:
    """Return the entries of the fitted model."""
    terms, directions, rule = estimator._model
    return {
        "classes": estimator.classes_,
        "maps": [stored_map(term) for term in terms],
        "directions": directions,
        "deltas": estimator.delta_values_,
        "slopes": rule.slopes,
        "offsets": rule.offsets,
        "base": rule.base,
        "gain": rule.gain,
        "knee": rule.knee,
        "choices": [_stored_choice(choice) for choice in estimator.choices_],
    }


def restore(estimator: SFAClassifier, record: Record, columns: int) -> None:
    """Give a new estimator the fitted model."""
    estimator.classes_ = record.classes("classes")
    count = len(estimator.classes_)
    slopes = record.array("slopes", count, None)
    scores = slopes.shape[1]
    offsets, base = record.array("offsets", count), record.array("base", count)
    rule = Rule(slopes, offsets, base, record.number("gain"), record.number("knee"))
    terms = [loaded_map(entry, columns, scores) for entry in record.records("maps")]
    directions = record.array("directions", None, scores)
    estimator._model = Classifier(terms, directions, rule)
    estimator.delta_values_ = record.array("deltas", len(directions))
    estimator.n_components_ = estimator._n_features_out = len(directions)
    estimator.choices_ = [_loaded_choice(entry) for entry in record.records("choices")]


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
