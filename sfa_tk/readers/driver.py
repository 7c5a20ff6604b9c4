"""The one way from a file to a table: open it, give each column a role, and check the result."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

import numpy as np

from sfa_tk.core.inputs.clock import SharedTimes, in_time_order
from sfa_tk.core.inputs.source import Source
from sfa_tk.readers.cells import folded, is_number, tidy
from sfa_tk.readers.columns import TIME_NAME, Column, Kind, Role, kind_of, why_no_measurement
from sfa_tk.readers.formats import open_sheet
from sfa_tk.readers.gaps import TAKES_ANYTHING, also, blank_marks, report_words, require_complete
from sfa_tk.readers.labels import LABEL_NAMES, require_classes
from sfa_tk.readers.layout import find_layout
from sfa_tk.readers.long_tables import find_tags, spread
from sfa_tk.readers.reading import SEQUENCES, Goal, Precedent, Reading
from sfa_tk.readers.roles import assign_by_values, assign_known_roles, choose_features
from sfa_tk.readers.table import Table, codes_of, tallied

# A row of more than six numbers does not count 0, 1, 2, ... by chance.
_FEW_COLUMNS = 6
# A float would lose the leading zeros or the last digits of these.
_LONG_OR_PADDED = re.compile(r"0\d+|\d{16,}")


# Some loggers mark a gap with the largest float, whose differences overflow.
@np.errstate(over="ignore", invalid="ignore")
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
    assign_known_roles(table, precedent)
    _read_rows(table, precedent)
    assign_by_values(table, precedent)
    report_words(table, [*table.measured(), *_targets(table)])
    if goal is Goal.LOG and not (precedent or table.having(Role.SENSOR)):
        find_tags(table)
    if table.having(Role.SENSOR) and table.measured():
        spread(table, precedent)
    _read_labels(table, precedent)
    if table.labels is not None and (not precedent or reading.strict):
        require_classes(table, table.labels, set(classes))
    blank_marks(table, table.measured(), precedent)
    if not precedent:
        choose_features(table)
    _finish_features(table)
    if table.goal in SEQUENCES:
        _put_in_order(table)
    return table


def _open(path: Path, reading: Reading, goal: Goal, precedent: Precedent | None) -> Table:
    if precedent:
        reading = reading.with_defaults(precedent.options)
    features = {folded(name) for name in (precedent and precedent.names) or ()}
    labels = {folded(key) for key in reading.label if isinstance(key, str) and not is_number(key)}
    if not labels and goal not in SEQUENCES:
        labels = LABEL_NAMES

    def is_header(cells: list[str]) -> bool:
        """Know a header such as ``400, 410, class`` or ``0, 1, 2``, which looks like data."""
        if reading.header and any(map(is_number, cells)):
            return reading.header == "yes"
        counted = [str(number) for number in range(len(cells))]
        is_counted = len(cells) > 2 and cells in (counted, ["", *counted[:-1]])
        return (
            (bool(features) and features <= set(cells))
            or not labels.isdisjoint(cells)
            or (is_counted and (goal in SEQUENCES or (goal is Goal.ROWS and not reading.strict)))
            or (goal in SEQUENCES and bool(TIME_NAME.fullmatch(cells[0])))
        )

    sheet = open_sheet(path, reading, goal, precedent.sheet if precedent else None)
    layout = sheet.layout or find_layout(sheet, is_header)
    if goal is Goal.ROWS and not (layout.names or precedent or reading.strict):
        # Recordings in rows are padded with empty cells, which any later row may fill.
        layout = layout._replace(positions=[*range(layout.positions[0], layout.width)])
    table = Table(sheet, layout, goal)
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
            problem = f"{', '.join(names)} may be the header or data. Pass {answers}."
            raise table.error(None, problem)
    pairs = len(table.columns) == 2 and table.sheet.delimiter == "," and table.goal in SEQUENCES
    if pairs and not (names or reading.decimal):
        lines = [",".join(cells) for _, cells in layout.rows]
        signs = layout.header_row > 1 or any(re.search(r"^-0,|,0\d", line) for line in lines)
        if signs and all(map(is_number, lines)):
            remedy = f"Set {option('decimal')} to ',' or to '.'."
            raise table.error(None, f"{lines[0]!r} may be one number or two. {remedy}")


def _read_rows(table: Table, precedent: Precedent | None) -> None:
    """Read the plain measurements as numbers and all else as text, and judge that text anew."""
    measured = sorted(table.measured(), key=lambda column: column.position)
    parsed = [column for column in measured if not _needs_text(column)]
    others = [*table.having(Role.TIME), *_targets(table)]
    measured += [column for column in others if column.kind is Kind.NUMBER]
    same_kind = precedent is not None and precedent.delimiter == table.sheet.delimiter
    table.read(parsed, measured, precedent.decimal if precedent and same_kind else None)
    for column in table.free():
        # The first rows may all be empty, or say that the sensor has not started yet.
        doubtful = column.kind is Kind.TEXT or len(set(column.sample)) < 2
        if doubtful and column.cells is not None and not column.kept:
            column.kind = kind_of(column.cells.tolist(), table.reading.missing)
    for column in dict.fromkeys([*measured, *table.free()]):
        if column.kind is Kind.NUMBER:
            table.convert(column)
    if measured and not table.reading.strict:
        # Joining several files leaves their headers among the rows.
        numbers = [n for n, cell in measured[0].unread.items() if tidy(cell) == measured[0].name]
        table.leave_out_rows(np.isin(table.row_numbers, numbers), "as repeats of the header")


def _targets(table: Table) -> list[Column]:
    return table.having(Role.LABEL) if table.goal is Goal.TARGETS else []


def _needs_text(column: Column) -> bool:
    """Tell whether a column of numbers has words too, or cells whose spelling may matter."""
    if not (column.sample and column.plain) or _LONG_OR_PADDED.fullmatch(column.sample[0]):
        return True
    return column.role is None and why_no_measurement(column) is not None


def _read_labels(table: Table, precedent: Precedent | None) -> None:
    """Read the labels or the targets. Training rows that lack them are left out, but no steps."""
    if not (columns := table.having(Role.LABEL)):
        return
    if table.goal is Goal.TARGETS:
        blank_marks(table, columns, None)
        table.targets = np.array([column.values for column in columns]).T
        lacking = np.isnan(table.targets).any(axis=1)
    else:
        strict = table.reading.strict
        table.labels = table.keys(Role.LABEL) if strict else table.words(columns[0])
        lacking = table.labels == ""
    what = "target" if table.goal is Goal.TARGETS else "label"
    if lacking.all() and not precedent:
        remedy = f"Name another column with {table.reading.option(what)}."
        raise table.error(columns[0], f"no row has a {what}. {remedy}")
    if lacking.all():
        table.labels = table.targets = None
    elif not precedent and table.goal is not Goal.RECORDINGS:
        table.leave_out_rows(lacking, f"for want of a {what}")


def _finish_features(table: Table) -> None:
    """Code the categories, and report the gaps. A strict reading refuses both."""
    features, option = table.having(Role.FEATURE), table.reading.option
    if not features:
        reasons = "".join(f" {line}." for line in table.report() if line.startswith("Left out"))
        raise ValueError(
            f"{table.sheet.place} has no column of measurements.{reasons} To use a column all the "
            f"same, name it with {option('keep')}."
        )
    categories = [features[index] for index in table.categories]
    if categories and (table.reading.strict or table.goal in SEQUENCES):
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
    keys = table.groups if table.goal is Goal.LOG else table.recordings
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
