"""What the report says about a log."""

from __future__ import annotations

from dataclasses import replace

from sfa_tk.command.console import counted
from sfa_tk.readers.log import Log


def describe_log(log: Log) -> list[str]:
    """Return a log's size, the time that it covers, and what was made of its columns."""
    head = f"{log.table.sheet.place}: {counted(len(log.rows.x), 'row')}"
    roles, groups = [], log.table.named("group")
    if log.times is not None:
        head += f", from {log.when(log.times.argmin())} to {log.when(log.times.argmax())}"
        roles.append(f"Times: {', '.join(column.name for column in log.time_columns)}")
    if log.groups is not None:
        roles.append(f"Groups ({len(set(log.groups))}): {groups[0].name}")
    unused = [pair for pair in log.rows.left_out if pair[0] not in (*log.time_columns, *groups)]
    return [head, *roles, *replace(log.rows, left_out=unused).report(), *log.notes]
