"""A trained ridge classifier: a plain value that holds only what prediction needs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sfa_tk.core.engine.feature_map import FeatureMap
from sfa_tk.core.inputs.views import Array, Table


class Rule(NamedTuple):
    """From scores to log-probabilities, up to a constant: ``gain * evidence + base``."""

    slopes: Array
    offsets: Array
    base: Array
    gain: float = 1.0
    knee: float = 0.0
    """Unless it is 0, the evidence turns from linear to logarithmic at this size."""

    def evidence(self, mixed: Array) -> Array:
        """Return the evidence for each class, given ``scores @ slopes.T``."""
        linear = mixed + self.offsets
        return np.arcsinh(linear / self.knee) if self.knee else linear

    def logits(self, mixed: Array) -> Array:
        """Return the log-probabilities, given ``scores @ slopes.T``."""
        logits = self.evidence(mixed)
        logits *= self.gain
        logits += self.base
        return logits


class Classifier(NamedTuple):
    """Class scores, which are the sum of the terms, and what is read from them."""

    terms: list[FeatureMap]
    directions: Array
    """The weights of the slow features on the scores, as rows."""
    rule: Rule

    def slow_features(self, x: Table, name: str) -> Array:
        """Return the slow features of the rows."""
        return self._mixed(self.directions, x, name)

    def logits(self, x: Table, name: str) -> Array:
        """Return the log-probabilities of the classes, up to a constant in each row."""
        return self.rule.logits(self._mixed(self.rule.slopes, x, name))

    def probabilities(self, x: Table, name: str) -> Array:
        """Return the probabilities of the classes."""
        return softmax(self.logits(x, name))

    def _mixed(self, mix: Array, x: Table, name: str) -> Array:
        """Return the scores times ``mix.T``, by mixing the rows' scores or the weights if fewer."""
        first, *rest = (
            term.apply(x, name) @ mix.T
            if len(x) < term.space.dim
            else term._replace(weights=mix @ term.weights).apply(x, name)
            for term in self.terms
        )
        return sum(rest, first)


def softmax(logits: Array) -> Array:
    """Turn rows of log-probabilities, known up to a constant, into probabilities in place."""
    logits -= logits.max(axis=1, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(axis=1, keepdims=True)
    return logits
