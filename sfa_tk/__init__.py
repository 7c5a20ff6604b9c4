"""Slow Feature Analysis: the MATLAB toolkit sfa-tk in Python.

The functions are imported at their first use, so that the command starts without NumPy.
"""

# ruff: noqa: F403 - each folder lists its functions once, in its own __all__
from importlib import import_module
from typing import TYPE_CHECKING, Any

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
