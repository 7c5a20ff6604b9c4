"""The three files of a classification model, which must belong together.

Three files cannot be replaced in one step. So the SFA file goes first and carries both classifiers
until their own files have followed. Wherever a save stops, the old or the new model is complete.
"""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

from sfa_tk.classify.private.gauss_handle import GaussHandle
from sfa_tk.classify.private.result import Result
from sfa_tk.files.mat_models import Model, model_path, read_model, require_savable, write_models
from sfa_tk.files.toolkit import GAUSS, SFA
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.options import Opts
from sfa_tk.sfa.private.handle import SFAHandle, require_trained
from sfa_tk.sfa.sfa_load import sfa_from_fields

_KEYS = ("sFilename", "gFilename", "xFilename")


def save_paths(opts: Opts) -> dict[str, Path]:
    """Return the files that `opts` names, having checked that they can be written."""
    paths = {
        key: model_path(opts[key], f"opts.{key}") for key in _KEYS if not is_nothing(opts[key])
    }
    for path in paths.values():
        require_savable(path)
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise ValueError(f"Two of opts.{', opts.'.join(paths)} name one file. Give each its own.")
    return paths


def save_models(res: Result, paths: dict[str, Path]) -> None:
    """Write the files, stamping each classifier with its role and its SFA model."""
    classifiers = {
        key: {**hdg, "saved_as": _stamp(key, res.hdl)}
        for key, hdg in (("gFilename", res.hdg), ("xFilename", res.hdgx))
        if key in paths
    }
    files: list[tuple[Path, Model, Any]]
    files = [(paths[key], GAUSS, fields) for key, fields in classifiers.items()]
    if path := paths.get("sFilename"):
        if classifiers and path.exists():
            files.insert(0, (path, SFA, {**res.hdl, "pending_classifiers": classifiers}))
        files.append((path, SFA, res.hdl))
    write_models(*files)


def load_models(opts: Opts) -> tuple[SFAHandle, GaussHandle, GaussHandle]:
    """Return the SFA object, its classifier and the classifier without SFA."""
    missing = [f"opts.{key}" for key in _KEYS if is_nothing(opts[key])]
    if missing:
        raise ValueError(
            f"Set {', '.join(missing)}. Predicting needs three files, and sfaClassModel saves "
            "each only if opts names it there too."
        )
    expansion = opts.expansion or None
    hdl = read_model(opts.sFilename, SFA, lambda fields: sfa_from_fields(fields, expansion))
    require_trained(hdl)
    pending = hdl.pop("pending_classifiers", {})
    hdg, hdgx = (
        GaussHandle(pending[key]) if key in pending else read_model(opts[key], GAUSS, GaussHandle)
        for key in ("gFilename", "xFilename")
    )
    for key, classifier, fits in (
        ("gFilename", hdg, hdg.dimY <= len(hdl.SF)),
        ("xFilename", hdgx, len(hdl.avg0) == (len(hdgx.avg0) if "W0" in hdgx else hdgx.dimY)),
    ):
        if not fits or classifier.get("saved_as") not in (None, _stamp(key, hdl)):
            raise ValueError(
                f"{opts[key]} was not saved as opts.{key} together with {opts.sFilename}, or has "
                "been changed. Use the three files of one call of sfaClassModel, each in its place."
            )
    return hdl, hdg, hdgx


def _stamp(key: str, hdl: SFAHandle) -> str:
    return f"{key} {zlib.crc32(hdl.SF.astype('<f8').tobytes()):08x}"
