"""`save_model`, `load_model` and `load_notes`, and the kinds of estimator that they know."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np
from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.runtime.threads import lock_of
from sfa_tk.estimators.classifier import SFAClassifier
from sfa_tk.estimators.monitor import SFAMonitor
from sfa_tk.estimators.recording_classifier import RecordingClassifier
from sfa_tk.estimators.regressor import SFARegressor
from sfa_tk.estimators.sfa import SFA
from sfa_tk.estimators.space_folding import SpaceFolding
from sfa_tk.files.archives import read_archive, write_archive
from sfa_tk.files.classifier import CLASSIFIER
from sfa_tk.files.estimators import FORMAT, HEADER, SPACE_FOLDING, Kind
from sfa_tk.files.monitor import MONITOR
from sfa_tk.files.recordings import RECORDING_CLASSIFIER
from sfa_tk.files.regressor import REGRESSOR
from sfa_tk.files.schema import FORMAT_VERSION, Record, Text
from sfa_tk.files.sfa import SLOW_FEATURES
from sfa_tk.files.writing import as_path, replace_files, reported_as, require_replaceable

# A file picks its estimator from this table, and so can name no other code.
_KINDS: dict[type, Kind] = {
    SFA: SLOW_FEATURES,
    SFAClassifier: CLASSIFIER,
    SFARegressor: REGRESSOR,
    RecordingClassifier: RECORDING_CLASSIFIER,
    SpaceFolding: SPACE_FOLDING,
    SFAMonitor: MONITOR,
}
SavedEstimator = (
    SFA | SFAClassifier | SFARegressor | RecordingClassifier | SpaceFolding | SFAMonitor
)
_Expected = TypeVar("_Expected")


def save_model(
    estimator: Any,
    path: str | os.PathLike[str],
    *,
    resumable: bool = False,
    notes: Mapping[str, Any] | None = None,
) -> None:
    """Save a fitted estimator as a file of plain data, which every later release opens.

    Only a saved estimator is ever replaced, and a failure or a kill leaves it whole.

    Parameters
    ----------
    estimator : estimator
        Any of this package but `ParametricBootstrap`, which may hold anyone's classifier.
    path : str or path
        Used as it is. The file is a ZIP archive that NumPy can read, so ``.npz`` suits it.
    resumable : bool, default=False
        For `SFA`, also save the sums that `partial_fit` needs to go on. They grow with the square
        of the number of monomials, and include the last rows of the training data. The others
        have no such sums. `SFAMonitor` always keeps its place in the stream of `update`.
    notes : dict, optional
        Anything that you want to keep with the model, such as how its data were read. The keys are
        strings, and the values numbers, strings, None, lists or dicts. `load_notes` returns them.

    See Also
    --------
    load_model, load_notes

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sfa_tk.estimators import SFAClassifier, load_model, save_model
    >>> X, y = load_wine(return_X_y=True)
    >>> save_model(SFAClassifier().fit(X, y), "wine.npz")
    >>> load_model("wine.npz").predict(X[[0, 100, 150]]).tolist()
    [0, 1, 2]
    """
    if type(estimator) not in _KINDS:
        raise TypeError(
            f"The first argument of save_model must be one of "
            f"{', '.join(known.__name__ for known in _KINDS)}, not {type(estimator).__name__}. "
            "Save each step of a pipeline by itself, and other estimators with pickle."
        )
    check_is_fitted(estimator)
    path = as_path(path, "path")
    require_savable(path)
    with reported_as(f"Cannot save {path}"):
        with lock_of(estimator):
            record = _stored(estimator, resumable, notes)
            _loaded(record)  # What would not load is not saved.
        replace_files([(path, partial(write_archive, record))])


@overload
def load_model(path: str | os.PathLike[str]) -> SavedEstimator: ...
@overload
def load_model(path: str | os.PathLike[str], expected: type[_Expected]) -> _Expected: ...
def load_model(path: str | os.PathLike[str], expected: type = object) -> object:
    """Load an estimator that `save_model` wrote. No code is run, whoever made the file.

    Parameters
    ----------
    path : str or path
    expected : class, optional
        Refuse a file that holds any other estimator. A type checker then knows the result's class.

    Returns
    -------
    estimator
        With its parameters, its fitted attributes and the names of its columns.

    See Also
    --------
    save_model, load_notes
    """
    path = as_path(path, "path")
    with reported_as(f"load_model cannot load {path}"):
        estimator = _loaded(read_archive(path, with_arrays=("model", "training")))
        if not isinstance(estimator, expected):
            raise ValueError(f"it holds {type(estimator).__name__}, not {expected.__name__}")
    return estimator


def load_notes(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the `notes` that `save_model` kept with a model, without loading the model.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    dict
        Empty if there were none. Tuples and arrays come back as lists.

    See Also
    --------
    save_model, load_model
    """
    path = as_path(path, "path")
    with reported_as(f"load_notes cannot load {path}"):
        return HEADER.loaded(read_archive(path), "", {})["notes"]


def require_savable(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but a saved estimator."""
    require_replaceable(path, lambda file: read_archive(file)["format"] == FORMAT)


def _stored(estimator: Any, resumable: bool, notes: Mapping[str, Any] | None) -> Record:
    kind = _KINDS[type(estimator)]
    # The fit has used a generator up, and a new fit would differ anyway.
    parameters = {
        name: None if isinstance(value, (np.random.Generator, np.random.RandomState)) else value
        for name, value in estimator.get_params(deep=False).items()
    }
    fields = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "kind": kind.name,
        "parameters": parameters,
        "output": getattr(estimator, "_sklearn_output_config", {}).get("transform"),
        "notes": {} if notes is None else notes,
        "inputs": estimator,
        # The first chunks may have no solution yet, and are still worth keeping.
        "model": None if resumable and not kind.is_solved(estimator) else estimator,
        "training": estimator if resumable else None,
    }
    return kind.file().stored(fields, {})


def _loaded(record: Any) -> Any:
    classes = {kind.name: estimator_class for estimator_class, kind in _KINDS.items()}
    name = HEADER.loaded(record, "", {})["kind"]
    estimator_class = classes[Text(*classes).loaded(name, "kind", {})]
    kind = _KINDS[estimator_class]
    fields = kind.file().loaded(record, "", {})
    estimator = estimator_class(**fields["parameters"])
    for part in ("inputs", "model", "training"):
        vars(estimator).update(fields.get(part) or {})
    if fields["model"]:
        kind.complete(estimator)
    if fields["output"]:
        estimator.set_output(transform=fields["output"])
    return estimator
