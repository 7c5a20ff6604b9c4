"""Fixtures for the cross-checks against Octave; reference_mat/README.md shows their use."""

import os
import shutil
import zlib
from collections import defaultdict
from importlib.util import find_spec

import numpy as np
import pytest
from octave_reference import REFERENCE_MAT, Live, Recorder, Replay, path_in, read_tapes, write_tapes

HOW_TO_GET_OCTAVE = (
    "needs GNU Octave and oct2py: install Octave (apt install octave, brew install octave, "
    "or https://octave.org/download), then pip install oct2py"
)


def switched_on(variable):
    return os.environ.get(variable) == "1"


def pytest_configure(config):
    config.addinivalue_line("markers", "live: runs Octave")
    config.addinivalue_line("markers", "recorded: replays what Octave answered earlier")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "octave" in getattr(item, "fixturenames", ()):
            item.add_marker("live")


@pytest.fixture(scope="session")
def octave(tmp_path_factory):
    """One oct2py session, with the folders of reference_mat/ on its path."""
    if not (find_spec("oct2py") and shutil.which(os.environ.get("OCTAVE_EXECUTABLE", "octave"))):
        if switched_on("SFA_TK_REQUIRE_OCTAVE") or switched_on("SFA_TK_RECORD"):
            pytest.fail(f"This run {HOW_TO_GET_OCTAVE}", pytrace=False)
        pytest.skip(HOW_TO_GET_OCTAVE)
    # The import starts Octave and pastes the working directory into a command, quotes and all.
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("octave"))
        from oct2py import octave as session

    for folder in sorted({file.parent for file in REFERENCE_MAT.glob("*/*.m")}):
        session.feval("addpath", path_in(session, folder), nout=0)
    yield session
    session.exit()


@pytest.fixture(scope="module")
def tapes(request):
    """The recordings of one test file, by test name."""
    path = REFERENCE_MAT / "octave_outputs" / f"{request.path.stem}.mat"
    if not switched_on("SFA_TK_RECORD"):
        yield read_tapes(path)
        return
    if "PYTEST_XDIST_WORKER" in os.environ:
        pytest.fail("Record without -n: the workers would overwrite one another.", pytrace=False)
    recorded = defaultdict(list)
    yield recorded
    if recorded:
        write_tapes(path, recorded)


@pytest.fixture(
    params=[pytest.param(mode, marks=getattr(pytest.mark, mode)) for mode in ("recorded", "live")]
)
def reference(request):
    """The reference implementation; a test that takes it runs twice, recorded and live."""
    name = request.node.name
    if request.param == "live":
        seed = [int(os.environ.get("SFA_TK_SEED", "1")), zlib.crc32(name.encode())]
        return Live(request.getfixturevalue("octave"), np.random.default_rng(seed))
    tapes = request.getfixturevalue("tapes")
    if switched_on("SFA_TK_RECORD"):
        # One seed for all, so that tests which draw alike share their stored inputs.
        return Recorder(request.getfixturevalue("octave"), np.random.default_rng(0), tapes[name])
    return Replay(tapes.get(name, []))


@pytest.fixture
def short_batches(monkeypatch):
    """Let a few thousand rows pass through several batches of a stream."""
    monkeypatch.setattr("sfa_tk.core.engine.stream._BATCH_CELLS", 8000)
    monkeypatch.setattr("sfa_tk.core.inputs.views._JOINED_CELLS", 1000)
