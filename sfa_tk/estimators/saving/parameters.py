"""The parameters of an estimator's constructor, to and from plain data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np


def stored_parameter(value: Any, name: str) -> Any:
    """Return the value in JSON's terms, whose only keys are strings and only sequences lists."""
    if isinstance(value, (np.random.Generator, np.random.RandomState)):
        return None  # The fit has used it up, and a new fit would differ anyway.
    if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "fiubUO":
        value = value.tolist()
    if isinstance(value, Mapping):
        return {"pairs": stored_parameter([*value.items()], name)}
    if isinstance(value, (list, tuple)):
        return [stored_parameter(entry, name) for entry in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    raise ValueError(
        f"the parameter {name} holds {type(value).__name__}, but model files hold only numbers, "
        "strings, lists and dicts. Change it with set_params"
    )


def loaded_parameter(value: Any) -> Any:
    """Undo `stored_parameter`."""
    return dict(value["pairs"]) if isinstance(value, dict) else value
