"""Recording, replaying and skipping: the cross-checks are only as good as these."""

import os
import subprocess
import sys

import numpy as np
import pytest
from octave_reference import Recorder, Replay, read_tapes, write_tapes


class EchoSession:
    def feval(self, function, *args, nout):
        return list(args)


def noise(rng, rows):
    return {"x": rng.standard_normal((rows, 2)), "labels": rng.integers(3, size=rows)}


@pytest.fixture
def recording(tmp_path):
    """What was drawn while recording, and a replay of that recording from its file."""
    tape = []
    recorder = Recorder(EchoSession(), np.random.default_rng(), tape)
    drawn = recorder.draw(noise, 5)
    recorder.call("echo", drawn["x"], "text", 2.5, nout=3)
    write_tapes(tmp_path / "tapes.mat", {"test": tape})
    return drawn, Replay(read_tapes(tmp_path / "tapes.mat")["test"])


def test_a_replay_returns_inputs_and_outputs_exactly(recording):
    drawn, replay = recording
    again = replay.draw(noise, 5)
    np.testing.assert_equal(again, drawn)
    assert again["labels"].dtype == drawn["labels"].dtype
    answer = replay.call("echo", again["x"] * (1 + 1e-12), "text", 2.5, nout=3)
    np.testing.assert_equal(answer, (drawn["x"], "text", 2.5))


@pytest.mark.parametrize("changed", ["function", "array", "text", "number"])
def test_a_replay_refuses_another_question(recording, changed):
    _, replay = recording
    x = replay.draw(noise, 5)["x"]
    asked = {"function": "echo", "array": x, "text": "text", "number": 2.5}
    other = {"function": "sort", "array": x[::-1], "text": "word", "number": 2.6}
    with pytest.raises(pytest.fail.Exception, match="SFA_TK_RECORD=1"):
        replay.call(*{**asked, changed: other[changed]}.values(), nout=3)


def test_a_missing_recording_fails():
    with pytest.raises(pytest.fail.Exception, match="SFA_TK_RECORD=1"):
        Replay([]).call("sort", 1)


def test_octave_sorts(reference):
    x = reference.draw(noise, 5)["x"]
    values, order = reference.call("sort", x, nout=2)
    np.testing.assert_array_equal(values, np.sort(x, axis=0))
    np.testing.assert_array_equal(order - 1, np.argsort(x, axis=0))


@pytest.mark.parametrize(("require", "summary"), [("0", "1 skipped"), ("1", "1 error")])
def test_without_octave_only_the_live_half_is_lost(tmp_path, require, summary):
    environment = {
        **os.environ,
        "OCTAVE_EXECUTABLE": str(tmp_path / "no-octave"),
        "PYTEST_ADDOPTS": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "SFA_TK_RECORD": "0",
        "SFA_TK_REQUIRE_OCTAVE": require,
    }
    command = [sys.executable, "-m", "pytest", "--color=no", f"{__file__}::test_octave_sorts"]
    output = subprocess.run(command, env=environment, capture_output=True, text=True).stdout
    assert f"1 passed, {summary}" in output
    assert "apt install octave" in output
