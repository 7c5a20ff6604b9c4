"""sfa1_step and sfa2_step are sfa_step for one kind of object each."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sfa_tk as tk

X = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=0)


def test_they_train_as_the_one_call_does():
    linear, expanded = tk.sfa1_create(3), tk.sfa2_create(3, 9, "PCA")
    tk.sfa1_step(linear, X, "preprocessing")
    tk.sfa1_step(linear, [], "sfa")
    for step in "preprocessing", "expansion":
        tk.sfa2_step(expanded, X, step)
    tk.sfa2_step(expanded, [], "sfa", "GENEIG")
    assert_allclose(linear.SF, tk.sfa1(X)[1].SF)
    assert_allclose(expanded.DSF, tk.sfa2(X, "GENEIG")[1].DSF)


def test_each_refuses_the_other_kind():
    with pytest.raises(ValueError, match="Use sfa2_step"):
        tk.sfa1_step(tk.sfa2_create(3, 2), X, "preprocessing")
    with pytest.raises(ValueError, match="Use sfa1_step"):
        tk.sfa2_step(tk.sfa1_create(2), X, "preprocessing")
