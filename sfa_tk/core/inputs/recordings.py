"""Users' recordings as checked arrays of time x channels, without padding or missing samples."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.core.inputs.clock import SharedTimes, in_time_order
from sfa_tk.core.inputs.frames import column_labels, column_names, column_order, is_frame
from sfa_tk.core.inputs.missing import blanked
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.tables import as_real, as_table
from sfa_tk.core.inputs.times import index_times
from sfa_tk.core.inputs.views import Array

# The squares of larger values could overflow when they are added up.
_LARGEST = 1e100
# Up to 7 columns are plausible as channels, however short the recordings are.
_FEW_CHANNELS = 7
# The order of the axes shows in a few recordings as well as in all.
_INSPECTED = 50


class CheckedRecordings(NamedTuple):
    """Recordings that share their channels."""

    arrays: list[Array]
    """Each of shape (steps, channels), and finite once they are `filled`."""
    labels: list[Any] | None
    """The labels of the channels, if the recordings were data frames."""

    @property
    def channels(self) -> int:
        """The number of channels."""
        return self.arrays[0].shape[1]

    @property
    def names(self) -> list[str]:
        """The labels as text."""
        return [*map(str, self.labels or ())]

    def filled(self, name: str, marks: Array | None = None) -> CheckedRecordings:
        """Drop the padding, and interpolate NaN and the `marks` that `missing_marks` has found."""
        arrays = (
            one if marks is None or not len(marks) else blanked(marks, one) for one in self.arrays
        )
        return self._replace(arrays=[_filled(one, f"{name}[{i}]") for i, one in enumerate(arrays)])


def as_recordings(x: Any, name: str) -> CheckedRecordings:
    """Check recordings as `with_gaps` does, drop their padding and fill in their NaN."""
    return with_gaps(x, name).filled(name)


def with_gaps(
    x: Any,
    name: str,
    channels: int | None = None,
    names: Sequence[str] | None = None,
    by_time: bool = True,
) -> CheckedRecordings:
    """Check recordings, and put their steps and channels in order. NaN stays.

    Parameters
    ----------
    x : sequence of array_like or of data frames, 3-D array, or 2-D table
        Recordings of time x channels. A row of a table is a recording of one channel.
    name : str
        What error messages call `x`.
    channels : int, optional
        The number of channels that the recordings must have.
    names : sequence of str, optional
        The channels that data frames must have. Without `channels`, they are those of the first.
    by_time : bool
        Put the steps of a recording with a time index in the order of `in_time_order`.

    Returns
    -------
    CheckedRecordings
        Views of `x` where possible.
    """
    items = _items(x, name)
    labels = column_labels(items[0]) if channels is None else None
    names = [*map(str, labels or names or ())]
    arrays = [_as_array(item, f"{name}[{i}]", names, by_time) for i, item in enumerate(items)]
    _require_channels(arrays, name, channels)
    # Numbered columns may as well be the steps of a transposed array.
    if channels is None and all(map(str.isdigit, names)) and np.ndim(items[0]) == 2:
        _require_time_first(arrays, name)
    return CheckedRecordings(arrays, labels)


def _items(x: Any, name: str) -> list[Any]:
    if hasattr(x, "toarray") or hasattr(x, "__array__"):
        # A column of objects, such as a MATLAB cell array, holds one recording in each.
        cells = np.asarray(x)
        boxed = cells.dtype == object and cells.size and np.ndim(cells.flat[0])
        if boxed and cells.size in cells.shape:
            x = cells.ravel()
        else:
            x = as_table(x, name)[:] if is_frame(x) else np.atleast_1d(as_real(x, name))
    if not isinstance(x, Iterable) or isinstance(x, (str, Mapping)):
        raise ValueError(
            f"{name} must be a list or an array of recordings, not {type(x).__name__}."
        )
    items = list(x)
    if not items:
        raise ValueError(f"{name} is empty. Pass at least one recording.")
    return items


def _as_array(item: Any, name: str, names: list[str], by_time: bool) -> Array:
    array = as_table(item, name)[:] if is_frame(item) else as_real(item, name)
    if array.ndim not in (1, 2) or not array.size:
        raise ValueError(
            f"{name} has shape {array.shape}, but a recording is time x channels, with one step "
            "or more. Pass a list of such recordings, and a single one as [recording]."
        )
    array = array.reshape(len(array), -1)
    own = column_names(item) if names else None
    if own and own != names:
        array = array[:, column_order(own, names, name)]
    times = index_times(item) if by_time else None
    if times is None:
        return array
    try:
        order = in_time_order(Source(array, name, times=times))[1]
    except SharedTimes as error:
        raise ValueError(
            f"Many steps of {name}, such as step {error.row + 1}, share their time with others and "
            "do not continue them. Split it by source, or pass its values to keep their order."
        ) from None
    return array if order is None else array[order]


def _require_channels(arrays: list[Array], name: str, channels: int | None) -> None:
    expected = channels or arrays[0].shape[1]
    wrong = next((i for i, array in enumerate(arrays) if array.shape[1] != expected), None)
    if wrong is None:
        return
    steps, found = arrays[wrong].shape
    alike = all(len(array) == steps for array in arrays)
    if alike and found == 1 and channels:
        remedy = "Pass recordings of time x channels, and a single one as [recording]."
    elif alike and channels in (None, steps):
        remedy = _transpose(name)
    else:
        remedy = "Give every recording the same channels."
    raise ValueError(
        f"{name}[{wrong}] has {steps} step(s) of {found} channel(s), but "
        f"{'the model' if channels else f'{name}[0]'} has {expected} channel(s). {remedy}"
    )


def _require_time_first(arrays: list[Array], name: str) -> None:
    """Refuse more channels than steps, unless the values are clearly smoother along the steps."""
    steps, channels = arrays[0].shape
    if channels <= max(steps, _FEW_CHANNELS) or any(len(array) != steps for array in arrays):
        return
    some = np.array(arrays[:_INSPECTED], dtype=np.float64)
    some[~np.isfinite(some)] = np.nan
    down, across = (np.abs(np.diff(some, axis=axis)) for axis in (1, 2))
    if steps == 1 or np.nansum(down) / down.size > np.nansum(across) / across.size / 2:
        raise ValueError(
            f"The recordings in {name} have {steps} step(s) of {channels} channels. "
            f"{_transpose(name)} If the order is right, pass data frames with named columns."
        )


def _transpose(name: str) -> str:
    return (
        "They look like channels x time, the order of aeon and sktime. "
        f"Pass time x channels: [recording.T for recording in {name}]."
    )


def _filled(array: Array, name: str) -> Array:
    if float(np.abs(array).max()) <= _LARGEST:
        return array
    array = array.astype(np.float64)
    if (np.abs(array) > _LARGEST).any():
        step, channel = np.argwhere(np.abs(array) > _LARGEST)[0]
        raise ValueError(
            f"{name} contains {array[step, channel]} at step {step + 1}, channel {channel + 1}. "
            "Write a missing sample as NaN."
        )
    known = ~np.isnan(array)
    if not known.any(axis=0).all():
        raise ValueError(
            f"Channel {known.any(axis=0).argmin() + 1} of {name} holds only NaN or marks. "
            "Leave out that recording, or that channel of every recording."
        )
    first, last = np.flatnonzero(known.any(axis=1))[[0, -1]]
    steps = np.arange(first, last + 1)
    return np.column_stack(
        [
            np.interp(steps, np.flatnonzero(has), values[has])
            for values, has in zip(array.T, known.T)
        ]
    )
