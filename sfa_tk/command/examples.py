"""Rows or recordings as `classify`, `regress` and `apply` use them."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.command.console import working
from sfa_tk.command.inputs import beside, reading_of, with_ids
from sfa_tk.command.models import precedent_of
from sfa_tk.command.outputs import Columns
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.reading import Reading
from sfa_tk.readers.recordings import Cutting, read_recordings
from sfa_tk.readers.table import Table


class Examples(NamedTuple):
    """What a model learns from, or is applied to."""

    noun: str
    """What one of them is: "row", "recording" or "piece"."""
    data: Array
    """A table, or an object array of recordings."""
    truth: Any
    """The labels as written, or the targets as columns, or None. Unknown ones are "" or NaN."""
    report: list[str]
    with_ids: Callable[[Columns], Columns]
    """Puts the columns that tell the examples apart before those of results."""
    notes: dict[str, Any]
    """What a model should remember about their file."""
    groups: Array | None = None
    times: Array | None = None


def rows_of(table: Table) -> Examples:
    """Return the rows of a table."""
    truth = table.labels if table.targets is None else table.targets
    notes, ids = {"reading": table.precedent()._asdict()}, partial(with_ids, table)
    return Examples(
        "row", table.inputs(), truth, table.report(), ids, notes, table.groups, table.times
    )


def recordings_of(
    args: Namespace,
    notes: dict[str, Any] | None = None,
    classes: Collection[str] = (),
    table: Table | None = None,
    reading: Reading | None = None,
) -> Examples:
    """Read recordings, as a model's `notes` say if they are not for training."""
    given = {key: value for key in Cutting._fields if (value := getattr(args, key)) is not None}
    cutting = Cutting(**(notes or {}).get("cutting", {}) | given)
    if args.step and not cutting.window:
        raise ValueError("--step is the distance of pieces, so give their length with --window.")
    with working("Reading") as rename:
        items, report, precedent = read_recordings(
            args.table,
            reading or reading_of(args),
            cutting,
            precedent_of(notes) if notes else None,
            classes,
            table=table,
            announce=lambda file: rename(f"Reading {file}"),
        )
    data = np.fromiter((one.x for one in items), object)
    labels, groups = np.array([(one.labels[0], one.group) for one in items], object).T
    headings = dict.fromkeys(heading for one in items for heading in one.ids)
    ids = [(name, np.array([one.ids.get(name, "") for one in items], object)) for name in headings]
    noun, lengths = "piece" if cutting.window else "recording", {*map(len, data)}
    steps = " to ".join(f"{length:,}" for length in sorted({min(lengths), max(lengths)}))
    return Examples(
        noun,
        data,
        labels if any(labels) else None,
        [*report, f"Channels: {precedent.width}. Steps in a {noun}: {steps}"],
        partial(beside, ids + [("class", labels)] * any(labels)),
        {"reading": precedent._asdict(), "cutting": cutting._asdict()},
        groups if len({*groups}) > 1 or cutting.window else None,
    )
