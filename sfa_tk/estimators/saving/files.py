"""`save_model` and `load_model`."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from sfa_tk.core.runtime.threads import lock_of
from sfa_tk.estimators.classifier import SFAClassifier
from sfa_tk.estimators.monitor import SFAMonitor
from sfa_tk.estimators.recording_classifier import RecordingClassifier
from sfa_tk.estimators.saving import classifier, folding, monitor, recordings, sfa, sfa_sums
from sfa_tk.estimators.saving.columns import restore_columns, stored_columns
from sfa_tk.estimators.saving.parameters import loaded_parameter, stored_parameter
from sfa_tk.estimators.sfa import SFA
from sfa_tk.estimators.space_folding import SpaceFolding
from sfa_tk.files.archives import put_together, read_archive, taken_apart, write_archive
from sfa_tk.files.records import Record
from sfa_tk.files.writing import (
    FORMAT_VERSION,
    as_path,
    replace_files,
    reported_as,
    require_known_version,
    require_replaceable,
)

# A file picks its estimator from this table, and so can name no other code.
_KINDS: dict[str, tuple[type, Any]] = {
    "slow features": (SFA, sfa),
    "classifier": (SFAClassifier, classifier),
    "recording classifier": (RecordingClassifier, recordings),
    "space folding": (SpaceFolding, folding),
    "monitor": (SFAMonitor, monitor),
}
_FORMAT = "sfa_tk estimator"
_CONTAINERS = ("default", "pandas", "polars")


def save_model(estimator: Any, path: str | os.PathLike[str], *, resumable: bool = False) -> None:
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

    See Also
    --------
    load_model

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sfa_tk.estimators import SFAClassifier, load_model, save_model
    >>> X, y = load_wine(return_X_y=True)
    >>> save_model(SFAClassifier().fit(X, y), "wine.npz")
    >>> load_model("wine.npz").predict(X[[0, 100, 150]]).tolist()
    [0, 1, 2]
    """
    kind = _kind_of(estimator)
    resumable = resumable and type(estimator) is SFA
    check_is_fitted(estimator)
    path = as_path(path, "path")
    require_savable(path)
    with lock_of(estimator), reported_as(f"Cannot save {path}"):
        index, arrays = taken_apart(_stored(estimator, kind, resumable))
        _loaded(Record(put_together(index, arrays)))  # What would not load is not saved.
    replace_files([(path, partial(write_archive, index, arrays))])


def load_model(path: str | os.PathLike[str]) -> Any:
    """Load an estimator that `save_model` wrote. No code is run, whoever made the file.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    estimator
        With its parameters, its fitted attributes and the names of its columns.

    See Also
    --------
    save_model
    """
    path = as_path(path, "path")
    with reported_as(f"load_model cannot load {path}"):
        with path.open("rb") as file:
            if file.read(6) == b"MATLAB":
                raise ValueError("it is a MAT file. Use sfa_load, gaussLoad or sfm_load")
        return _loaded(Record(read_archive(path)))


def require_savable(path: Path) -> None:
    """Refuse a path that cannot be written, or that holds anything but a saved estimator."""
    require_replaceable(path, _is_model)


def _is_model(path: Path) -> bool:
    try:
        return Record(read_archive(path, with_arrays=False))["format"] == _FORMAT
    except (KeyError, ValueError):
        return False


def _kind_of(estimator: Any) -> str:
    for kind, (estimator_type, _) in _KINDS.items():
        if type(estimator) is estimator_type:
            return kind
    names = ", ".join(estimator_type.__name__ for estimator_type, _ in _KINDS.values())
    raise TypeError(
        f"The first argument of save_model must be one of {names}, not {type(estimator).__name__}. "
        "Save each step of a pipeline by itself, and other estimators with pickle."
    )


def _stored(estimator: Any, kind: str, resumable: bool) -> dict[str, Any]:
    parameters = estimator.get_params(deep=False)
    # The first chunks may have no solution yet, and are still worth keeping.
    unsolved = resumable and not hasattr(estimator, "components_")
    return {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "parameters": {name: stored_parameter(value, name) for name, value in parameters.items()},
        **stored_columns(estimator),
        "output": getattr(estimator, "_sklearn_output_config", {}).get("transform"),
        "model": None if unsolved else _KINDS[kind][1].stored(estimator),
        "training": sfa_sums.stored(estimator) if resumable else None,
    }


def _loaded(record: Record) -> Any:
    record.choice("format", [_FORMAT])
    require_known_version(record.count("format_version"))
    estimator_type, codec = _KINDS[record.choice("kind", list(_KINDS))]
    parameters = record.record("parameters").entries
    estimator = estimator_type(**{key: loaded_parameter(parameters[key]) for key in parameters})
    columns = restore_columns(estimator, record)
    resumable = estimator_type is SFA and record["training"] is not None
    if resumable:
        sfa_sums.restore(estimator, record.record("training"), columns)
    if record["model"] is not None or not resumable:
        codec.restore(estimator, record.record("model"), columns)
    if container := record.optional(record.choice, "output", _CONTAINERS):
        estimator.set_output(transform=container)
    return estimator
