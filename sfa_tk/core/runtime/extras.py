"""Optional dependencies."""

import importlib
from types import ModuleType


def require(module: str, purpose: str, extra: str = "full") -> ModuleType:
    """Import an optional module, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} needs {module.partition('.')[0]}, which comes with the extra '{extra}'. "
            f'Run pip install ".[{extra}]" in the sfa_tk folder.'
        ) from error
