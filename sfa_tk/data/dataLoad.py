"""Load a training and a test set."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_number, as_switch
from sfa_tk.core.inputs.labels import require_same_kind
from sfa_tk.core.inputs.missing import described, missing_marks
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import as_table
from sfa_tk.core.inputs.views import Array
from sfa_tk.data.divide_rand import divide_rand
from sfa_tk.data.private.synthetic import synthetic_classes
from sfa_tk.matlab.arguments import is_nothing
from sfa_tk.matlab.options import Opts, Pars
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.gaps import refusal_of_marks
from sfa_tk.readers.labels import typed_labels
from sfa_tk.readers.mat_data import is_mat, read_mat_files
from sfa_tk.readers.reading import FILE_KEYS, Goal, Reading, reading_from
from sfa_tk.readers.table import Table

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
        ``idim`` and ``nclass`` size the synthetic data (5 and 4 by default). ``verbose=0``
        keeps the columns that are used and left out from being printed.
    pars : dict, optional
        ``dataset`` is ``"vowel"``, ``"libras"``, ``"pendigits"``, ``"synthetic"``, or the path of
        a table or a MAT file. ``testfile`` holds the test set; without one, `divide_rand` makes
        it, unless ``tstfrac`` is 0. ``label``, ``group``, ``ignore`` and ``keep`` give columns by
        name or by number from 1, and ``sheet``, ``encoding``, ``decimal`` and ``header`` say how
        to read them. A value that looks like a mark for a gap is refused, unless ``missing`` is
        ``"none"``.

    Returns
    -------
    x, realclass : ndarray
        The training rows and their labels.
    xtst, realc_tst : ndarray
        The test rows and their labels.
    opts : Opts
        A copy, with ``idim``, ``nclass`` and ``classes`` set from both sets, ``var_names``
        from the header of your file, and ``groups`` with the group of each training row.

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
        for key in ("testfile", *FILE_KEYS):
            if not is_nothing(pars[key]):
                raise ValueError(
                    f"pars.{key} applies to your own files, not to {name!r}. "
                    "Set pars.dataset to your training file."
                )
        paths = [Path(__file__).with_name("sets") / file for file in _BUNDLED.get(name, ())]
    else:
        paths = [
            _path(pars, "dataset"),
            *([] if is_nothing(pars.testfile) else [_path(pars, "testfile")]),
        ]
    names = groups = None
    if not paths:
        sets = [synthetic_classes(opts, pars)]
    elif any(map(is_mat, paths)):
        reading = reading_from(pars)
        sets = read_mat_files(paths, reading)
        rows = np.concatenate([x for x, _ in sets if x.shape[1] == sets[0][0].shape[1]])
        if "none" not in reading.missing and (marks := missing_marks(Source(rows, "x")).cells):
            raise ValueError(f"{paths[0]}: {refusal_of_marks(described(marks))}")
    else:
        training = read_table(paths[0], reading_from(pars), Goal.CLASSES)
        tables = [training, *(_test_table(path, training) for path in paths[1:])]
        labels = typed_labels(*(np.asarray(table.labels) for table in tables))
        sets, groups = list(zip((table.x for table in tables), labels)), training.groups
        if name not in _BUNDLED:
            names = training.names if training.has_header else None
            if as_switch(opts.verbose, "opts.verbose"):
                _say(training.report())
    if len(sets) == 1 and as_number(pars.tstfrac, "pars.tstfrac", 0, 1) == 0:
        x, realclass = sets[0]
        xtst, realc_tst = x[:0], realclass[:0]
    elif len(sets) == 1:
        rows, realclass = sets[0]
        train, test, realclass, realc_tst = divide_rand(
            np.arange(len(rows)), realclass, pars, groups
        )
        train, test = (numbers.ravel().astype(np.intp) for numbers in (train, test))
        x, xtst = (np.asarray(rows[chosen], np.float64) for chosen in (train, test))
        groups = None if groups is None else groups[train]
    else:
        (x, realclass), (xtst, realc_tst) = sets
        as_table(xtst, f"The test set in {paths[-1]}", x.shape[1])
        require_same_kind(realc_tst, f"The test set in {paths[-1]}", realclass, "the training set")
    classes = np.union1d(realclass, realc_tst)
    opts.update(idim=x.shape[1], nclass=len(classes), classes=classes)
    opts.var_names, opts.groups = names, groups
    return x, realclass, xtst, realc_tst, opts


def _test_table(path: Path, training: Table) -> Table:
    """Read a table with the features and the label of the training table, in any order."""
    reading = Reading(decimal=training.reading.decimal, strict=True)
    return read_table(
        path, reading, Goal.CLASSES, training.precedent(), set(np.asarray(training.labels))
    )


def _say(lines: list[str]) -> None:
    """Print names even on a console that lacks some of their letters."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))


def _path(pars: Pars, key: str) -> Path:
    if not isinstance(pars[key], (str, os.PathLike)):
        raise TypeError(f"pars.{key} must be a name or a path, not {type(pars[key]).__name__}.")
    path = Path(pars[key]).expanduser()
    if not path.is_file():
        names = f", or one of {', '.join(_BUNDLED)}, synthetic" if key == "dataset" else ""
        raise FileNotFoundError(f"There is no file {path}. Set pars.{key} to a file's path{names}.")
    return path
