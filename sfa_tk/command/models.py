"""Opening any saved model: an estimator, or a MAT file of the toolkit."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sfa_tk.classify.gaussLoad import gaussLoad
from sfa_tk.matlab.matfile import read_mat
from sfa_tk.readers.reading import Precedent
from sfa_tk.sfa.sfa_load import sfa_load
from sfa_tk.sfm.sfm_load import sfm_load


def open_model(path: Path) -> Any:
    """Return an estimator, or one of the toolkit's handles, which are dicts."""
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path}. Give a model that was saved with --save."
        )
    with path.open("rb") as file:
        is_mat = file.read(6) == b"MATLAB"
    if not is_mat:
        from sfa_tk.estimators import load_model

        return load_model(path)
    strct = read_mat(path, ["strct"]).get("strct")
    kind = strct.get("kind") if isinstance(strct, dict) else None
    return {"gauss": gaussLoad, "sfm": sfm_load}.get(str(kind), sfa_load)(path)


def inputs_of(model: Any) -> tuple[list[str] | None, int]:
    """Return the names of a model's columns, if it knows them, and their number."""
    if isinstance(model, dict):
        sized = next((model[key] for key in ("avg0", "point") if key in model), None)
        if sized is None and "dimY" not in model:
            raise ValueError("This model has not been trained yet. Finish its sfa_step calls.")
        return model.get("var_names"), model["dimY"] if sized is None else len(sized)
    from sfa_tk.estimators.validation import fitted_names

    return fitted_names(model), model.n_features_in_


def remembered(path: Path, model: Any) -> dict[str, Any]:
    """Return the notes that the command saved with a model, or what the model itself knows."""
    notes = {}
    if not isinstance(model, dict):
        from sfa_tk.estimators import load_notes

        notes = load_notes(path)
    names, width = inputs_of(model)
    known = {"names": names, "width": width, "categories": [*getattr(model, "categories_", ())]}
    return {"reading": known} | notes


def precedent_of(notes: dict[str, Any]) -> Precedent:
    """Return how the training file was read, from the notes of a model."""
    return Precedent(**notes["reading"])


def kind_of(model: Any) -> str:
    """Return the name of a model's class. The toolkit's models must not need scikit-learn."""
    return type(model).__name__
