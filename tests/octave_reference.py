"""Three stand-ins for the Octave reference with one interface: live, recording and replaying.

A tape is the list of what one test drew and what Octave answered, in order. The tapes of a test
file share a MAT file, in which `index` (JSON) names the arrays and equal arrays are stored once.
"""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat, savemat

REFERENCE_MAT = Path(__file__).resolve().parents[1] / "reference_mat"
RECORD_COMMAND = "SFA_TK_RECORD=1 python -m pytest -m recorded"


def path_in(session, path):
    """Return a path as an argument for the next `session.feval`.

    It travels as bytes, since Octave 7 cuts short the non-ASCII strings that SciPy writes.
    """
    session.feval("char", list(os.fsencode(path)), store_as="path_argument")
    return session.get_pointer("path_argument")


class Live:
    def __init__(self, session, rng):
        self._session = session
        self._rng = rng

    def draw(self, make, *args, **kwargs):
        """Return ``make(rng, *args, **kwargs)``: numeric arrays, or tuples or dicts of them."""
        return make(self._rng, *args, **kwargs)

    def call(self, function, *args, nout=1):
        """Return the outputs of an Octave function; several come as a tuple.

        Going in, 1-D arrays and lists of numbers are rows, tuples cell arrays, dicts structs and
        integers doubles. Coming out, scalars are floats, structs dicts and matrices 2-D arrays.
        """
        return _plain(self._session.feval(function, *args, nout=nout))


class Recorder(Live):
    def __init__(self, session, rng, tape):
        super().__init__(session, rng)
        self._tape = tape

    def draw(self, make, *args, **kwargs):
        return self._keep([make.__name__, args, kwargs], super().draw(make, *args, **kwargs))

    def call(self, function, *args, nout=1):
        return self._keep([function, args, nout], super().call(function, *args, nout=nout))

    def _keep(self, question, answer):
        self._tape.append({"question": _outline(question), "answer": _plain(answer)})
        return answer


class Replay:
    def __init__(self, tape):
        self._entries = iter(tape)

    def draw(self, make, *args, **kwargs):
        return self._answer([make.__name__, args, kwargs])

    def call(self, function, *args, nout=1):
        return self._answer([function, args, nout])

    def _answer(self, question):
        entry = next(self._entries, None)
        if entry is None or _outline(question) != pytest.approx(entry["question"], nan_ok=True):
            pytest.fail(
                f"No recording of {question[0]} with these arguments. Run: {RECORD_COMMAND}"
            )
        return _plain(entry["answer"])


def _plain(value):
    """Return a deep copy made of dicts, tuples, arrays, numbers and strings."""
    if isinstance(value, dict):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray):
        return tuple(map(_plain, value.flat)) if value.dtype == object else value.copy()
    if isinstance(value, list) and not value:
        return np.zeros((0, 0))  # oct2py's [], which as a tuple would go back as a cell array
    if isinstance(value, (tuple, list)):
        return tuple(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


def _outline(value):
    """Return a few words and numbers that change with the value, but not with its rounding."""
    if isinstance(value, dict):
        return _outline(sorted(value.items()))
    if isinstance(value, (tuple, list)):
        return [part for entry in value for part in _outline(entry)]
    if isinstance(value, np.ndarray):
        weights = np.linspace(1, 2, value.size)
        return [*value.shape, float(np.abs(value.ravel()) @ weights)]
    return [_plain(value)]


def write_tapes(path, tapes):
    arrays = {}

    def store(array):
        name = "a" + hashlib.sha256(array.tobytes()).hexdigest()[:16] + array.dtype.name
        arrays[name] = array.ravel()
        return {"__array__": name, "shape": array.shape, "dtype": array.dtype.name}

    index = json.dumps(tapes, default=store, sort_keys=True)
    # The header of a MAT file holds the time, so an unchanged file is left alone.
    if not path.exists() or loadmat(path)["index"].item() != index:
        path.parent.mkdir(exist_ok=True)
        savemat(path, {"index": index, **arrays}, do_compression=True)


def read_tapes(path):
    if not path.exists():
        return {}
    variables = loadmat(path)

    def restore(entry):
        if "__array__" not in entry:
            return entry
        return variables[entry["__array__"]].astype(entry["dtype"]).reshape(entry["shape"])

    return json.loads(variables["index"].item(), object_hook=restore)
