"""Imports run one way, and each toolkit function has a module of its own."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import sfa_tk

PACKAGE = Path(sfa_tk.__file__).parent
TOOLKIT = {"lcov", "sfa", "classify", "data", "sfm"}
MAY_IMPORT = {
    "core": {"core"},
    "matlab": {"core", "matlab"},
    "command": {"core", "matlab", "plots", "estimators", "command", *TOOLKIT},
    "estimators": {"core", "estimators"},
    "plots": {"core", "matlab", "plots", *TOOLKIT},
    **{folder: {"core", "matlab", "plots", *TOOLKIT} for folder in TOOLKIT},
}
ONLY_IN = {"matplotlib": "plots", "sklearn": "estimators", "dask": "estimators"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield node.module


@pytest.mark.parametrize(
    "folder", sorted(path.parent.name for path in PACKAGE.glob("*/__init__.py"))
)
def test_import_directions(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for module in imported_modules(path):
            top, _, rest = module.partition(".")
            if top == "sfa_tk":
                assert rest.partition(".")[0] in MAY_IMPORT[folder], f"{path} imports {module}"
            assert ONLY_IN.get(top, folder) == folder, f"{path} imports {module}"


def test_importing_the_toolkit_loads_nothing_beyond_its_requirements():
    script = """
import sys, scipy.linalg, threadpoolctl
before = set(sys.modules)
from sfa_tk import *
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
assert not {"sfa_tk.plots", "sfa_tk.estimators", "scipy.io", "scipy.optimize"} & set(sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) - {"numpy"} == {"sfa_tk"}


def test_one_module_per_function():
    for name in sfa_tk.__all__:
        assert getattr(sfa_tk, name).__module__.rpartition(".")[2] == name
