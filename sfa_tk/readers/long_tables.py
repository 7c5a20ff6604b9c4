"""Long tables, which have one reading in each row: a tag, a time and a value."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sfa_tk.core.inputs.clock import usual_interval
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.columns import Role
from sfa_tk.readers.matching import assign_features
from sfa_tk.readers.reading import Precedent
from sfa_tk.readers.table import Table, codes_of

# Tags share their stamps if these are at most a quarter more than a typical tag has.
_SHARED = 1.25
# A stamp that is a tenth of a step early still belongs to that step.
_EARLY = 0.1
# A reading may be logged twice. If more than a tenth are, they come from several sources.
_REPEATED = 0.1
# Steps that are four times as large between neighbouring rows as within a tag mix quantities.
_JUMPS = 4
# Beyond a million cells, the new table may have at most 100 cells for each reading.
_SMALL_CELLS, _EMPTIEST = 1e6, 100


def find_tags(table: Table) -> None:
    """Find a column that names the sensor of each reading. Refuse one that may name machines."""
    measured = table.measured()
    others = [c for c in table.columns if c.role in (Role.ID, Role.UNUSED) and c.why != "times"]
    varying = [c for c in measured if np.fmin.reduce(c.values) < np.fmax.reduce(c.values)]
    if table.times is None or not (others and varying):
        return
    groups, ticks = codes_of(table.groups, len(table.times)), table.times.astype(np.float64)

    def disorder(keys: Array) -> tuple[int, int, float]:
        """Return the numbers of repeated times and of changes of pace, and the values' step."""
        order = np.lexsort((ticks, keys))
        within = np.diff(keys[order]) == 0
        jumps = np.abs(np.diff(varying[0].values[order])[within])
        steps = np.where(within, np.diff(ticks[order]), np.nan)
        changes = np.abs(np.diff(steps)) > np.minimum(steps[1:], steps[:-1]) / 2
        return (
            int((steps == 0).sum()),
            int(changes.sum()),
            np.nansum(jumps) / max(1, np.count_nonzero(jumps == jumps)),
        )

    (repeats, changes, jump), tags = disorder(groups), {}
    for column in others:
        codes = codes_of(column.written(), len(ticks))
        if 0 < codes.max() < len(codes) / 4:
            own_repeats, own_changes, own_jump = disorder(groups * len(codes) + codes)
            resolves = repeats > _REPEATED * len(codes) and own_repeats < _REPEATED * repeats
            # A state such as "on" parts the values too, but it tears holes into an even clock.
            if resolves or (jump > _JUMPS * own_jump > 0 and own_changes <= 2 * changes):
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
        table.assign([column], Role.SENSOR)
        table.assign([c for c in measured if c not in varying], Role.UNUSED, "constant")


def spread(table: Table, precedent: Precedent | None) -> None:
    """Replace the column of values by one for each sensor, with a row for each time."""
    known = [c for c in table.measured() if precedent and c.name in precedent.values]
    measured, readings = known or table.measured(), len(table.row_numbers)
    names, tags = np.unique(np.array(table.keys(Role.SENSOR), str), return_inverse=True)
    slots = _slots(table, tags, precedent.step if precedent else None)
    rows = np.unique(slots, return_index=True)[1]
    if len(rows) * len(names) * len(measured) > max(_SMALL_CELLS, _EMPTIEST * readings):
        raise table.error(
            table.having(Role.SENSOR)[0],
            f"{len(names):,} sensors at {len(rows):,} times would leave nearly every cell empty. "
            f"Check {table.reading.option('sensor')}.",
        )
    cells, firsts = np.unique(slots * len(names) + tags, return_index=True)
    sensors = []
    for column in measured:
        matrix = np.full((len(rows), len(names)), np.nan)
        matrix.flat[cells] = column.values[firsts]
        for name, values in zip(names.tolist(), matrix.T):
            name += f" {column.name}" * (len(measured) > 1)
            sensors.append(replace(column, name=name, cells=None, values=values))
    table.take(rows)
    table.assign(table.free(), Role.UNUSED, "not in the model")
    # The other columns describe single readings, and say nothing about a whole row.
    for column in (c for c in table.columns if c.role not in (Role.TIME, Role.GROUP)):
        column.cells, column.values = None, np.empty(0)
    table.set_columns([*(c for c in table.columns if c not in measured), *sensors])
    table.settled["values"] = [column.name for column in measured]
    table.notes.append(f"{readings:,} readings of {len(names):,} sensors make {len(rows):,} rows.")
    if passed := readings - len(cells):
        table.notes.append(f"{passed:,} readings follow another in their row, and are not used.")
    if precedent:
        assign_features(table, precedent, [])
        table.assign(table.free(), Role.UNUSED, "not in the model")


def _slots(table: Table, tags: Array, step: float | None) -> Array:
    """Return the new row of each reading.

    Staggered readings are gathered in steps of `step`, or else of the typical sensor's interval,
    and their times become those of the steps.
    """
    option = table.reading.option
    if table.times is None:
        problem = f"{option('sensor')} needs the readings' times. Name them with {option('time')}."
        raise table.error(None, problem)
    groups, elapsed = codes_of(table.groups, len(tags)), table.times - table.times.min()
    ticks = elapsed.astype(np.float64)
    order = np.lexsort((ticks, tags, groups))
    begins = (np.diff(groups[order]) != 0) | (np.diff(tags[order]) != 0)
    repeats = ~begins & (np.diff(ticks[order]) == 0)
    if repeats.sum() > _REPEATED * len(tags):
        raise table.error(
            table.having(Role.SENSOR)[0],
            "this sensor has several readings at many times. Name a further column that tells "
            f"them apart with {option('group')} or {option('sensor')}.",
            order[repeats.argmax() + 1],
        )

    def numbered() -> Array:
        moments = np.unique(ticks, return_inverse=True)[1]
        return np.unique(groups * len(ticks) + moments, return_inverse=True)[1]

    slots = numbered()
    if not step and slots.max() < _SHARED * np.median(np.bincount(tags)):
        return slots
    series = np.split(ticks[order], np.flatnonzero(begins) + 1)
    steps = [usual_interval(Source(own[:, None], "", times=own)) for own in series]
    step = step or float(np.quantile([*filter(None, steps)] or [1], 0.5, method="higher"))
    # A sensor keeps its place within the step, so that jitter moves no reading to the next.
    counts = [np.rint((own - own[0]) / step) + np.floor(own[0] / step + _EARLY) for own in series]
    ticks[order] = step * np.concatenate(counts)
    table.times, table.settled["step"] = table.times.min() + ticks.astype(elapsed.dtype), step
    return numbered()
