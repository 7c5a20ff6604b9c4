"""The three files of a classification model, which must belong together."""

from __future__ import annotations

import zlib
from pathlib import Path

from sfa_tk.classify.gauss_handle import GaussHandle
from sfa_tk.classify.gaussLoad import gaussLoad
from sfa_tk.classify.gaussSave import gauss_fields
from sfa_tk.classify.result import Result
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.model_files import model_path, require_writable, write_models
from sfa_tk.matlab.options import Opts
from sfa_tk.sfa.sfa_handle import SFAHandle, require_trained
from sfa_tk.sfa.sfa_load import sfa_load
from sfa_tk.sfa.sfa_save import sfa_fields

_KEYS = ("sFilename", "gFilename", "xFilename")


def save_paths(opts: Opts) -> dict[str, Path]:
    """Return the files that `opts` names, having checked that they can be written."""
    paths = {
        key: model_path(opts[key], f"opts.{key}") for key in _KEYS if not is_nothing(opts[key])
    }
    for path in paths.values():
        require_writable(path)
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise ValueError(f"Two of opts.{', opts.'.join(paths)} name one file. Give each its own.")
    return paths


def save_models(res: Result, paths: dict[str, Path]) -> None:
    """Write the files, stamping each classifier with its role and its SFA model."""
    files = {}
    for key, path in paths.items():
        if key == "sFilename":
            files[path] = sfa_fields(res.hdl)
        else:
            kind, fields = gauss_fields(res.hdg if key == "gFilename" else res.hdgx)
            files[path] = kind, {**fields, "saved_as": _stamp(key, res.hdl)}
    if files:
        write_models(files)


def load_models(opts: Opts) -> tuple[SFAHandle, GaussHandle, GaussHandle]:
    """Return the SFA object, its classifier and the classifier without SFA."""
    missing = [f"opts.{key}" for key in _KEYS if is_nothing(opts[key])]
    if missing:
        raise ValueError(
            f"Set {', '.join(missing)}. Predicting needs three files, and sfaClassModel saves "
            "each only if opts names it there too."
        )
    hdl = sfa_load(opts.sFilename)
    require_trained(hdl)
    hdg, hdgx = gaussLoad(opts.gFilename), gaussLoad(opts.xFilename)
    for key, classifier in (("gFilename", hdg), ("xFilename", hdgx)):
        if classifier.get("saved_as") not in (None, _stamp(key, hdl)):
            raise ValueError(
                f"{opts[key]} was not saved as opts.{key} together with {opts.sFilename}. "
                "Use the three files of one call of sfaClassModel, each in its own place."
            )
    return hdl, hdg, hdgx


def _stamp(key: str, hdl: SFAHandle) -> str:
    return f"{key} {zlib.crc32(hdl.SF.astype('<f8').tobytes()):08x}"
