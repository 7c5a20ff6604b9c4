"""Slow Feature Analysis (SFA): the MATLAB toolkit sfa-tk in Python, and scikit-learn estimators.

SFA finds the functions of a signal that change most slowly, or that vary least within classes.

This package holds the toolkit's functions under their MATLAB names:

sfa1, sfa2, sfa_step, sfa_execute
    Find and apply the slow features of a time series.
dataLoad, sfa_classify, sfa_crossval, mk_confmat
    Classify rows, with the parametric bootstrap if they are few.
lcov_create, lcov_update, lcov_pca
    Accumulate a covariance in chunks.
sfm_train, sfm_execute
    Fold space so that classes part.

`sfa_tk.estimators` needs the extra ``full``, and has SFA, SFAClassifier, SFARegressor,
RecordingClassifier and SFAMonitor, with save_model and load_model. `sfa_tk.plots` draws their
results. The command ``sfa-tk`` does the same jobs on files, without any code.

Examples
--------
>>> import numpy as np
>>> from sfa_tk import sfa2
>>> t = np.linspace(0, 2 * np.pi, 1000)
>>> y, hdl = sfa2(np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)]))
>>> bool(abs(np.corrcoef(y[:, 0], np.sin(t))[0, 1]) > 0.999)
True
"""

# ruff: noqa: F403 - each folder lists its functions once, in its own __all__
from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

# The functions are imported at their first use, so that the command starts without NumPy.
_FOLDERS = ("classify", "data", "lcov", "sfa", "sfm")

if TYPE_CHECKING:
    from sfa_tk.classify import *
    from sfa_tk.data import *
    from sfa_tk.lcov import *
    from sfa_tk.sfa import *
    from sfa_tk.sfm import *
else:

    def __getattr__(name: str) -> Any:
        if name in _FOLDERS:
            return import_module(f"sfa_tk.{name}")
        if name not in _exports():
            raise AttributeError(f"module 'sfa_tk' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(_exports())


def _exports() -> dict[str, Any]:
    """Import the toolkit's functions into this module, and return its names."""
    if "__all__" not in globals():
        folders = [import_module(f"sfa_tk.{name}") for name in _FOLDERS]
        functions = {name: getattr(folder, name) for folder in folders for name in folder.__all__}
        globals().update(functions, __all__=list(functions))
    return globals()
