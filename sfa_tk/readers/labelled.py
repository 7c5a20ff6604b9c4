"""A table with a class label in each row."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.cells import folded, is_number, tidy
from sfa_tk.readers.columns import PEOPLE, Column, Kind, are_distinct
from sfa_tk.readers.labels import LABEL_NAMES, find_label, require_classes, require_no_header
from sfa_tk.readers.layout import HeaderTest
from sfa_tk.readers.plausible import require_no_sentinel
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.table import Rows, Table, names_all

# Fewer IDs than this are more likely to number sites or conditions than specimens.
_SPECIMENS = 10
_TWIN = "the labels in another form"


class Labelled(NamedTuple):
    """The rows of a table with their labels and groups, which are still text."""

    table: Table
    rows: Rows
    label: Column
    labels: Array
    group: Column | None = None
    groups: Array | None = None

    def roles(self) -> list[str]:
        """Return sentences that name the columns of labels and of groups."""
        return roles(self.label, self.group)

    @property
    def names(self) -> list[str] | None:
        """The names of the features, if the file has a header."""
        return self.rows.names if self.table.has_header else None


def roles(label: Column, group: Column | None) -> list[str]:
    """Return sentences that name the columns of labels and of groups."""
    return [f"Labels: {label.name}", *([f"Groups: {group.name}"] if group else [])]


def take_group(table: Table, rows: Rows, only_people: bool = False) -> list[Column]:
    """Take a column of repeated IDs out of those left out, if the reader is to look for groups."""
    ids = [column for column, why in rows.left_out if why == "IDs" and table.reading.find_group]
    for column in sorted(ids, key=lambda column: column.words[0] not in PEOPLE):
        count, people = len(set(rows.texts[column.position])), column.words[0] in PEOPLE
        if count < len(rows.x) and (
            count > 1 if people else count >= _SPECIMENS and not only_people
        ):
            rows.left_out.remove((column, "IDs"))
            return [column]
    return []


def names_label(reading: Reading) -> HeaderTest:
    """Return a test that knows a header such as ``400, 410, class`` by its name for the labels."""
    named = isinstance(reading.label, str) and not is_number(reading.label)
    wanted = {folded(reading.label)} if named else LABEL_NAMES
    return lambda cells: not wanted.isdisjoint(cells)


def read_labelled(path: Path, reading: Reading) -> Labelled:
    """Read a table for training."""
    return labelled_rows(Table(path, reading, names_label(reading)))


def labelled_rows(table: Table) -> Labelled:
    """Read the rows of an open table for training."""
    group = table.named("group")
    label = find_label(table, group)
    possible, left_out = table.choose([label, *group])
    if not any(column.kind is Kind.NUMBER for column in possible):
        # A table's only numbers are measurements, even if they happen to count upwards.
        possible += [column for column, reason in left_out if reason == "row numbers"]
        left_out = [pair for pair in left_out if pair[1] != "row numbers"]
    rows = table.read([column for column in possible if column.kind is Kind.NUMBER])
    table.require_complete(rows)
    require_no_sentinel(table, rows)
    labels = table.words(rows, label, "label")
    require_classes(table, rows, label, labels, set())
    if not (table.has_header or table.reading.header):
        require_no_header(table, rows, label, labels)
    texts = [column for column in possible if column.kind is not Kind.NUMBER]
    rows.left_out = left_out + [(c, _why_harmless(table, rows, c, labels)) for c in texts]
    called = (i for i, name in enumerate(rows.names) if folded(name) in LABEL_NAMES)
    rows.drop({i: _TWIN for i in called if _same_classes(rows.x[:, i], labels)})
    twins = [
        c
        for c, why in rows.left_out
        if why == "IDs" and _same_classes(rows.texts[c.position], labels)
    ]
    rows.left_out = [(c, _TWIN if c in twins else why) for c, why in rows.left_out]
    for column in group or take_group(table, rows):
        return Labelled(table, rows, label, labels, column, table.words(rows, column, "group"))
    return Labelled(table, rows, label, labels)


def read_test_table(path: Path, training: Labelled) -> Labelled:
    """Read a table with the features and the label of a training table, in any order."""
    reading, names = training.table.reading, training.names
    with_names, with_label = names_all(names), names_label(reading)
    table = Table(path, reading, lambda cells: with_names(cells) or with_label(cells))
    if names and table.has_header:
        if not table.called(training.label.name):
            raise table.error(
                None,
                f"there is no label column {training.label.name!r}, as in the training file. For "
                "rows without labels, pass the file to sfaClassPredict.",
            )
        *features, label = table.match([*names, training.label.name], len(names) + 1)
    else:
        ours, theirs = (
            [c for c in t.columns if not c.is_row_names] for t in (table, training.table)
        )
        if len(ours) != len(theirs):
            raise table.error(
                None,
                f"there are {len(ours)} columns, but the training file has {len(theirs)}. "
                "Give both files the same columns, labels included.",
            )
        twins = {column.position: twin for column, twin in zip(theirs, ours)}
        *features, label = (twins[c.position] for c in [*training.rows.features, training.label])
    rows = table.read(features)
    table.require_complete(rows)
    labels, known = table.words(rows, label, "label"), set(training.labels)
    require_classes(table, rows, label, labels, known)
    if not table.has_header and labels[0] not in known:
        require_no_header(table, rows, label, labels)
    return Labelled(table, rows, label, labels)


def _same_classes(cells: Array, labels: Array) -> bool:
    return len(set(zip(cells, labels))) == len(set(cells)) == len(set(labels))


def _why_harmless(table: Table, rows: Rows, column: Column, labels: Array) -> str:
    """Return why a text column can be left out, and refuse one that may carry information."""
    cells = rows.texts[column.position].tolist()
    if len(set(cells)) == 1:
        return "the same text in every row"
    if are_distinct(cells):
        return "names"
    if _same_classes(rows.texts[column.position], labels):
        return _TWIN
    option = table.sheet.option
    raise table.error(
        column,
        f"{column.name!r} holds repeated text such as {tidy(column.sample[0])!r}, so it may be a "
        f"category. Leave it out with {option('ignore')} or code it as numbers. If it holds the "
        f"classes or the people, name it with {option('label')} or {option('group')}.",
    )
