"""What a user may say about a file, through `pars` or on the command line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.matlab.arguments import is_nothing


class Reading(NamedTuple):
    """How to read a file. A column is given by its name, or by its number from 1."""

    label: Any = None
    group: Any = None
    time: Sequence[Any] = ()
    recording: Sequence[Any] = ()
    ignore: Sequence[Any] = ()
    keep: Sequence[Any] = ()
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    """The order of day, month and year: "dmy", "mdy" or "ymd"."""
    header: str | None = None
    """Whether a first row that holds only numbers is the header: "yes" or "no"."""
    missing: Sequence[str] = ()
    """Further marks of a missing value."""
    find_group: bool = False
    """Whether a column of people, or of other repeated IDs, is taken for `group`."""
    prefix: str = "pars."
    """What stands before an option's name in a message."""

    @property
    def can_answer(self) -> bool:
        """Whether the user can set `missing` and `header`, which only the command has."""
        return self.prefix == "--"


def reading_from(pars: Mapping[str, Any]) -> Reading:
    """Return the settings in `pars` that concern files."""
    given = {key: pars[key] for key in FILE_KEYS if not is_nothing(pars[key])}
    for key in given.keys() & {"ignore", "keep"}:
        given[key] = np.array(given[key], dtype=object).ravel().tolist()
    return Reading(**given)


FILE_KEYS = ("label", "group", "ignore", "keep", "sheet", "encoding", "decimal")
