"""Load a training and a test set."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sfa_tk.core.tables import Array
from sfa_tk.data.divide_rand import divide_rand
from sfa_tk.data.synthetic import synthetic_classes
from sfa_tk.matlab.options import Opts, Pars


def dataLoad(
    opts: Mapping[str, Any] | None = None, pars: Mapping[str, Any] | None = None
) -> tuple[Array, Array, Array, Array, Opts]:
    """Load ``pars.dataset``."""
    opts, pars = Opts(opts).copy(), Pars(pars)
    name = pars.dataset.lower()
    if name == "vowel":
        (x, realclass), (xtst, realc_tst) = _bundled("vowel_train"), _bundled("vowel_test")
    else:
        data = synthetic_classes(opts, pars) if name == "synthetic" else _bundled(name)
        x, xtst, realclass, realc_tst = divide_rand(*data, pars)
    classes = np.union1d(realclass, realc_tst)
    opts.update(idim=x.shape[1], nclass=len(classes), classes=classes)
    return x, realclass, xtst, realc_tst, opts


def _bundled(name: str) -> tuple[Array, Array]:
    table = np.loadtxt(Path(__file__).with_name("sets") / f"{name}.csv", delimiter=",", skiprows=1)
    return np.ascontiguousarray(table[:, :-1]), table[:, -1].astype(np.int64)
