"""Schemas: tables of stable names, types and shapes, which write, read and check model files.

A `Table` has one row for each entry of a record. For example::

    MOMENTS = Table(
        Entry("weight", Number(positive=True), "n"),
        Entry("mean", Floats("dim")),
        Entry("scatter", Floats("dim", "dim")),
        build=Moments,
    )

Writing takes each entry from the Python field that its row names. Reading checks each entry, and
passes the values to `build` under the names of those fields.

A *dimension* is a number, a name, or a product such as ``"2 * columns"``. A name stands for an
earlier count or `Size`. A new name takes its length from the first array that has it, and keeps
it to the end of its table. What is *known* to a row is every name and entry above it, in its own
table and in those around it.
"""

# ruff: noqa: D102 - Type and Row describe the methods that all types and rows share
from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from sfa_tk.core.inputs.checks import as_choice, as_count, as_number, as_switch
from sfa_tk.core.inputs.views import Array

FORMAT_VERSION = 3
Known = dict[str, Any]
Record = dict[str, Any]
Dimension = int | str


def require(holds: Any, name: str, demand: str) -> None:
    """Refuse an entry that does not meet a demand, such as ``"be positive"``."""
    if not holds:
        raise ValueError(f"{name} must {demand}")


def _size(dimension: float | str, known: Known) -> float:
    if not isinstance(dimension, str):
        return dimension
    factors = dimension.split(" * ")
    return math.prod(int(factor) if factor.isdigit() else known[factor] for factor in factors)


def _require_shape(
    shape: tuple[int, ...], dimensions: tuple[Dimension, ...], path: str, known: Known, least: int
) -> None:
    """Compare a shape with its dimensions, of which new names take any length from `least`."""
    for length, dimension in zip(shape, dimensions):
        if isinstance(dimension, str) and dimension.isidentifier():
            known.setdefault(dimension, max(length, least))
    if len(shape) != len(dimensions) or shape != tuple(_size(d, known) for d in dimensions):
        raise ValueError(f"{path} has shape {shape}, which does not fit the other entries")


class Type:
    """What an entry may hold."""

    def stored(self, value: Any, known: Known) -> Any:
        """Return a Python value as plain data: numbers, text, arrays, lists and records."""
        return value

    def loaded(self, value: Any, path: str, known: Known) -> Any:
        """Undo `stored`, or raise an error that calls the entry `path`."""
        raise NotImplementedError


@dataclass
class Count(Type):
    """A whole number from `low` to `high`. Later rows may use it as a dimension."""

    low: int = 1
    high: float | str = math.inf

    def loaded(self, value: Any, path: str, known: Known) -> int:
        return as_count(value, path, self.low, _size(self.high, known))


class Version(Type):
    """The version of the format. A file that a later release wrote is refused."""

    def loaded(self, value: Any, path: str, known: Known) -> int:
        version = as_count(value, path)
        if version > FORMAT_VERSION:
            raise ValueError(
                f"it has the newer format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade sfa_tk"
            )
        return version


@dataclass
class Number(Type):
    """A finite number from `low` to `high`, and above 0 if it is `positive`."""

    low: float = 0.0
    high: float = math.inf
    positive: bool = False

    def loaded(self, value: Any, path: str, known: Known) -> float:
        number = as_number(value, path, self.low, self.high)
        require(number > 0 or not self.positive, path, "be above 0")
        return number


class Switch(Type):
    """True or False."""

    def loaded(self, value: Any, path: str, known: Known) -> bool:
        return as_switch(value, path)


class Text(Type):
    """Any string or, if some are `allowed`, one of those."""

    def __init__(self, *allowed: str) -> None:
        self.allowed = allowed

    def loaded(self, value: Any, path: str, known: Known) -> str:
        require(self.allowed or isinstance(value, str), path, "be text")
        return as_choice(value, path, self.allowed) if self.allowed else value


class Values(Type):
    """An array with one of the dtype `kinds`. New dimensions may be 0 only if it may be `empty`."""

    def __init__(self, *shape: Dimension, kinds: str = "fiubU", empty: bool = False) -> None:
        self.shape, self.kinds, self.empty = shape, kinds, empty

    def loaded(self, value: Any, path: str, known: Known) -> Array:
        is_array = isinstance(value, np.ndarray) and value.dtype.kind in self.kinds
        require(is_array, path, "be an array of another type")
        _require_shape(value.shape, self.shape, path, known, least=0 if self.empty else 1)
        return value


class Floats(Values):
    """An array of finite numbers, which is loaded as `dtype`. With `gaps`, it may hold NaN."""

    def __init__(
        self, *shape: Dimension, gaps: bool = False, empty: bool = False, dtype: Any = np.float64
    ) -> None:
        super().__init__(*shape, kinds="f", empty=empty)
        self.gaps, self.dtype = gaps, dtype

    def loaded(self, value: Any, path: str, known: Known) -> Array:
        array = super().loaded(value, path, known).astype(self.dtype, copy=False)
        finite = not np.isinf(array).any() if self.gaps else np.isfinite(array).all()
        require(finite, path, "hold finite numbers")
        return array


class Classes(Values):
    """Sorted class labels."""

    def loaded(self, value: Any, path: str, known: Known) -> Array:
        classes = super().loaded(value, path, known)
        in_order = len(classes) > 1 and (classes[1:] > classes[:-1]).all()
        require(in_order, path, "hold two labels or more, distinct and sorted")
        return classes


@dataclass
class Nullable(Type):
    """A value of another type, or null, which stands for `null`: None or NaN."""

    type: Type
    null: float | None = None

    def stored(self, value: Any, known: Known) -> Any:
        is_null = value is None or (self.null is not None and math.isnan(value))
        return None if is_null else self.type.stored(value, known)

    def loaded(self, value: Any, path: str, known: Known) -> Any:
        return self.null if value is None else self.type.loaded(value, path, known)


@dataclass
class ListOf(Type):
    """A list of `length` values of one type. Without a `length`, it has at least `least`."""

    type: Type
    length: Dimension | None = None
    least: int = 1

    def stored(self, value: Any, known: Known) -> list[Any]:
        return [self.type.stored(item, known) for item in value]

    def loaded(self, value: Any, path: str, known: Known) -> list[Any]:
        require(isinstance(value, list), path, "be a list")
        length = max(len(value), self.least) if self.length is None else self.length
        _require_shape((len(value),), (length,), path, known, self.least)
        # The dimensions that one item names do not bind the next.
        return [self.type.loaded(item, f"{path}/{i}", known.copy()) for i, item in enumerate(value)]


class Row:
    """A line of a table."""

    def write(self, source: Any, record: Record, known: Known) -> None:
        """Put what the row stores of the Python object `source` into `record`."""

    def read(self, record: Record, path: str, fields: Record, known: Known) -> None:
        """Check what the row stored in the `record` at `path`, and put it into `fields`."""


@dataclass
class Entry(Row):
    """The entry `name` of a record, which holds the Python field of that name, or `field`.

    The files before format `since` lack it, and get the value `older`. That may be a function of
    what is known. An `optional` entry may be absent, from the file and from a dict of fields alike.
    """

    name: str
    type: Type
    field: str | None = None
    _: KW_ONLY
    since: int = 0
    older: Any = None
    optional: bool = False

    def write(self, source: Any, record: Record, known: Known) -> None:
        if self.optional and (self.field or self.name) not in source:
            return
        value = _field(source, self.field or self.name)
        record[self.name] = self.type.stored(value, known)
        known[self.name] = value

    def read(self, record: Record, path: str, fields: Record, known: Known) -> None:
        if self.since and known["format_version"] < self.since:
            value = self.older(known) if callable(self.older) else self.older
        elif self.name in record:
            value = self.type.loaded(record[self.name], path + self.name, known)
        elif self.optional:
            return
        else:
            raise KeyError(path + self.name)
        fields[self.field or self.name] = known[self.name] = value


@dataclass
class Part(Row):
    """A Python field with a table of its own, whose entries stand among the others."""

    field: str
    table: Table

    def write(self, source: Any, record: Record, known: Known) -> None:
        record.update(self.table.record_of(_field(source, self.field), known))

    def read(self, record: Record, path: str, fields: Record, known: Known) -> None:
        fields[self.field] = self.table.object_of(record, path, known)


class When(Row):
    """Rows that apply only if a `condition` on the known entries holds."""

    def __init__(self, condition: Callable[[Known], Any], *rows: Row) -> None:
        self.condition, self.rows = condition, rows

    def write(self, source: Any, record: Record, known: Known) -> None:
        for row in self.rows if self.condition(known) else ():
            row.write(source, record, known)

    def read(self, record: Record, path: str, fields: Record, known: Known) -> None:
        for row in self.rows if self.condition(known) else ():
            row.read(record, path, fields, known)


@dataclass
class Size(Row):
    """A dimension that follows from what is known. It is not stored."""

    name: str
    value: Callable[[Known], int] | Dimension

    def read(self, record: Record, path: str, fields: Record, known: Known) -> None:
        known[self.name] = self.value(known) if callable(self.value) else _size(self.value, known)


@dataclass
class Require(Row):
    """A check beyond type and shape. If it fails, the message is "`name` must `demand`"."""

    name: str
    demand: str
    holds: Callable[[Known], Any]

    def read(self, record: Record, path: str, fields: Record, known: Known) -> None:
        require(self.holds(known), path + self.name, self.demand)


class Table(Type):
    """A record of named entries, and the Python object that it stands for.

    Parameters
    ----------
    *rows : Entry, Part, When, Size or Require
        They are written, read and checked in this order.
    build : callable, default=dict
        Makes the object, given its fields as keywords.
    split : callable, optional
        Returns the fields of an object as a dict. By default, they are its attributes.
    """

    def __init__(
        self,
        *rows: Row,
        build: Callable[..., Any] = dict,
        split: Callable[[Any], Any] = lambda value: value,
    ) -> None:
        self.rows, self.build, self.split = rows, build, split

    def stored(self, value: Any, known: Known) -> Record:
        return self.record_of(value, known.copy())

    def loaded(self, value: Any, path: str, known: Known) -> Any:
        require(isinstance(value, dict), path or "the file", "hold named entries")
        return self.object_of(value, path and f"{path}/", known.copy())

    def record_of(self, value: Any, known: Known) -> Record:
        """Return the entries of an object, and add them to what is known."""
        source = self.split(value)
        record: Record = {}
        for row in self.rows:
            row.write(source, record, known)
        return record

    def object_of(self, record: Record, path: str, known: Known) -> Any:
        """Undo `record_of`. Error messages put `path` before the name of an entry."""
        fields: Record = {}
        for row in self.rows:
            row.read(record, path, fields, known)
        return self.build(**fields)


def _field(source: Any, name: str) -> Any:
    return source[name] if isinstance(source, Mapping) else getattr(source, name)
