"""res.y and res.ytst cost nothing until they are read, and are then what they always are."""

import pickle
import tracemalloc

import pytest
from naive import blobs
from numpy.testing import assert_allclose, assert_array_equal

from sfa_tk import sfa_classify, sfa_clear, sfa_execute, sfaClassPredict
from sfa_tk.classify.private import result

QUIET = {"verbose": 0}


@pytest.fixture
def always_deferred(monkeypatch):
    monkeypatch.setattr(result, "_EAGER_CELLS", 0)


def test_default_settings_hold_no_expansion():
    x, labels = blobs(150_000, 20, 3)
    tracemalloc.start()
    res = sfa_classify(x, labels, x, labels, QUIET)
    assert "150000 x 230" in repr(res)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 150_000 * 230 / 2
    assert_allclose(res.ytst[::999], sfa_execute(res.hdl, x[::999]), atol=1e-9)


@pytest.mark.parametrize("deg", [1, 2])
@pytest.mark.parametrize(
    "read",
    [
        lambda res: res.y,
        lambda res: res.get("y"),
        lambda res: res.pop("y"),
        lambda res: res.ytst,
        lambda res: dict(res)["y"],
        lambda res: {**res}["y"],
        lambda res: (res | {})["y"],
        lambda res: dict(res.items())["y"],
        lambda res: dict(zip(res, res.values()))["y"],
        lambda res: dict.get(res.copy(), "y"),
        lambda res: dict.get(pickle.loads(pickle.dumps(res)), "y"),
    ],
)
def test_every_way_of_reading(read, deg, monkeypatch):
    x, labels = blobs(300, 4, 3)
    eager = sfa_classify(x, labels, x, labels, {**QUIET, "deg": deg})
    monkeypatch.setattr(result, "_EAGER_CELLS", 0)
    res = sfa_classify(x, labels, x, labels, {**QUIET, "deg": deg})
    assert repr(res).count("computed when read") == 2
    assert_array_equal(res.predT, eager.predT)
    assert_allclose(read(res), eager.y, atol=1e-10)


@pytest.mark.usefixtures("always_deferred")
def test_the_handle_may_change_but_not_the_rows():
    x, labels = blobs(300, 4, 3)
    xtst = x.copy()
    res = sfa_classify(x, labels, xtst, labels, QUIET)
    expected = sfa_execute(res.hdl, x)
    res.hdl.SF[:] = 0
    sfa_clear(res.hdl)
    xtst[7, 1] += 0.01
    assert_allclose(res.y, expected, atol=1e-10)
    assert res.y is res.y
    with pytest.raises(ValueError, match="xtst was changed in place"):
        res["ytst"]


@pytest.mark.usefixtures("always_deferred")
def test_predicting_from_files(tmp_path):
    x, labels = blobs(300, 4, 3)
    opts = {**QUIET, **{f"{key}Filename": tmp_path / key for key in "sgx"}}
    hdl = sfa_classify(x, labels, None, None, opts).hdl
    assert_allclose(sfaClassPredict(x, None, opts).ytst, sfa_execute(hdl, x), atol=1e-10)
