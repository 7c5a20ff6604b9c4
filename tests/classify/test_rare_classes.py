"""Rare classes must not take the slowest outputs from the common ones."""

import numpy as np
import pytest

import sfa_tk as tk


def classified(**opts):
    rng = np.random.default_rng(0)

    def draw(sizes):
        labels = np.repeat(np.arange(5), sizes)
        x = rng.normal(size=(len(labels), 5)) + 4 * np.eye(5)[labels]
        return np.column_stack([x, labels >= 3]), labels

    sets = *draw([100, 60, 40, 4, 3]), *draw([500, 300, 200, 20, 15])
    return tk.sfa_classify(*sets, {"verbose": 0, **opts})


@pytest.mark.parametrize("shrinkage", [0, "auto"])
@pytest.mark.parametrize("deg", [1, 2])
def test_the_common_classes_are_told_apart(deg, shrinkage):
    assert classified(deg=deg, shrinkage=shrinkage).errtst[0] < 0.03


@pytest.mark.parametrize("shrinkage", [0, 0.1])
@pytest.mark.parametrize("deg", [1, 2])
def test_literal_weighs_a_rare_class_by_its_pairs(deg, shrinkage):
    literal, usual = (classified(deg=deg, shrinkage=shrinkage, literal=k).hdl for k in (1, 0))
    assert literal.literal == 1
    assert not np.allclose(literal.DSF, usual.DSF)
