"""What is known about a file before it is read: its purpose, the options, and the training file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.matlab.arguments import is_nothing

FILE_KEYS = "label", "group", "ignore", "keep", "missing", "sheet", "encoding", "decimal", "header"
"""The keys of `pars` that concern files."""


class Goal(Enum):
    """What a file is read for."""

    CLASSES = "rows with a class label"
    TARGETS = "rows with numbers to predict"
    ROWS = "rows that a model maps one by one"
    LOG = "sensor values in the order of time"
    RECORDINGS = "the steps of one recording or several"


SEQUENCES = (Goal.LOG, Goal.RECORDINGS)
"""The goals for which the order of the rows matters."""


class Reading(NamedTuple):
    """The user's options. A column is given by its name, or by its number from 1."""

    label: Sequence[Any] = ()
    """The column of classes, or the columns of numeric targets."""
    group: Sequence[Any] = ()
    time: Sequence[Any] = ()
    recording: Sequence[Any] = ()
    sensor: Sequence[Any] = ()
    """The columns that name the sensor, in a table with one reading in each row."""
    category: Sequence[Any] = ()
    """Columns whose numbers are codes of categories."""
    ignore: Sequence[Any] = ()
    keep: Sequence[Any] = ()
    missing: Sequence[str] = ()
    """Marks of a missing value. With "none" among them, no further ones are looked for."""
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    """The order of day, month and year: "dmy", "mdy" or "ymd"."""
    header: str | None = None
    """Whether a first row that could be data is the header: "yes" or "no"."""
    strict: bool = False
    """Refuse gaps and categories, which the toolkit's functions cannot take."""

    def option(self, name: str) -> str:
        """Return the name of an option as this user writes it."""
        return f"pars.{name}" if self.strict else f"--{name}"

    def with_defaults(self, options: Mapping[str, Any]) -> Reading:
        """Return the reading with these options, except where the user has given others."""
        return self._replace(**{k: value for k, value in options.items() if not getattr(self, k)})


class Precedent(NamedTuple):
    """How a model's training file was read, as plain data that JSON can hold.

    A later file is read in the same way, except where the options or its own values say
    otherwise. For a model that was not trained from a file, only the first fields are known.
    """

    names: Sequence[str] | None
    """Of the features, or None if the file had no header."""
    width: int
    """The number of features."""
    categories: Sequence[int] = ()
    """The indices of the features that are categories."""
    columns: Sequence[str] = ()
    """The names of all columns in the file, except row names."""
    roles: Mapping[str, Sequence[str]] = {}
    """The names of the columns that had each role."""
    ranges: Sequence[Sequence[float]] = ()
    """The lowest and the highest value of each feature, against which a new mark stands out."""
    marks: Sequence[Sequence[float]] = ()
    """For each feature, the values that were found to mark a gap."""
    options: Mapping[str, Any] = {}
    """The options that hold for later files too, unless they are given anew."""
    sheet: str | int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    values: Sequence[str] = ()
    """The columns of a long table that held the readings."""
    step: float | None = None
    """The time between the rows that were made from a long table."""


def reading_from(pars: Mapping[str, Any]) -> Reading:
    """Return the settings in `pars` that concern files."""
    given = {key: pars[key] for key in FILE_KEYS if not is_nothing(pars[key])}
    for key in given.keys() & {"label", "group", "ignore", "keep", "missing"}:
        given[key] = np.array(given[key], dtype=object).ravel().tolist()
    if given.get("header", "no") not in ("yes", "no"):
        raise ValueError(f"pars.header must be 'yes' or 'no', not {given['header']!r}.")
    given["missing"] = [str(mark) for mark in given.get("missing", ())]
    return Reading(**given, strict=True)
