"""A collection of recordings in any layout, whole or cut into pieces."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from sfa_tk.core.inputs.frames import column_order
from sfa_tk.readers.cells import folded, tidy
from sfa_tk.readers.columns import Role, why_no_measurement
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.folders import read_files
from sfa_tk.readers.gaps import blank_marks
from sfa_tk.readers.reading import Goal, Precedent, Reading
from sfa_tk.readers.recording_files import (
    Recording,
    find_labels,
    find_people,
    is_ts,
    long_recordings,
    read_rows,
    row_recordings,
    ts_recordings,
)
from sfa_tk.readers.sheet import GridSheet, Layout
from sfa_tk.readers.table import Table, listed, tallied

# The notes on further files are only counted.
_LISTED_NOTES = 5
_NO_LABEL = np.array([""], dtype=object)
_EXTENSIONS = re.compile(r"\.\w+(\.(gz|bz2|xz))?$", re.IGNORECASE)


class Cutting(NamedTuple):
    """The options that say what one example is."""

    row_recordings: bool = False
    window: int = 0
    """The steps in a piece, or 0 for whole recordings."""
    step: int = 0
    """The steps from one piece to the next, or 0 for the window's."""


class Recordings(NamedTuple):
    """Recordings, or pieces of them, that have the same channels."""

    items: list[Recording]
    """Each has a single label."""
    report: list[str]
    precedent: Precedent


class _File(NamedTuple):
    recordings: list[Recording]
    table: Table | None = None


def read_recordings(
    path: Path,
    reading: Reading,
    cutting: Cutting,
    precedent: Precedent | None = None,
    classes: Collection[str] = (),
    *,
    table: Table | None = None,
    announce: Callable[[Path], None] = lambda _: None,
) -> Recordings:
    """Read a file of recordings, or every file below a folder.

    Parameters
    ----------
    path : Path
    reading : Reading
    cutting : Cutting
    precedent : Precedent, optional
        How the training data were read, if these are later ones. They then need no labels.
    classes : collection of str, optional
        The labels of the training data. Later folders and files give labels only if named so.
    table : Table, optional
        The file, if it has been read already.
    announce : callable, optional
        Is given each file before it is read.

    Returns
    -------
    Recordings
    """
    in_rows = cutting.row_recordings
    if precedent:
        lasting = {"decimal": precedent.decimal if in_rows else None, **precedent.options}
        reading = reading.with_defaults(lasting)

    def read(file: Path, keep: Sequence[int] = ()) -> _File:
        announce(file)
        if is_ts(file):
            return _File(ts_recordings(file, reading))
        # A peak in one recording may look like a mark, so marks are sought in all together.
        own = reading._replace(missing=[*reading.missing, "none"], keep=[*reading.keep, *keep])
        opened = read_rows(file, own) if in_rows else table
        opened = opened or read_table(file, own, Goal.RECORDINGS, precedent)
        # Folders name the classes and the people, as far as the file's depth goes.
        depth = len(file.relative_to(path).parts)
        if depth < 2:
            find_labels(opened, in_rows, classes)
        if depth < 3:
            find_people(opened)
        found = row_recordings(opened, precedent) if in_rows else long_recordings(opened)
        return _File(found, opened)

    if path.is_dir():
        files, strays = read_files(path, read, not precedent)
        # A first channel that rises evenly is a clock only if it does so in every file.
        if any(file.table and file.table.times is None for file in files.values()):
            files |= {p: read(path / p, [1]) for p, file in files.items() if _may_be_channel(file)}
        report = _apply_names(path, files, classes)
        report += [f"Passed over: {listed([*map(str, strays)])}"] * bool(strays)
    else:
        files, report = {Path(path.name): read(path)}, []
        for one in files[Path(path.name)].recordings:
            one.ids = one.ids or {"file": path.name}
    report += _notes(files)
    items, first = _lined_up(files, in_rows), next(iter(files.values())).table
    if precedent and (found := items[0].x.shape[1]) != precedent.width:
        raise ValueError(f"{path} has {found} channel(s), but the model takes {precedent.width}.")
    names = first.names if first and not in_rows else None
    joint = _without_marks(items, names, reading, precedent)
    learnt, report = joint.precedent(), [*report, *joint.notes]
    if first:
        # The first file has settled the columns, and all steps together the values.
        kept = ("width", "categories", "ranges", "marks", "options", *["names"] * in_rows)
        learnt = first.precedent()._replace(**{key: getattr(learnt, key) for key in kept})
    return Recordings(_examples(path, items, cutting, not precedent, report), report, learnt)


def _may_be_channel(file: _File) -> bool:
    if not file.table or file.table.reading.time:
        return False
    return file.table.columns[0].role is Role.TIME and not why_no_measurement(file.table.columns[0])


def _apply_names(folder: Path, files: dict[Path, _File], classes: Collection[str]) -> list[str]:
    """Take labels and groups from the names of folders or files, and say which were taken."""
    if not classes and len({min(len(place.parts), 3) for place in files}) > 1:
        odd = min(files, key=lambda place: len(place.parts))
        raise ValueError(
            f"{folder} must hold all recordings as CLASS/FILE, or all as CLASS/PERSON/FILE, "
            f"unlike {odd}."
        )
    names = {p: tidy(p.parts[0] if p.parent.name else _EXTENSIONS.sub("", p.name)) for p in files}
    items = [(place, one) for place, file in files.items() for one in file.recordings]
    unlabelled = not any(any(one.labels) for _, one in items)
    by_name, said = unlabelled and (not classes or {*names.values()} <= {*classes}), {}
    for place, one in items:
        one.ids = {"file": place.as_posix()} | one.ids
        if by_name:
            one.labels = np.array([names[place]], dtype=object)
            said["Labels"] = "the folders" if place.parent.name else "the names of the files"
        if len(place.parts) > 2 and not (one.group or classes):
            one.group, said["Groups"] = tidy(place.parts[1]), "the folders in them"
    return [f"{role}: {source}" for role, source in said.items()]


def _notes(files: dict[Path, _File]) -> list[str]:
    """Return what was made of the first file's columns, and the notes on all files."""
    tables = {place: file.table for place, file in files.items() if file.table}
    notes = [f"{place}: {note}" for place, table in tables.items() for note in table.notes]
    if len(notes) > _LISTED_NOTES:
        notes[_LISTED_NOTES:] = [f"Further notes of this kind: {len(notes) - _LISTED_NOTES:,}"]
    roles = [line for t in [*tables.values()][:1] for line in t.report() if line not in t.notes]
    return [*roles, *notes]


def _lined_up(files: dict[Path, _File], in_rows: bool) -> list[Recording]:
    """Return all recordings, with their channels in the order of the first file."""

    def channels(file: _File) -> tuple[int, list[str]]:
        named = file.table and file.table.has_header and not in_rows
        return file.recordings[0].x.shape[1], file.table.names if file.table and named else []

    first, items = next(iter(files)), []
    width, names = channels(files[first])
    for place, file in files.items():
        own_width, own_names = channels(file)
        ours, theirs = [*map(folded, own_names)], [*map(folded, names)]
        if own_width != width or (ours and theirs and {*ours} != {*theirs}):
            raise ValueError(
                f"{place}: the channels are {own_names or own_width}, but {first} has "
                f"{names or width}. Give all files the same columns. --keep and --ignore decide "
                "on a column for all of them."
            )
        order = column_order(ours, theirs, str(place)) if ours and theirs else slice(None)
        items += [replace(one, x=one.x[:, order]) for one in file.recordings]
    return items


def _without_marks(
    items: list[Recording], names: list[str] | None, reading: Reading, precedent: Precedent | None
) -> Table:
    """Turn marks such as -9999 into gaps in the recordings, and return all steps as one table."""
    steps = np.concatenate([one.x for one in items])
    sheet = GridSheet.of_columns("the recordings", reading, [*steps.T], names)
    table = Table(sheet, cast(Layout, sheet.layout), Goal.RECORDINGS)
    table.read(table.columns, [], ".")
    table.assign(table.columns, Role.FEATURE)
    blank_marks(table, table.columns, precedent)
    for one, x in zip(items, np.split(table.x, np.cumsum([len(one.x) for one in items]))):
        one.x = x
    return table


def _examples(
    path: Path, items: list[Recording], cutting: Cutting, training: bool, report: list[str]
) -> list[Recording]:
    """Return the recordings or their pieces, each with one label, except those of no use."""
    if cutting.window:
        ungrouped = training and len({one.group for one in items}) == 1
        source = "the recordings" if len(items) > 1 else "the stretches with one label"
        report += [f"Groups: {source}, from which the pieces were cut"] * ungrouped
        items = [
            replace(piece, group=str(number if len(items) > 1 else run)) if ungrouped else piece
            for number, one in enumerate(items)
            for piece, run in _pieces(one, cutting.window, cutting.step or cutting.window)
        ]
    examples, reasons = [], Counter[str]()
    for one in items:
        label, *others = sorted({*one.labels} - {""}) or [""]
        if others and training:
            raise ValueError(
                f"{path}: the label changes within a recording ({', '.join(one.ids.values())}). "
                "Name the columns that tell the recordings apart, each with --recording, or cut "
                "them into pieces with --window."
            )
        if np.isnan(one.x).all(axis=0).any():
            reasons["with an empty channel"] += 1
        elif training and not label:
            reasons["without one label throughout"] += 1
        else:
            examples.append(replace(one, labels=np.array(["" if others else label], dtype=object)))
    if not examples:
        raise ValueError(
            f"{path} has only recordings or pieces {' or '.join(reasons)}. Name the column of "
            "labels with --label, leave an empty one out with --ignore, or shorten --window."
        )
    report += [f"Examples left out: {tallied(reasons)}"] * bool(reasons)
    return examples


def _pieces(recording: Recording, window: int, step: int) -> Iterator[tuple[Recording, int]]:
    """Yield each piece, and how often the label has changed before it.

    A recording that is shorter than the window is one piece.
    """
    labels = np.broadcast_to(recording.labels, len(recording.x))
    changes = np.cumsum(np.append(0, labels[1:] != labels[:-1]))
    for start in range(0, max(len(labels) - window, 0) + 1, step):
        end = min(start + window, len(labels))
        ids = recording.ids | {"start": str(start + 1)}
        ids |= {"start time": recording.when(start)} if recording.when else {}
        label = labels[start : start + 1] if changes[start] == changes[end - 1] else _NO_LABEL
        yield Recording(recording.x[start:end], ids, label, recording.group), changes[start]
