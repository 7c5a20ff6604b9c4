"""The estimators agree with each other, and a type checker knows them."""

import inspect
import re
from importlib.metadata import version
from pathlib import Path

import pytest

import sfa_tk
from sfa_tk import estimators

KINDS = [name for name in estimators.__all__ if inspect.isclass(getattr(estimators, name))]


@pytest.mark.parametrize("kind", KINDS)
def test_weights_come_third_and_the_rest_by_keyword(kind):
    for method in {"fit", "partial_fit"} & set(dir(getattr(estimators, kind))):
        parameters = inspect.signature(getattr(getattr(estimators, kind), method)).parameters
        positional = [name for name, p in parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
        assert positional == ["self", "X", "y", "sample_weight"]


def test_a_type_checker_knows_the_fitted_attributes(tmp_path, monkeypatch):
    mypy = pytest.importorskip("mypy.api")
    program = [f"from sfa_tk.estimators import {', '.join(KINDS)}"]
    for kind in KINDS:
        program += [f"def use_{kind}(model: {kind}) -> None:", "    model.delta_valuez_"]
    program += [
        "reveal_type(SFAClassifier().fit([[0]], [0]).classes_)",
        "reveal_type(SFA().fit([[0]]).transform([[0]]))",
        "reveal_type(SFARegressor().predict([[0]]))",
        "reveal_type(SFAMonitor().predict([[0]]))",
    ]
    monkeypatch.setenv("MYPYPATH", str(Path(sfa_tk.__file__).parents[1]))
    monkeypatch.chdir(tmp_path)
    report = mypy.run(["--follow-imports=silent", "-c", "\n".join(program)])[0]
    assert re.findall(r'"(\w+)" has no attribute "delta_valuez_"', report) == KINDS
    assert len(re.findall(r'Revealed type is "numpy\.ndarray', report)) == 4


def test_the_package_knows_its_version():
    assert sfa_tk.__version__ == version("sfa_tk")
