"""The port's SFA steps against the reference's, number for number."""

import numpy as np
import pytest
from octave_cases import assert_close, assert_close_up_to_sign, patterns, signals, split
from octave_training import Model

from sfa_tk import sfa1, sfa2, sfa_execute

AX_TYPES = ["ORD1", "ORD3a", "SCD", "TRD"]
SOLVERS = ["SVDSFA", "GENEIG"]
# Among them a single row, and chunks too short for the longer differences.
CUTS = [0, 40, 41, 44, 46, 90]


def compare(reference, model, chunks, xtst, hdl=None):
    expected = model.in_octave(reference.call, chunks)
    hdl = model.in_python(chunks) if hdl is None else hdl
    for name, value in expected.items():
        if isinstance(value, str):
            assert hdl[name] == value
        elif name == "W0":
            # By its effect: along redundant directions W0 is arbitrary.
            centred = xtst - hdl.avg0
            assert_close_up_to_sign(centred @ hdl.W0.T, centred @ value.T)
        elif name == "SF" and hdl.deg == 1:
            assert hdl.SF.shape == value.shape  # Likewise; its effect is the outputs.
        elif name in ("DW0", "SF", "avg1", "myB"):
            # These carry the signs of W0, which the outputs below put to the test.
            assert_close(np.abs(hdl[name]), np.abs(value))
        else:
            assert_close(hdl[name], value)
    assert_close_up_to_sign(sfa_execute(hdl, xtst), reference.call("sfa_execute", expected, xtst))
    return hdl


def classes(reference):
    x, realclass, xtst, _ = reference.draw(patterns, (19, 12, 25), 4)
    return tuple(x[realclass == label] for label in np.unique(realclass)), xtst


@pytest.mark.parametrize("ax_type", AX_TYPES)
def test_linear_in_chunks(reference, ax_type):
    x, xtst = reference.draw(signals)
    compare(reference, Model(4, ax_type=ax_type), split(x, CUTS), xtst)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("pp_type", ["PCA", "PCA2", "PCAVAR", "SFA1"])
def test_preprocessing_types(reference, pp_type, solver):
    x, xtst = reference.draw(signals)
    compare(reference, Model(14, 4, pp_type, solver=solver), (x,), xtst)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("ax_type", AX_TYPES)
def test_quadratic_in_chunks(reference, ax_type, solver):
    x, xtst = reference.draw(signals)
    compare(reference, Model(5, 3, "SFA1", ax_type, solver=solver), split(x, CUTS), xtst)


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(Model(1), id="linear-first"),
        pytest.param(Model([2, 3]), id="linear-inner"),
        pytest.param(Model([2, 5], [2, 4], "PCA"), id="PCA"),
        pytest.param(Model([3, 3], [1, 2], "PCA2"), id="PCA2"),
        pytest.param(Model([4, 5], [2, 3], "SFA1", solver="GENEIG"), id="SFA1"),
        pytest.param(Model(2, 1, "PCA"), id="one-input"),
    ],
)
def test_ranges(reference, model):
    x, xtst = reference.draw(signals)
    compare(reference, model, (x,), xtst)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("sfa_range", "pp_range"), [(4, None), (9, 3)])
def test_class_pairs(reference, sfa_range, pp_range, solver):
    model = Model(sfa_range, pp_range, "PCA2", method="CLASSIF", solver=solver, literal=1)
    compare(reference, model, *classes(reference))


@pytest.mark.parametrize("solver", SOLVERS)
def test_epsC_drops_the_slowest_outputs(reference, solver):
    x, xtst = reference.draw(signals)
    hdl = compare(reference, Model(9, 3, solver=solver, epsC=0.5), (x,), xtst)
    assert len(hdl.DSF) < 9


@pytest.mark.parametrize("pp_type", [None, "PCA", "PCA2", "SFA1"])
def test_duplicate_dependent_and_constant_columns(reference, pp_type):
    x, xtst = (
        np.column_stack([v[:, :3], v[:, 0], v[:, 1] - 2 * v[:, 2], np.full(len(v), 4.0)])
        for v in reference.draw(signals)
    )
    hdl = compare(reference, Model(27, 6, pp_type) if pp_type else Model(6), (x,), xtst)
    assert len(hdl.DSF) == (9 if pp_type else 3)


def test_singular_expansion(reference):
    x, xtst = (np.column_stack([v[:, :2], v[:, 0] * v[:, 1]]) for v in reference.draw(signals))
    hdl = compare(reference, Model(9, 3, "PCAVAR", literal=1), (x,), xtst)
    assert len(hdl.DSF) == 8


@pytest.mark.parametrize(
    ("one_call", "model"), [(sfa1, Model(4)), (sfa2, Model(14, 4))], ids=["sfa1", "sfa2"]
)
def test_one_call_defaults(reference, one_call, model):
    x, xtst = reference.draw(signals)
    compare(reference, model, (x,), xtst, hdl=one_call(x)[1])
