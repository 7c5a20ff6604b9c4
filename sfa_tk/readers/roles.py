"""Giving each column its role: from the options, from the training file, and from its values."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded
from sfa_tk.readers.clocks import find_clock, repeats_clock
from sfa_tk.readers.columns import (
    PEOPLE,
    Column,
    Kind,
    Role,
    are_distinct,
    runs,
    why_no_measurement,
)
from sfa_tk.readers.labels import LABEL_NAMES, find_label, find_target
from sfa_tk.readers.matching import repeat_roles
from sfa_tk.readers.reading import SEQUENCES, Goal, Precedent
from sfa_tk.readers.table import Table, codes_of

_OPTIONS = {
    "label": Role.LABEL,
    "group": Role.GROUP,
    "time": Role.TIME,
    "recording": Role.RECORDING,
    "sensor": Role.SENSOR,
    "ignore": Role.IGNORED,
}
# A log's row is used only if it is complete, so a column that is half empty costs too many.
_MOST_MISSING = 0.5
# Fewer than ten IDs are more likely to number sites or conditions than specimens.
_SPECIMENS = 10
_TWIN = "the labels in another form"


def assign_known_roles(table: Table, precedent: Precedent | None) -> None:
    """Give the roles that the options, the training file and the first rows settle."""
    if table.reading.sensor and table.goal is not Goal.LOG:
        raise ValueError("--sensor applies only to logs. Give each sensor a column of its own.")
    for option, role in _OPTIONS.items():
        table.assign(table.named(option), role)
    for column in table.named("keep"):
        column.kept = True
        if column.kind is Kind.TIME or table.goal in SEQUENCES:
            column.kind = Kind.NUMBER
    for column in table.named("category"):
        column.kept, column.kind = True, Kind.TEXT
    if precedent:
        repeat_roles(table, precedent)
    learns_classes = table.goal is Goal.CLASSES and not precedent
    if table.goal is Goal.RECORDINGS or (learns_classes and not table.reading.strict):
        called = [c for c in table.free() if folded(c.name) in ("recording", "recording_id")]
        # A table with one row for each recording is an ordinary table.
        repeating = [c for c in called if 2 * len(set(c.sample)) <= len(c.sample)]
        table.assign([] if table.having(Role.RECORDING) else repeating[:1], Role.RECORDING)
    if table.goal in (Goal.CLASSES, Goal.TARGETS) and not (precedent or table.having(Role.LABEL)):
        table.assign([find_label(table) if learns_classes else find_target(table)], Role.LABEL)
    if table.goal is Goal.TARGETS:
        for column in table.having(Role.LABEL):
            column.kind = Kind.NUMBER
    elif len(table.having(Role.LABEL)) > 1:
        raise ValueError(f"Give {table.reading.option('label')} only one column of classes.")
    if learns_classes and table.having(Role.RECORDING):
        table.goal = Goal.RECORDINGS


def assign_by_values(table: Table, precedent: Precedent | None) -> None:
    """Find the clock, and set aside the columns that are no measurements."""
    table.groups, table.recordings = table.keys(Role.GROUP), table.keys(Role.RECORDING)
    keys = table.keys(Role.GROUP, Role.RECORDING, Role.SENSOR)
    find_clock(
        table, codes_of(keys, len(table.row_numbers)), precedent.dates if precedent else None
    )
    reasons = {column: _why_set_aside(table, column) for column in table.free() if not column.kept}
    if table.goal is not Goal.LOG and all(map(reasons.get, table.measured())):
        # A table's only numbers are measurements, even if they happen to count upwards.
        reasons = {c: why for c, why in reasons.items() if why != "row numbers" and not c.leads}
    for column in table.free():
        if why := reasons.get(column):
            table.assign([column], Role.UNUSED if why == "remarks" else Role.ID, why)
        elif table.having(Role.FEATURE):
            table.assign([column], Role.UNUSED, "not in the model")
        elif table.goal is Goal.RECORDINGS and folded(column.name) in LABEL_NAMES:
            table.assign([column], Role.UNUSED, "labels")
        elif table.goal in SEQUENCES and column.kind is not Kind.NUMBER:
            table.assign([column], Role.UNUSED, "text")


def _why_set_aside(table: Table, column: Column) -> str | None:
    """Return why a column is no measurement. Beside a log's clock, a name alone is no reason."""
    why, times = why_no_measurement(column), table.times
    if table.goal is not Goal.LOG or times is None or column.kind is not Kind.NUMBER:
        return why
    if repeats_clock(column, times):
        return why or "times"
    if why in ("IDs", "row names"):
        steps = np.diff(column.values)
        numbers_rows = runs(steps) or (steps >= 0).all()
        return why if numbers_rows or len(np.unique(times)) < len(times) else None
    return None if why == "times" else why


def choose_features(table: Table) -> None:
    """Make features of the free columns, except those that would mislead or tell nothing."""
    gaps = {c: np.isnan(c.values) for c in table.measured()} if table.goal is Goal.LOG else {}
    # A row without any value is absent, and is no column's fault.
    present, free = ~np.all([*gaps.values()], axis=0), table.free()
    is_twin = _TwinTest(table.labels if table.goal is Goal.CLASSES else None)
    for column in (column for column in free if not column.kept):
        is_text = column.kind is not Kind.NUMBER
        cells = table.words(column) if is_text else column.values
        if is_text and len(set(cells)) == 1:
            table.assign([column], Role.UNUSED, "the same text in every row")
        elif is_text and are_distinct(cells.tolist()):
            table.assign([column], Role.ID, "names")
        elif not (is_text or table.reading.strict) and np.isnan(cells).all():
            table.assign([column], Role.UNUSED, "empty")
        elif column in gaps and (share := gaps[column][present].mean()) > _MOST_MISSING:
            table.assign([column], Role.UNUSED, f"{min(share, 0.99):.0%} missing")
        # The only column is all there is to learn from, even if it matches the labels.
        elif len(free) > 1 and is_twin(cells):
            table.assign([column], Role.UNUSED, _TWIN)
    table.assign(table.free(), Role.FEATURE)
    if table.having(Role.LABEL) and table.groups is None and not table.reading.strict:
        table.assign(_found_groups(table, is_twin)[:1], Role.GROUP)
        table.groups = table.keys(Role.GROUP)


class _TwinTest:
    """Tells whether a column matches the labels one to one."""

    def __init__(self, labels: Array | None) -> None:
        self.classes = codes_of(labels, 0)
        self.firsts = np.unique(self.classes, return_index=True)[1]

    def __call__(self, cells: Array) -> bool:
        # With two rows to a class or fewer, a match may well be chance.
        if not 2 < 2 * len(self.firsts) < len(self.classes):
            return False
        own = cells[self.firsts]
        # Nearly every column fails on the first 50 rows, which spares a pass over all.
        matches = all((cells[:end] == own[self.classes[:end]]).all() for end in (50, None))
        return matches and len(set(own)) == len(own)


def _found_groups(table: Table, is_twin: _TwinTest) -> list[Column]:
    """Return the columns of people, and then of other repeated IDs, whose rows belong together."""
    # A person may also be one of the columns that name a recording.
    barred = [*table.having(Role.LABEL), *table.having(Role.IGNORED)]
    ids = [c for c in table.columns if c.why == "IDs" or c.role is Role.RECORDING]
    examples = len(table.row_numbers if table.recordings is None else set(table.recordings))
    people, specimens = [], []
    for column in (column for column in ids if column not in barred):
        cells = table.words(column)
        count = len(set(cells)) if all(cells) else examples
        if is_twin(cells):
            column.why = _TWIN
        elif column.words[0] in PEOPLE and 1 < count < examples:
            people.append(column)
        elif table.recordings is None and _SPECIMENS <= count < examples:
            specimens.append(column)
    return people + specimens
