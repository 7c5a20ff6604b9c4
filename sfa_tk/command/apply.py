"""``sfa-tk apply``: run a saved model on new data."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np

from sfa_tk.classify.sfaClassPredict import sfaClassPredict
from sfa_tk.command import verdicts
from sfa_tk.command.console import counted, say, working
from sfa_tk.command.examples import Examples, recordings_of, rows_of
from sfa_tk.command.inputs import describe_log, numbered, reading_of, with_ids
from sfa_tk.command.models import kind_of, open_model, precedent_of, remembered
from sfa_tk.command.outputs import Columns, Outputs, print_table
from sfa_tk.core.inputs.categories import category_text
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.columns import Role
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.gaps import require_complete
from sfa_tk.readers.labels import typed_labels
from sfa_tk.readers.reading import Goal
from sfa_tk.readers.table import Table, tallied
from sfa_tk.sfa.sfa_execute import sfa_execute
from sfa_tk.sfm.sfm_execute import sfm_execute

# The plot of a plain map shows its first outputs.
_DRAWN = 5
_GOALS = {
    "SFA": Goal.LOG,
    "SFAMonitor": Goal.LOG,
    "SFAClassifier": Goal.CLASSES,
    "SFARegressor": Goal.TARGETS,
}

Results = tuple[Callable[[], Columns], Callable[[], Any]]
"""What makes the table, and what makes the figure."""


def run(args: Namespace) -> None:
    """Apply the model. Without --out, the table is printed, and the report goes to stderr."""
    outputs = Outputs(args, args.model, args.table, *(args.classifiers or ()))
    model = open_model(args.model)
    kind, notes = kind_of(model), remembered(args.model, model)
    if kind == "GaussHandle" or (args.classifiers and kind != "SFAHandle"):
        raise ValueError(
            "Give the three files of sfaClassModel as: sfa-tk apply sFilename TABLE "
            "--classifiers gFilename xFilename."
        )
    if kind != "RecordingClassifier" and (args.window or args.step or args.row_recordings):
        raise ValueError(f"{args.model} classifies no recordings, so leave out their options.")
    if kind == "SFAMonitor":
        from sfa_tk.command.monitor import check

        return check(model, [_read(args, notes, Goal.LOG)], outputs)
    with redirect_stdout(sys.stdout if outputs.out else sys.stderr):
        table, figure = _results(args, model, notes)
    outputs.write(model, table, figure)
    if not outputs.out:
        print_table(table())


def _results(args: Namespace, model: Any, notes: dict[str, Any]) -> Results:
    kind = kind_of(model)
    written = notes.get("written_classes") or [*map(str, getattr(model, "classes_", ()))]
    if kind == "RecordingClassifier":
        examples = recordings_of(args, notes, written)
        say(f"{args.table}: {counted(len(examples.data), examples.noun)}", *examples.report)
        return _classified(model, examples, written)
    table = _read(args, notes, Goal.CLASSES if args.classifiers else _GOALS.get(kind, Goal.ROWS))
    if kind == "SFA":
        from sfa_tk.command.slow import slow_columns, slow_figure

        return partial(slow_columns, model, table), partial(slow_figure, model, table, notes)
    if kind in ("SFAClassifier", "SFARegressor"):
        say(*_unknown_categories(model, table))
    if kind == "SFAClassifier":
        return _classified(model, rows_of(table), written)
    if kind == "SFARegressor":
        return _predicted(model, rows_of(table), notes)
    if not args.classifiers:
        return _mapped(model, table)
    require_complete(table, table.having(Role.FEATURE))
    files = dict(zip(("sFilename", "gFilename", "xFilename"), (args.model, *args.classifiers)))
    res = sfaClassPredict(table.x, None, {**files, "verbose": 0})
    figure = _judged(res.predT.astype(str), table.labels, lambda: res.ytst)
    return partial(with_ids, table, [("predicted", res.predT.astype(str))]), figure


def _read(args: Namespace, notes: dict[str, Any], goal: Goal) -> Table:
    with working("Reading"):
        table = read_table(args.table, reading_of(args), goal, precedent_of(notes))
    say(*describe_log(table))
    return table


def _unknown_categories(model: Any, table: Table) -> Iterator[str]:
    """Name the categories that the model has not learnt, since they may be other spellings."""
    for index in table.categories:
        column, known = table.having(Role.FEATURE)[index], {None, *model.categories_.get(index, ())}
        counts = Counter(table.words(column))
        if new := Counter({w: rows for w, rows in counts.items() if category_text(w) not in known}):
            yield f"Not learnt for {column.name}, so taken as missing: {tallied(new)}"


def _classified(model: Any, examples: Examples, written: list[str]) -> Results:
    with working("Classifying"):
        probabilities = model.predict_proba(examples.data)
    columns = verdicts.prediction_columns(np.array(written, object), probabilities)
    figure = _judged(columns[0][1], examples.truth, partial(model.transform, examples.data))
    return partial(examples.with_ids, columns), figure


def _judged(predicted: Array, labels: Array | None, features: Callable[[], Array]) -> Any:
    """Report the predictions, with their errors where labels are known. Return their figure."""
    known = slice(None) if labels is None else labels != ""
    both = [predicted] if labels is None else [predicted[known], labels[known]]
    if labels is None:
        counts = zip(*np.unique(predicted, return_counts=True))
        say("Predicted: " + ", ".join(f"{label} {count:,}" for label, count in counts))
    else:
        say("", f"Error: {verdicts.error_rate(*both)}", *verdicts.confusion(*both[::-1]))

    def figure() -> Any:
        from sfa_tk.plots import plot_predictions

        return plot_predictions(features()[known], *typed_labels(*both))

    return figure


def _predicted(model: Any, rows: Examples, notes: dict[str, Any]) -> Results:
    with working("Predicting"):
        predicted = model.predict(rows.data).reshape(len(rows.data), -1)
    names = verdicts.target_names(notes, predicted.shape[1])
    truth = None
    if rows.truth is not None:
        # The file may hold only some of the targets. Under other names, they go by their order.
        given = verdicts.target_names(rows.notes, rows.truth.shape[1])
        columns = dict(zip(given if {*given} <= {*names} else names, rows.truth.T))
        truth = np.transpose([columns.get(name, predicted[:, 0] * np.nan) for name in names])
        say("", "Error:", *verdicts.number_errors(names, truth, predicted))
    table = partial(rows.with_ids, verdicts.number_columns(names, predicted))
    return table, partial(verdicts.number_figure, names, truth, predicted)


def _mapped(model: Any, rows: Table) -> Results:
    """Apply a model that maps each row by itself. A row with a missing value gets none."""
    kind, complete = kind_of(model), ~np.isnan(rows.x).any(axis=1)
    if not complete.any():
        raise ValueError(f"Every row of {rows.sheet.place} lacks a value that the model needs.")
    execute: Any = {"SFAHandle": sfa_execute, "FoldingModel": sfm_execute}.get(kind)
    values = execute(model, rows.x[complete]) if execute else model.transform(rows.x[complete])
    y = np.full((len(rows.x), values.shape[1]), np.nan)
    y[complete] = values
    columns = numbered("slow" if kind == "SFAHandle" else "folded", y)

    def figure() -> Any:
        from sfa_tk.plots import plot_signals

        return plot_signals(rows.row_numbers, {name: {name: y} for name, y in columns[:_DRAWN]})

    return partial(with_ids, rows, columns), figure
