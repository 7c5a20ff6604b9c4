"""scikit-learn's ``random_state`` as a NumPy generator."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from sfa_tk.core.inputs.checks import as_generator


def seeded_generator(seed: Any) -> np.random.Generator:
    """Return the generator for a whole number, a generator, a RandomState or None."""
    if seed is None or isinstance(seed, np.random.RandomState):
        seed = check_random_state(seed).randint(2**31 - 1)
    return as_generator(seed, "random_state")
