"""Load a training and a test set."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_number
from sfa_tk.core.inputs.labels import require_same_kind
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array
from sfa_tk.data.divide_rand import divide_rand
from sfa_tk.data.mat_data import TEST, read_mat_sets
from sfa_tk.data.synthetic import synthetic_classes
from sfa_tk.data.table_file import read_table, typed_labels
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.options import Opts, Pars

_BUNDLED = {
    "vowel": ("vowel_train.csv", "vowel_test.csv"),
    "libras": ("libras.csv",),
    "pendigits": ("pendigits.csv",),
}


def dataLoad(
    opts: Mapping[str, Any] | None = None, pars: Mapping[str, Any] | None = None
) -> tuple[Array, Array, Array, Array, Opts]:
    """Load a bundled data set, synthetic data, or your own file.

    Parameters
    ----------
    opts : dict, optional
        ``idim`` and ``nclass`` size the synthetic data (5 and 4 by default).
    pars : dict, optional
        ``dataset`` is ``"vowel"``, ``"libras"``, ``"pendigits"``, ``"synthetic"``, or the path of
        a delimited text, ``.xlsx`` or ``.mat`` file. For a file, ``label`` names the label column
        or numbers it from 1, and ``testfile`` holds the test set. Without a test set,
        `divide_rand` makes one, unless ``tstfrac`` is 0.

    Returns
    -------
    x, realclass : ndarray
        The training rows and their labels.
    xtst, realc_tst : ndarray
        The test rows and their labels.
    opts : Opts
        A copy, with ``idim``, ``nclass`` and ``classes`` set from both sets, and ``var_names``
        from the header of your file.

    See Also
    --------
    sfa_classify, divide_rand

    Examples
    --------
    >>> from sfa_tk import dataLoad
    >>> x, realclass, xtst, realc_tst, opts = dataLoad({}, {"dataset": "libras"})
    >>> x.shape, xtst.shape, opts.nclass
    ((215, 90), (145, 90), 15)
    """
    opts, pars = Opts(opts).copy(), Pars(pars)
    name = pars.dataset.lower() if isinstance(pars.dataset, str) else None
    if name in (*_BUNDLED, "synthetic"):
        if not (is_nothing(pars.testfile) and is_nothing(pars.label)):
            raise ValueError(
                f"pars.testfile and pars.label apply to your own files, not to {name!r}. "
                "Set pars.dataset to your training file."
            )
        paths = [Path(__file__).with_name("sets") / file for file in _BUNDLED.get(name, ())]
    else:
        paths = [
            _path(pars, "dataset"),
            *([] if is_nothing(pars.testfile) else [_path(pars, "testfile")]),
        ]
    label = None if is_nothing(pars.label) else pars.label
    sets, names = _read(paths, label) if paths else ([synthetic_classes(opts, pars)], None)
    if len(sets) == 1 and as_number(pars.tstfrac, "pars.tstfrac", 0, 1) == 0:
        x, realclass = sets[0]
        xtst, realc_tst = x[:0], realclass[:0]
    elif len(sets) == 1:
        x, xtst, realclass, realc_tst = divide_rand(*sets[0], pars)
    else:
        (x, realclass), (xtst, realc_tst) = sets
        as_table(xtst, f"The test set in {paths[-1]}", x.shape[1])
        require_same_kind(realc_tst, f"The test set in {paths[-1]}", realclass, "the training set")
    classes = np.union1d(realclass, realc_tst)
    opts.update(idim=x.shape[1], nclass=len(classes), classes=classes)
    opts.var_names = None if name in _BUNDLED else names
    return x, realclass, xtst, realc_tst, opts


def _path(pars: Pars, key: str) -> Path:
    if not isinstance(pars[key], (str, os.PathLike)):
        raise TypeError(f"pars.{key} must be a name or a path, not {type(pars[key]).__name__}.")
    path = Path(pars[key]).expanduser()
    if not path.is_file():
        names = f", or one of {', '.join(_BUNDLED)}, synthetic" if key == "dataset" else ""
        raise FileNotFoundError(f"There is no file {path}. Set pars.{key} to a file's path{names}.")
    return path


def _read(paths: list[Path], label: Any) -> tuple[list[tuple[Array, Array]], list[str] | None]:
    """Return the training set and any test set, and the names of the columns if they have some."""
    is_mat = [path.suffix.lower() == ".mat" for path in paths]
    if not any(is_mat):
        tables = [read_table(paths[0], label)]
        tables += [read_table(path, label, tables[0]) for path in paths[1:]]
        labels = typed_labels(*(table.labels for table in tables))
        return list(zip((table.x for table in tables), labels)), tables[0].feature_names
    if not all(is_mat) or label is not None:
        raise ValueError(
            f"{paths[is_mat.index(True)]} is a MAT file, so pars.testfile must be one too, and "
            "pars.label must be None: the labels are its variable realclass."
        )
    training, *test = (read_mat_sets(path) for path in paths)
    if list(training) == [TEST] or (test and TEST in training):
        raise ValueError(
            f"{paths[0]} must hold x and realclass, and no xtst if pars.testfile is set. "
            "Save the training set there, and the test set in one place."
        )
    return [*training.values(), *(list(sets.values())[-1] for sets in test)], None
