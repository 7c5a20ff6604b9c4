"""Imports run one way, and each toolkit function has a module of its own."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import sfa_tk

PACKAGE = Path(sfa_tk.__file__).parent
TOOLKIT = ("lcov", "sfa", "classify", "data", "sfm")
ONLY_IN = {"matplotlib": "plots", "sklearn": "estimators", "dask": "estimators"}


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield node.module


def folder_of(module):
    path = PACKAGE.parent.joinpath(*module.split("."))
    return (path if path.is_dir() else path.parent).relative_to(PACKAGE).as_posix()


def folder_imports():
    """Return for each folder the other folders and the libraries that it imports."""
    folders, libraries = defaultdict(set), defaultdict(set)
    for path in PACKAGE.glob("*/**/*.py"):
        folder = path.parent.relative_to(PACKAGE).as_posix()
        for module in imported_modules(path):
            if module.startswith("sfa_tk."):
                folders[folder] |= {folder_of(module)} - {folder}
            else:
                libraries[folder].add(module.partition(".")[0])
    return folders, libraries


def test_no_folders_import_each_other():
    # This raises an error that names the folders of any cycle, however long.
    order = list(TopologicalSorter(folder_imports()[0]).static_order())
    assert order.index("core/engine") < order.index("core") < order.index("estimators")


def test_the_core_imports_only_itself():
    for folder, imported in folder_imports()[0].items():
        assert not folder.startswith("core") or all(name.startswith("core") for name in imported)


def test_optional_libraries_stay_in_their_folders():
    for folder, libraries in folder_imports()[1].items():
        for library in libraries & ONLY_IN.keys():
            assert folder.partition("/")[0] == ONLY_IN[library], f"{folder} imports {library}"


@pytest.mark.parametrize("folder", TOOLKIT)
def test_a_toolkit_folder_holds_only_its_functions(folder):
    modules = {path.stem for path in (PACKAGE / folder).glob("*.py")} - {"__init__"}
    assert modules == set(getattr(sfa_tk, folder).__all__)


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
