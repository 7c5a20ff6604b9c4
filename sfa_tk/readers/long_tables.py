"""Long tables, which have one reading in each row: a tag, a time and a value."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sfa_tk.core.inputs.clock import usual_interval
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.columns import Column, Kind, Role
from sfa_tk.readers.table import Table, codes_of

# Tags share their stamps if these are at most a quarter more than a typical tag has.
_SHARED = 1.25
# A stamp that is a tenth of a step early still belongs to that step.
_EARLY = 0.1
# A reading may be logged twice. If more than a tenth are, they come from several sources.
_REPEATED = 0.1
# Steps that are four times as large between neighbouring rows as within a tag mix quantities.
_JUMPS = 4


def find_tags(table: Table, measured: list[Column]) -> None:
    """Find a column that names the sensor of each reading. Refuse one that may name machines."""
    others = [c for c in table.columns if c.role in (Role.ID, Role.UNUSED) and c.why != "times"]
    varying = [c for c in measured if np.fmin.reduce(c.values) < np.fmax.reduce(c.values)]
    if table.times is None or not (others and varying):
        return
    groups, ticks = codes_of(table.groups, len(table.times)), table.times.astype(np.float64)

    def disorder(keys: Array) -> tuple[int, float]:
        """Return the number of repeated times in the sequences, and their typical step."""
        order = np.lexsort((ticks, keys))
        within = np.diff(keys[order]) == 0
        jumps = np.abs(np.diff(varying[0].values[order])[within])
        repeats = int((np.diff(ticks[order])[within] == 0).sum())
        return repeats, np.nansum(jumps) / max(1, np.count_nonzero(jumps == jumps))

    (repeats, jump), tags = disorder(groups), {}
    for column in others:
        codes = codes_of(column.written(), len(ticks))
        if 0 < codes.max() < len(codes) / 4:
            own_repeats, own_jump = disorder(groups * len(codes) + codes)
            resolves = repeats > _REPEATED * len(codes) and own_repeats < _REPEATED * repeats
            if resolves or jump > _JUMPS * own_jump > 0:
                tags[column] = own_jump
    if tags:
        column, option = min(tags, key=tags.__getitem__), table.reading.option
        if len(varying) > 1:
            raise table.error(
                column,
                f"the rows of several sources share their time or take turns. If {column.name!r} "
                f"names machines, pass {option('group')} {column.name}. If it names sensors, pass "
                f"{option('sensor')} {column.name}.",
            )
        table.having(column.role or Role.ID).remove(column)
        column.role = None
        table.assign([column], Role.SENSOR)
        table.assign([c for c in measured if c not in varying], Role.UNUSED, "constant")


def spread(table: Table, measured: list[Column], step: float | None) -> None:
    """Replace the `measured` columns by one for each sensor, with a row for each time.

    Staggered readings are gathered in steps of the typical sensor's interval, or of `step`.
    """
    option, count = table.reading.option, len(table.row_numbers)
    if table.times is None:
        problem = f"{option('sensor')} needs the readings' times. Name them with {option('time')}."
        raise table.error(None, problem)
    names, tags = np.unique(
        np.array(table.keys(table.having(Role.SENSOR), "sensor"), str), return_inverse=True
    )
    groups = codes_of(table.groups, count)
    ticks = (table.times - table.times.min()).astype(np.float64)
    order = np.lexsort((ticks, tags, groups))
    series = (groups * len(names) + tags)[order]
    repeats = (np.diff(series) == 0) & (np.diff(ticks[order]) == 0)
    if repeats.sum() > _REPEATED * count:
        raise table.error(
            table.having(Role.SENSOR)[0],
            "this sensor has several readings at many times. Name a further column that tells "
            f"them apart with {option('group')} or {option('sensor')}.",
            order[repeats.argmax() + 1],
        )
    stamps = _slots(groups, ticks)
    if step or stamps.max() + 1 > _SHARED * np.median(np.bincount(tags)):
        parts = np.split(ticks[order], np.flatnonzero(np.diff(series)) + 1)
        steps = [usual_interval(Source(part[:, None], "", times=part)) for part in parts]
        step = step or float(np.quantile([*filter(None, steps)] or [1], 0.5, method="higher"))
        # A sensor keeps its place within the step, so that jitter moves no reading to the next.
        ticks[order] = step * np.concatenate(
            [np.rint((part - part[0]) / step) + np.floor(part[0] / step + _EARLY) for part in parts]
        )
        stamps = _slots(groups, ticks)
        table.times = table.times.min() + ticks.astype(np.diff(table.times[:1]).dtype)
        table.settled["step"] = step
    cells, firsts = np.unique(stamps[order] * len(names) + tags[order], return_index=True)
    rows = np.full(stamps.max() + 1, count)
    np.minimum.at(rows, stamps, np.arange(count))
    _require_filled(table, len(rows), len(names) * len(measured))
    sensors = []
    for column in measured:
        matrix = np.full((len(rows), len(names)), np.nan)
        matrix.flat[cells] = column.values[order[firsts]]
        for name, values in zip(names.tolist(), matrix.T):
            name += f" {column.name}" * (len(measured) > 1)
            sensors.append(replace(column, name=name, kind=Kind.NUMBER, cells=None, values=values))
    table.settled["values"] = [column.name for column in measured]
    table.take(rows)
    # The other columns describe single readings, and say nothing about a whole row.
    table.assign([c for c in table.free() if c not in measured], Role.UNUSED, "not in the model")
    for column in table.columns:
        if column.role not in (Role.TIME, Role.GROUP):
            column.cells, column.values = None, np.empty(0)
    table.set_columns([*(c for c in table.columns if c not in measured), *sensors])
    table.notes.append(f"The {count:,} readings of {len(names):,} sensors make {len(rows):,} rows.")
    if passed := count - len(cells):
        table.notes.append(f"{passed:,} readings follow another in their row, and are not used.")


def _require_filled(table: Table, rows: int, columns: int) -> None:
    """Refuse to make a table that is almost empty, and far larger than the file."""
    if rows * columns > max(1e6, 100 * len(table.row_numbers)):
        raise table.error(
            table.having(Role.SENSOR)[0],
            f"{columns:,} sensors at {rows:,} times would leave nearly every cell empty. Check "
            f"{table.reading.option('sensor')}.",
        )


def _slots(groups: Array, ticks: Array) -> Array:
    """Number the distinct pairs of a group and a time, in their order."""
    moments = np.unique(ticks, return_inverse=True)[1]
    return np.unique(groups * len(ticks) + moments, return_inverse=True)[1]
