"""``sfa-tk monitor``: learn normal operation, and list the alarms."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import numpy as np

from sfa_tk.command.console import aligned, counted, say, working
from sfa_tk.command.inputs import (
    describe_log,
    in_file_terms,
    marks_of,
    name_columns,
    reading_of,
    with_ids,
)
from sfa_tk.command.outputs import Columns, Outputs
from sfa_tk.estimators import SFAMonitor
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading
from sfa_tk.readers.table import Table

# Of more episodes, those with the most alarms are listed.
_LISTED = 30


def run(args: Namespace) -> None:
    """Fit on NORMAL, and judge NEW or else NORMAL itself."""
    if isinstance(args.new, list):
        args.new = args.new[0] if args.new else None
    outputs = Outputs(args, args.normal, args.new)
    with working("Reading"):
        normal = read_table(args.normal, reading_of(args), Goal.LOG)
        precedent = normal.precedent()
        new = read_table(args.new, Reading(), Goal.LOG, precedent) if args.new else normal
    say(*describe_log(normal))
    with working("Training"), in_file_terms(normal):
        model = SFAMonitor(args.false_alarm_rate or 0.01).fit(normal.x, **marks_of(normal))
    model.sensor_names_ = normal.names
    name_columns(model, precedent.names)
    say(f"Rows learnt from: {model.n_samples_used_:,}", "")
    if args.new:
        say(describe_log(new)[0], *new.notes)
    else:
        say("The training rows are checked themselves, and raise fewer alarms than new ones would.")
    check(model, new, outputs)


def check(model: SFAMonitor, log: Table, outputs: Outputs) -> None:
    """List the episodes of alarms in a log, and write the outputs."""
    with working("Checking"), in_file_terms(log):
        episodes = model.episodes(log.x, **marks_of(log))
    alarms, count = sum(episode.alarms for episode in episodes), len(log.x)
    say(
        f"Alarms: {alarms:,} of {counted(count, 'row')} ({alarms / count:.1%}), in "
        f"{counted(len(episodes), 'episode')}. Normal data would give up to about "
        f"{100 * model.false_alarm_rate:g}%."
    )
    missing = np.isnan(log.x)
    if missing.any():
        worst = log.names[missing.sum(axis=0).argmax()]
        rows = counted(missing.any(axis=1).sum(), "row")
        say(f"Not fully checked: {rows} with missing values, most often in {worst}.")
    if episodes:
        say("", *_episode_table(episodes, log))

    def table() -> Columns:
        report = model.statistics(log.x, **marks_of(log))
        blame = np.nan_to_num(model.contributions(log.x, **marks_of(log)))
        leading = np.where(report.alarm, np.array(log.names, object)[blame.argmax(axis=1)], "")
        return with_ids(log, [*report.as_dict().items(), ("leading sensor", leading)])

    def figure() -> Any:
        from sfa_tk.plots import plot_monitor

        return plot_monitor(model, log.x, **marks_of(log))

    outputs.write(model, table, figure)


def _episode_table(episodes: list[Any], log: Table) -> list[str]:
    longest = sorted(range(len(episodes)), key=lambda i: -episodes[i].alarms)[:_LISTED]
    rows = [["group", "start", "end", "alarms", "peak", "kind", "leading sensors"]]
    for episode in (episodes[i] for i in sorted(longest)):
        ends = log.when(episode.first_row), log.when(episode.last_row)
        figures = f"{episode.alarms:,}", f"{episode.peak:.3g}"
        rows.append([episode.group, *ends, *figures, episode.kind, ", ".join(episode.sensors)])
    first = int(log.groups is None)
    lines = aligned([row[first:] for row in rows], "<<<>><<"[first:])
    if rest := len(episodes) - len(longest):
        lines.append(f"and {counted(rest, 'shorter episode')}. --out gives the alarm of every row.")
    return lines
