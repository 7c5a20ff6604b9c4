"""Finding the columns of a training file again in a later one."""

from __future__ import annotations

from sfa_tk.core.inputs.frames import column_order
from sfa_tk.readers.columns import Column, Kind, Role, why_no_measurement
from sfa_tk.readers.reading import SEQUENCES, Goal, Precedent
from sfa_tk.readers.table import Table

_LASTING_ROLES = (Role.LABEL, Role.GROUP, Role.TIME, Role.RECORDING, Role.SENSOR, Role.IGNORED)


def repeat_roles(table: Table, precedent: Precedent) -> None:
    """Give the roles of the training file to the columns that are there again and still free."""
    counterparts = _counterparts(table, precedent)

    def again(role: Role) -> list[Column]:
        names = precedent.roles.get(role.value, ())
        found = [counterparts[name] for name in names if name in counterparts]
        # Part of a clock is no clock, and part of a sensor's name is another sensor's.
        whole = len(found) == len(names) or role not in (Role.TIME, Role.SENSOR)
        return [c for c in found if c in free] if whole else []

    free = {column for column in table.free() if not column.kept}
    for role in _LASTING_ROLES:
        # Groups serve training, except in a log, where they part the sequences.
        unwanted = role is Role.GROUP and table.goal is not Goal.LOG
        if not (unwanted or (table.having(role) and role is not Role.IGNORED)):
            table.assign(again(role), role)
    if table.goal is Goal.CLASSES and table.reading.strict and not table.having(Role.LABEL):
        [name], count = precedent.roles[Role.LABEL.value], len(precedent.columns)
        raise table.error(
            None,
            f"there is no label column {name!r}, as in the training file. For rows without "
            "labels, pass the file to sfaClassPredict."
            if table.has_header and precedent.names
            else f"there are {len(table.columns)} columns, but the training file has {count}. "
            "Give both files the same columns, labels included.",
        )
    if not table.having(Role.SENSOR):
        by_place = [] if table.has_header and precedent.names else again(Role.FEATURE)
        assign_features(table, precedent, by_place)


def assign_features(table: Table, precedent: Precedent, by_place: list[Column]) -> None:
    """Find a model's features: by name if both sides have names, and else in their order."""
    if precedent.names and (table.has_header or table.having(Role.SENSOR)):
        # A name in another letter case counts as the model's, unless that is there too.
        spelt = {column: name for name in precedent.names for column in table.called(name)}
        given = [spelt.get(column, column.name) for column in table.columns]
        order = column_order(given, precedent.names, table.sheet.place, others=True)
        features = [table.columns[index] for index in order]
    else:
        features = by_place if len(by_place) == precedent.width else _in_order(table, precedent)
    for index, column in enumerate(features):
        column.kind = Kind.TEXT if index in precedent.categories else Kind.NUMBER
    table.assign(features, Role.FEATURE)


def _counterparts(table: Table, precedent: Precedent) -> dict[str, Column]:
    """Return the columns by their names in the training file."""
    if table.has_header and precedent.names:
        found = {name: table.called(name) for name in precedent.columns}
        return {name: columns[0] for name, columns in found.items() if len(columns) == 1}
    ours = [column for column in table.columns if why_no_measurement(column) != "row names"]
    counterparts = dict(zip(precedent.columns, ours))
    if not len(ours) == len(precedent.columns) == len(counterparts):
        return {}
    # The number of columns also stays the same if the labels are gone and IDs have come.
    features = (counterparts[name] for name in precedent.roles[Role.FEATURE.value])
    needs_labels = table.reading.strict and table.goal is Goal.CLASSES
    return counterparts if needs_labels or not any(map(why_no_measurement, features)) else {}


def _in_order(table: Table, precedent: Precedent) -> list[Column]:
    kinds = (Kind.NUMBER, Kind.TEXT) if precedent.categories else (Kind.NUMBER,)
    possible = [column for column in table.free() if column.kind in kinds and not column.unnamed]
    measured = [column for column in possible if not why_no_measurement(column)]
    # One column too many may be a clock without a name, if it is the first and rises.
    first = (measured or table.columns)[0].sample_values
    timed = table.goal in SEQUENCES and all(first[1:] > first[:-1])
    for columns in (possible, measured, measured[timed:]):
        if len(columns) == precedent.width:
            return columns
    raise table.error(
        None,
        f"there are {len(measured)} columns of measurements, but the model takes "
        f"{precedent.width}. Keep only those, in the order of training, or add headers to both.",
    )
