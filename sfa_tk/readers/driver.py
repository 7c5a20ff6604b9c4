"""The one way from a file to a table: open it, give each column a role, and check the result."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.clock import SharedTimes, in_time_order
from sfa_tk.core.inputs.source import Source
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, is_number, tidy
from sfa_tk.readers.clocks import find_clock, repeats_clock
from sfa_tk.readers.columns import (
    PEOPLE,
    TIME_NAME,
    Column,
    Kind,
    Role,
    are_distinct,
    kind_of,
    runs,
    why_no_measurement,
)
from sfa_tk.readers.formats import open_sheet
from sfa_tk.readers.gaps import TAKES_ANYTHING, also, blank_marks, report_words, require_complete
from sfa_tk.readers.labels import LABEL_NAMES, find_label, find_target, require_classes
from sfa_tk.readers.layout import find_layout
from sfa_tk.readers.long_tables import find_tags, spread
from sfa_tk.readers.matching import assign_features, repeat_roles
from sfa_tk.readers.reading import Goal, Precedent, Reading
from sfa_tk.readers.table import Table, codes_of, tallied

_OPTIONS = {
    "label": Role.LABEL,
    "group": Role.GROUP,
    "time": Role.TIME,
    "recording": Role.RECORDING,
    "sensor": Role.SENSOR,
    "ignore": Role.IGNORED,
}
_SEQUENCES = (Goal.LOG, Goal.RECORDINGS)
# A log's row is used only if it is complete, so a column that is half empty costs too many.
_MOST_MISSING = 0.5
# Fewer than ten IDs are more likely to number sites or conditions than specimens.
_SPECIMENS = 10
# A row of more than six numbers does not count 0, 1, 2, ... by chance.
_FEW_COLUMNS = 6
# A float would lose the leading zeros or the last digits of these.
_NEEDS_TEXT = re.compile(r"0\d+|\d{16,}")
_TWIN = "the labels in another form"


def read_table(
    path: Path,
    reading: Reading,
    goal: Goal,
    precedent: Precedent | None = None,
    classes: Collection[str] = (),
) -> Table:
    """Read a file, and give each of its columns a role.

    Parameters
    ----------
    path : Path
    reading : Reading
        The user's options.
    goal : Goal
        What the rows are for. A table of classes that turns out to hold recordings gets the goal
        `Goal.RECORDINGS`.
    precedent : Precedent, optional
        How the training file was read, if this is a later file. The features are then the
        model's, and no row is left out for want of a label.
    classes : collection of str, optional
        The labels of the training file, against which the spelling of these is checked.

    Returns
    -------
    Table
        The rows of a log or of recordings are in the order of their groups and times.
    """
    table = _open(path, reading, goal, precedent)
    _assign_known_roles(table, precedent)
    _read_rows(table, precedent)
    _assign_by_values(table, precedent)
    measured = _measured(table)
    targets = table.having(Role.LABEL) if goal is Goal.TARGETS else []
    report_words(table, [*measured, *targets])
    if goal is Goal.LOG and not (precedent or table.having(Role.SENSOR)):
        find_tags(table, measured)
    if table.having(Role.SENSOR):
        _spread_sensors(table, precedent)
    blank_marks(table, targets, None)
    _read_labels(table, precedent)
    measured = _measured(table)
    if table.labels is not None and (not precedent or reading.strict):
        require_classes(table, table.labels, measured, set(classes))
    blank_marks(table, measured, precedent)
    if not precedent:
        _choose_features(table)
    _finish_features(table)
    if table.goal in _SEQUENCES:
        _put_in_order(table)
    return table


def _open(path: Path, reading: Reading, goal: Goal, precedent: Precedent | None) -> Table:
    if precedent:
        lasting = {k: value for k, value in precedent.options.items() if not getattr(reading, k)}
        reading = reading._replace(**lasting)
    features = {folded(name) for name in (precedent and precedent.names) or ()}
    labels = {folded(key) for key in reading.label if isinstance(key, str) and not is_number(key)}
    if not labels and goal in (Goal.CLASSES, Goal.TARGETS):
        labels = LABEL_NAMES

    def is_header(cells: list[str]) -> bool:
        """Know a header such as ``400, 410, class`` or ``0, 1, 2``, which looks like data."""
        if reading.header:
            return reading.header == "yes"
        counted = [str(number) for number in range(len(cells))]
        is_counted = len(cells) > 2 and cells in (counted, ["", *counted[:-1]])
        return (
            (bool(features) and features <= set(cells))
            or not labels.isdisjoint(cells)
            or (goal in _SEQUENCES and (is_counted or bool(TIME_NAME.fullmatch(cells[0]))))
        )

    sheet = open_sheet(path, reading, precedent.sheet if precedent else None)
    table = Table(sheet, sheet.layout or find_layout(sheet, is_header), goal)
    _require_clear_start(table)
    return table


def _require_clear_start(table: Table) -> None:
    """Refuse a header that could be data, and two columns that could be one with decimal commas."""
    layout, reading, option = table.layout, table.reading, table.reading.option
    names = layout.names or ()
    numbered = 0 < len(names) <= _FEW_COLUMNS and all(map(str.isdecimal, names))
    if numbered and not (reading.header or table.sheet.layout):
        values = np.concatenate([column.sample_values for column in table.columns])
        if len(values) and (values % 1 == 0).all() and values.min() <= max(map(int, names)):
            answers = f"{option('header')} yes or {option('header')} no"
            raise table.error(
                None, f"{', '.join(names)} may be the header or data. Pass {answers}."
            )
    pairs = len(table.columns) == 2 and table.sheet.delimiter == "," and table.goal in _SEQUENCES
    if pairs and not (names or reading.decimal):
        lines = [",".join(cells) for _, cells in layout.rows]
        signs = layout.header_row > 1 or any(re.search(r"^-0,|,0\d", line) for line in lines)
        if signs and all(map(is_number, lines)):
            remedy = f"Set {option('decimal')} to ',' or to '.'."
            raise table.error(None, f"{lines[0]!r} may be one number or two. {remedy}")


def _assign_known_roles(table: Table, precedent: Precedent | None) -> None:
    """Give the roles that the options, the training file and the first rows settle."""
    for option, role in _OPTIONS.items():
        table.assign(table.named(option), role, "ignored" * (role is Role.IGNORED))
    for column in table.named("keep"):
        column.kept = True
        if column.kind is Kind.TIME or table.goal in _SEQUENCES:
            column.kind = Kind.NUMBER
    for column in table.named("category"):
        column.kept, column.kind = True, Kind.TEXT
    if precedent:
        repeat_roles(table, precedent)
    if table.goal in (Goal.CLASSES, Goal.RECORDINGS) and not table.having(Role.RECORDING):
        called = [c for c in table.free() if folded(c.name) in ("recording", "recording_id")]
        # A table with one row for each recording is an ordinary table.
        repeating = [c for c in called if 2 * len(set(c.sample)) <= len(c.sample)]
        ordinary = table.goal is Goal.CLASSES and (precedent or table.reading.strict)
        table.assign([] if ordinary else repeating[:1], Role.RECORDING)
    if table.goal in (Goal.CLASSES, Goal.TARGETS) and not (precedent or table.having(Role.LABEL)):
        find = find_label if table.goal is Goal.CLASSES else find_target
        table.assign([find(table)], Role.LABEL)
    if table.goal is Goal.TARGETS:
        for column in table.having(Role.LABEL):
            column.kind = Kind.NUMBER
    elif len(table.having(Role.LABEL)) > 1:
        raise ValueError(f"Give {table.reading.option('label')} only one column of classes.")
    if table.goal is Goal.CLASSES and table.having(Role.RECORDING) and not precedent:
        table.goal = Goal.RECORDINGS


def _read_rows(table: Table, precedent: Precedent | None) -> None:
    """Read the plain measurements as numbers and all else as text, and judge that text anew."""
    measured = sorted(_measured(table), key=lambda column: column.position)
    parsed = [column for column in measured if _is_plain(column)]
    numeric = [*table.having(Role.TIME), *table.having(Role.LABEL) * (table.goal is Goal.TARGETS)]
    measured += [column for column in numeric if column.kind is Kind.NUMBER]
    same_kind = precedent is not None and precedent.delimiter == table.sheet.delimiter
    table.read(parsed, measured, precedent.decimal if precedent and same_kind else None)
    if table.has_header and not table.reading.strict:
        _drop_repeated_headers(table)
    for column in table.columns:
        doubtful = column.kind is Kind.TEXT or len(set(column.sample)) < 2
        if doubtful and column.role is None and column.cells is not None and not column.kept:
            cells = column.cells.tolist()
            column.kind = kind_of([c for c in cells if c not in table.reading.missing])
        if column.kind is Kind.NUMBER and (
            column.role in (None, Role.FEATURE) or column in numeric
        ):
            table.convert(column)


def _is_plain(column: Column) -> bool:
    """Tell whether a column's first cells are measurements whose spelling does not matter."""
    sample = column.sample
    return (
        bool(sample)
        and column.plain
        and not (column.role is None and why_no_measurement(column))
        and not _NEEDS_TEXT.fullmatch(max(sample[:: 1 + len(sample) // 8], key=len))
        and not _NEEDS_TEXT.fullmatch(sample[0])
    )


def _drop_repeated_headers(table: Table) -> None:
    """Drop the headers that joining several files has left among the rows."""
    named = [column for column in table.columns if not column.unnamed]
    for witness in [column for column in named if column.cells is None][:1]:
        numbers = [number for number, cell in witness.unread.items() if tidy(cell) == witness.name]
        table.leave_out_rows(np.isin(table.row_numbers, numbers), "as repeats of the header")


def _assign_by_values(table: Table, precedent: Precedent | None) -> None:
    """Find the clock, and set aside the columns that are no measurements."""
    table.groups = table.keys(table.having(Role.GROUP), "group")
    table.recordings = table.keys(table.having(Role.RECORDING), "recording")
    columns = [c for role in (Role.GROUP, Role.RECORDING, Role.SENSOR) for c in table.having(role)]
    keys = codes_of(table.keys(columns, "sensor"), len(table.row_numbers))
    find_clock(table, keys, precedent.dates if precedent else None)
    times = table.times if table.goal is Goal.LOG else None
    reasons = {}
    for column in (column for column in table.free() if not column.kept):
        why = why_no_measurement(column)
        if times is not None and column.kind is Kind.NUMBER and why != "row numbers":
            why = _why_no_sensor(column, why, times)
        if why:
            reasons[column] = why
    if table.goal is not Goal.LOG and not (precedent or {*_measured(table)} - {*reasons}):
        # A table's only numbers are measurements, even if they happen to count upwards.
        reasons = {c: why for c, why in reasons.items() if why != "row numbers" and not c.leads}
    for column, why in reasons.items():
        table.assign([column], Role.UNUSED if why == "remarks" else Role.ID, why)
    for column in table.free():
        if table.having(Role.FEATURE):
            table.assign([column], Role.UNUSED, "not in the model")
        elif table.goal is Goal.RECORDINGS and folded(column.name) in LABEL_NAMES:
            table.assign([column], Role.UNUSED, "labels")
        elif table.goal in _SEQUENCES and column.kind is not Kind.NUMBER:
            table.assign([column], Role.UNUSED, "text")


def _why_no_sensor(column: Column, suspicion: str | None, times: Array) -> str | None:
    """Judge a column of numbers beside a log's clock. Its name alone does not count."""
    if repeats_clock(column, times):
        return suspicion or "times"
    if suspicion in ("IDs", "row names"):
        steps = np.diff(column.values)
        if runs(steps) or (steps >= 0).all() or len(np.unique(times)) < len(times):
            return suspicion
    return suspicion if suspicion == "remarks" else None


def _measured(table: Table) -> list[Column]:
    """Return the columns of numbers that are features, or may become features."""
    return [c for c in table.having(Role.FEATURE) or table.free() if c.kind is Kind.NUMBER]


def _spread_sensors(table: Table, precedent: Precedent | None) -> None:
    measured = _measured(table)
    known = [column for column in measured if precedent and column.name in precedent.values]
    spread(table, known or measured, precedent.step if precedent else None)
    if precedent:
        assign_features(table, precedent, [])
        table.assign(table.free(), Role.UNUSED, "not in the model")


def _read_labels(table: Table, precedent: Precedent | None) -> None:
    """Read the labels or the targets. For training, leave out the rows that lack them."""
    if not (columns := table.having(Role.LABEL)):
        return
    if table.goal is Goal.TARGETS:
        table.targets = np.array([column.values for column in columns]).T
        lacking = np.isnan(table.targets).any(axis=1)
    else:
        strict = table.reading.strict or (table.goal is Goal.RECORDINGS and not precedent)
        table.labels = table.keys(columns, "label") if strict else table.words(columns[0])
        lacking = table.labels == ""
    what = "target" if table.goal is Goal.TARGETS else "label"
    if lacking.all() and not precedent:
        remedy = f"Name another column with {table.reading.option(what)}."
        raise table.error(columns[0], f"no row has a {what}. {remedy}")
    if lacking.all():
        table.labels = table.targets = None
    elif not precedent:
        table.leave_out_rows(lacking, f"for want of a {what}")


def _choose_features(table: Table) -> None:
    """Make features of the free columns, except those that would mislead or tell nothing."""
    labelled = table.labels is not None and table.goal is Goal.CLASSES
    classes = codes_of(table.labels, len(table.row_numbers))
    firsts = np.unique(classes, return_index=True)[1]
    gaps = {c: np.isnan(c.values) for c in _measured(table)} if table.goal is Goal.LOG else {}
    # A row without any value is absent, and is no column's fault.
    present = ~np.all([*gaps.values()], axis=0)
    free = table.free()
    for column in (column for column in free if not column.kept):
        cells = column.values if column.kind is Kind.NUMBER else table.words(column)
        share = gaps[column][present].mean() if column in gaps and present.any() else 0
        if column.kind is Kind.NUMBER and np.isnan(cells).all():
            why = "" if table.reading.strict else "empty"
        elif share > _MOST_MISSING:
            why = f"{min(share, 0.99):.0%} missing"
        elif column.kind is not Kind.NUMBER and len(set(cells)) == 1:
            why = "the same text in every row"
        elif column.kind is not Kind.NUMBER and are_distinct(cells.tolist()):
            why = "names"
        else:
            # In a table of a few rows, or with one column, the match may be all there is to learn.
            may_leak = labelled and len(free) > 1 and len(cells) > 2 * len(firsts) > 2
            why = _TWIN * bool(may_leak and _is_twin(cells, classes, firsts))
        if why:
            table.assign([column], Role.ID if why == "names" else Role.UNUSED, why)
    table.assign(table.free(), Role.FEATURE)
    if table.groups is None and not table.reading.strict and table.goal is not Goal.LOG:
        table.assign(_found_groups(table, classes, firsts), Role.GROUP)
        table.groups = table.keys(table.having(Role.GROUP), "group")
        for column in table.having(Role.GROUP):
            column.role, column.why = Role.GROUP, ""


def _is_twin(cells: Array, classes: Array, firsts: Array) -> bool:
    """Tell whether a column matches the classes one to one. `firsts` has a row of each class."""
    own = cells[firsts]
    return all((cells[:n] == own[classes[:n]]).all() for n in (50, None)) and len({*own}) == len(
        own
    )


def _found_groups(table: Table, classes: Array, firsts: Array) -> list[Column]:
    """Return a column of people, or else of other repeated IDs, whose rows belong together."""
    if not table.having(Role.LABEL):
        return []
    ids = [column for column in table.having(Role.ID) if column.why == "IDs"]
    # A person may also be one of the columns that name a recording.
    barred = [*table.having(Role.LABEL), *table.having(Role.IGNORED)]
    ids += [column for column in table.having(Role.RECORDING) if column not in barred]
    examples = len(classes) if table.recordings is None else len(set(table.recordings))
    for column in sorted(ids, key=lambda column: column.words[0] not in PEOPLE):
        cells = table.words(column)
        count = len(set(cells))
        least = (
            2 if column.words[0] in PEOPLE else _SPECIMENS if table.recordings is None else np.inf
        )
        if table.labels is not None and count > 1 and _is_twin(cells, classes, firsts):
            column.why = column.why and _TWIN
        elif least <= count < examples and cells.all():
            return [column]
    return []


def _finish_features(table: Table) -> None:
    """Code the categories, and report the gaps. A strict reading refuses both."""
    features, option = table.having(Role.FEATURE), table.reading.option
    if not features:
        raise ValueError(
            f"{table.sheet.place} has no column of measurements. {table.report()[-1]}. To use a "
            f"column all the same, name it with {option('keep')}."
        )
    categories = [features[index] for index in table.categories]
    if categories and (table.reading.strict or table.goal in _SEQUENCES):
        column = categories[0]
        raise table.error(
            column,
            f"{column.name!r} holds repeated text such as {tidy(max(table.words(column)))!r}, so "
            f"it may be a category.{also(categories)} Leave it out with {option('ignore')} or code "
            f"it as numbers. If it holds the classes or the people, name it with {option('label')} "
            f"or {option('group')}. {TAKES_ANYTHING}",
        )
    for column in categories:
        words = table.words(column)
        known = words != ""
        column.levels = list(dict.fromkeys(words[known].tolist()))
        column.values = np.full(len(words), np.nan)
        column.values[known] = codes_of(words[known], int(known.sum()))
    gaps = np.isnan(table.x)
    if table.reading.strict and gaps.any():
        require_complete(table, features)
    if table.goal is not Goal.LOG and gaps.any():
        counts = Counter(dict(zip(table.names, gaps.sum(axis=0).tolist())))
        table.notes.append(f"Missing cells ({gaps.sum():,}): {tallied(counts)}")


def _put_in_order(table: Table) -> None:
    """Bring the rows of each sequence together, in the order of their times."""
    keys = table.groups if table.recordings is None else table.recordings
    codes, option = codes_of(keys, len(table.x)), table.reading.option
    ticks = None if table.times is None else table.times.astype(np.float64)
    try:
        source, order = in_time_order(Source(table.x, table.sheet.place, times=ticks, groups=codes))
    except SharedTimes as error:
        name = "recording" if table.goal is Goal.RECORDINGS else "group"
        raise table.error(
            table.having(Role.TIME)[0],
            "many rows share their time with another. If they come from several sources, name the "
            f"column of sources with {option(name)}, or that of sensors with {option('sensor')}. "
            f"To take the rows as they come, leave the times out with {option('ignore')}.",
            error.row,
        ) from None
    if order is not None:
        table.take(order)
        codes = codes[order]
    if table.goal is Goal.LOG and source.times is not None:
        within = np.diff(codes) == 0
        if (np.diff(table.row_numbers)[within] < 0).any() and not table.having(Role.SENSOR):
            table.notes.append("The rows were sorted by time.")
        if len(back := table.row_numbers[1:][within & (np.diff(source.times) < 0)]):
            others = f" and in {len(back) - 1:,} more" * (len(back) > 1)
            table.notes.append(
                f"The time goes back in row {back[0]}{others}; a new sequence starts there."
            )
