"""``sfa-tk monitor``: learn normal operation, accept changes, and list the alarms."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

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
from sfa_tk.command.models import open_model, precedent_of, remembered
from sfa_tk.command.outputs import Columns, Outputs
from sfa_tk.core.monitor.episodes import Episode
from sfa_tk.core.monitor.report import Report
from sfa_tk.estimators import SFAMonitor
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading
from sfa_tk.readers.table import Table, listed

# Of more episodes, those with the most alarms are listed.
_LISTED = 30


def run(args: Namespace) -> None:
    """Fit on the normal logs or open a saved monitor, change it as asked, and judge the logs."""
    saved, more = _is_model(args.normal), args.more or []
    # A saved monitor may be replaced by its own next version.
    outputs = Outputs(
        args, None if saved and args.save == args.normal else args.normal, *more, *args.new
    )
    if args.accept and not (args.new and args.save):
        raise ValueError("--accept takes rows of a NEW log into a model. Give NEW and --save.")
    checked = len(args.new) or len(more) + (not saved)
    if (args.plot and checked != 1) or (args.out and not checked):
        raise ValueError("--plot takes exactly one log, and --out at least one. Give it as NEW.")
    with working("Reading"):
        if saved:
            model = open_model(args.normal)
            if not isinstance(model, SFAMonitor) or args.false_alarm_rate is not None:
                raise ValueError(
                    f"{args.normal} must be a monitor, and keeps its false alarm rate."
                )
            normal, outputs.notes = [], remembered(args.normal, model)
        else:
            rate = 0.01 if args.false_alarm_rate is None else args.false_alarm_rate
            model = SFAMonitor(rate, missing_values=None)
            normal = [read_table(args.normal, reading_of(args), Goal.LOG)]
            outputs.notes["reading"] = normal[0].precedent()._asdict()
        precedent, reading = precedent_of(outputs.notes), reading_of(args) if saved else Reading()
        normal += [read_table(path, reading, Goal.LOG, precedent) for path in more]
        new = [read_table(path, reading, Goal.LOG, precedent) for path in args.new]

    if normal:
        say(*(line for log in normal for line in describe_log(log)))
        _learn(model, normal, None)
        name_columns(model, precedent.names)
    model.sensor_names_ = [*normal, *new][0].names if normal or new else model.sensor_names_
    model.shelve(*args.shelve or ()).unshelve(*args.unshelve or ())
    if args.accept:
        chosen = [np.any([_between(log, *ends) for ends in args.accept], axis=0) for log in new]
        if not any(rows.any() for rows in chosen):
            raise ValueError("No row lies in the range of --accept. Give its start, then its end.")
        _learn(model, new, chosen)
        say(f"Accepted as normal: {counted(sum(map(np.count_nonzero, chosen)), 'row')}")
    say(f"Rows learnt from: {model.n_samples_used_:,}")
    if normal and not new:
        say("The training rows are checked themselves, and raise fewer alarms than new ones would.")
    check(model, new or normal, outputs, introduce=bool(new))


def _is_model(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return "model.json" in archive.namelist()


def _learn(model: SFAMonitor, logs: list[Table], weights: Any) -> None:
    marks = {key: [marks_of(log)[key] for log in logs] for key in ("times", "groups")}
    given = {key: own for key, own in marks.items() if all(values is not None for values in own)}
    with working("Training"), in_file_terms(logs[0]):
        model.partial_fit([log.x for log in logs], sample_weight=weights, **given)


def _between(log: Table, *ends: str) -> Any:
    """Tell for each row whether it lies between two times, or else two row numbers, inclusive."""
    places = log.row_numbers if log.times is None else log.times
    written = {log.when(row): place for row, place in enumerate(places)}
    parse: Any = np.datetime64 if places.dtype.kind == "M" else np.float64
    try:
        start, end = (written[text] if text in written else parse(text) for text in ends)
        # An end such as 2024-02-03 includes that whole day.
        return (places >= start) & (places.astype(end.dtype) <= end)
    except (TypeError, ValueError):
        raise ValueError(
            f"--accept cannot place {' to '.join(ends)} in {log.sheet.place}. Write the times as "
            f"its rows have them, such as {log.when(0)!r}."
        ) from None


def check(model: SFAMonitor, logs: list[Table], outputs: Outputs, introduce: bool = False) -> None:
    """List the episodes of alarms in each log, and write the outputs."""
    for what, names in (("Counters", model.counters_), ("Shelved sensors", model.shelved_)):
        if names:
            say(f"{what}, not watched: {listed(names)}")
    reports = []
    for log in logs:
        if introduce or len(logs) > 1:
            say("", describe_log(log)[0], *log.notes)
        with working("Checking"), in_file_terms(log):
            report = model.statistics(log.x, **marks_of(log))
            episodes = model.episodes(log.x, **marks_of(log))
        reports.append(report)
        say(
            f"Alarms: {report.alarm.sum():,} of {counted(len(log.x), 'row')} "
            f"({report.alarm.mean():.1%}), in {counted(len(episodes), 'episode')}. While the "
            f"process stays as it was, expect up to about {100 * model.false_alarm_rate:g}%."
        )
        if report.missing.any():
            missing = np.isnan(log.x).sum(axis=0) * ~np.isin(log.names, model.shelved_)
            rows = counted((report.missing > 0).sum(), "row")
            worst = log.names[missing.argmax()]
            say(f"Not fully checked: {rows} with missing values, most often in {worst}.")
        if episodes:
            say("", *_episode_table(episodes, log))

    def figure() -> Any:
        from sfa_tk.plots import plot_monitor

        return plot_monitor(model, logs[0].x, **marks_of(logs[0]))

    outputs.write(model, lambda: _table(model, logs, reports), figure)


def _table(model: SFAMonitor, logs: list[Table], reports: list[Report]) -> Columns:
    """Return the verdict on every row. Several logs keep the columns that all of them have."""
    tables = []
    for log, report in zip(logs, reports):
        blame = np.nan_to_num(model.contributions(log.x, **marks_of(log)))
        leading = np.where(report.alarm, np.array(log.names, object)[blame.argmax(axis=1)], "")
        results = [*report.as_dict().items(), ("leading sensor", leading)]
        if len(logs) == 1:
            return with_ids(log, results)
        tables.append(
            dict(with_ids(log, [("log", np.full(len(log.x), log.sheet.place)), *results]))
        )
    shared = [name for name in tables[0] if all(name in table for table in tables)]
    return [(name, np.concatenate([table[name] for table in tables])) for name in shared]


def _episode_table(episodes: list[Episode], log: Table) -> list[str]:
    longest = sorted(range(len(episodes)), key=lambda i: -episodes[i].alarms)[:_LISTED]
    about = "leading sensors: actual (expected)"
    rows = [["group", "start", "end", "alarms", "peak", "statistic", "kind", about]]
    for episode in (episodes[i] for i in sorted(longest)):
        ends = log.when(episode.first_row), log.when(episode.last_row)
        figures = f"{episode.alarms:,}", f"{episode.peak:.3g}", episode.statistic, episode.kind
        sensors = map(
            "{} {:.5g} ({:.5g})".format, episode.sensors, episode.actual, episode.expected
        )
        rows.append([episode.group, *ends, *figures, ", ".join(sensors)])
    first = int(log.groups is None)
    lines = aligned([row[first:] for row in rows], "<<<>><<<"[first:])
    if rest := len(episodes) - len(longest):
        lines.append(f"and {counted(rest, 'shorter episode')}. --out gives the alarm of every row.")
    return lines
