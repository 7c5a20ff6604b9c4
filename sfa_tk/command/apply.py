"""``sfa-tk apply``: run a saved model on new data."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import numpy as np

from sfa_tk.classify.sfaClassPredict import sfaClassPredict
from sfa_tk.command.console import counted, say, working
from sfa_tk.command.inputs import (
    beside,
    describe_log,
    numbered,
    read_recordings,
    reading_of,
    with_ids,
)
from sfa_tk.command.models import inputs_of, kind_of, open_model
from sfa_tk.command.outputs import Columns, Outputs, print_table
from sfa_tk.command.verdicts import confusion, error_rate, prediction_columns
from sfa_tk.core.inputs.views import Array
from sfa_tk.readers.columns import Role
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.gaps import require_complete
from sfa_tk.readers.labels import typed_labels
from sfa_tk.readers.reading import Goal, Precedent
from sfa_tk.readers.table import Table
from sfa_tk.sfa.sfa_execute import sfa_execute
from sfa_tk.sfm.sfm_execute import sfm_execute

# So many outputs of a plain map are drawn.
_DRAWN = 5

Results = tuple[Callable[[], Columns], Callable[[], Any]]
"""What makes the table, and what makes the figure."""


def run(args: Namespace) -> None:
    """Apply the model. Without --out, the table is printed, and the report goes to stderr."""
    outputs = Outputs(args, args.model, args.table, *(args.classifiers or ()))
    model = open_model(args.model)
    kind = kind_of(model)
    if kind == "GaussHandle" or (args.classifiers and kind != "SFAHandle"):
        raise ValueError(
            "Give the three files of sfaClassModel as: sfa-tk apply sFilename TABLE "
            "--classifiers gFilename xFilename."
        )
    if kind == "SFAMonitor":
        from sfa_tk.command.monitor import check

        return check(model, [_log(args, model)], outputs)
    with redirect_stdout(sys.stdout if outputs.out else sys.stderr):
        if kind == "SFA":
            from sfa_tk.command.slow import slow_columns, slow_figure

            log = _log(args, model)
            results: Results = partial(slow_columns, model, log), partial(slow_figure, model, log)
        elif kind == "RecordingClassifier":
            results = _on_recordings(args, model)
        elif kind == "SFAClassifier" or args.classifiers:
            results = _on_rows(args, model)
        else:
            results = _mapped(args, model)
    outputs.write(model, *results)
    if not outputs.out:
        print_table(results[0]())


def _read(args: Namespace, model: Any, goal: Goal) -> Table:
    return read_table(args.table, reading_of(args), goal, Precedent(*inputs_of(model)))


def _log(args: Namespace, model: Any) -> Table:
    with working("Reading"):
        log = _read(args, model, Goal.LOG)
    say(*describe_log(log))
    return log


def _on_rows(args: Namespace, model: Any) -> Results:
    with working("Reading"):
        rows = _read(args, model, Goal.CLASSES)
    require_complete(rows, rows.having(Role.FEATURE))
    labels = rows.labels
    say(f"{args.table}: {counted(len(rows.x), 'row')}", *rows.report())
    if not args.classifiers:
        return _classified(model, rows.x, labels, partial(with_ids, rows))
    files = dict(zip(("sFilename", "gFilename", "xFilename"), (args.model, *args.classifiers)))
    res = sfaClassPredict(rows.x, None, {**files, "verbose": 0})
    figure = _judged(res.predT, labels, lambda: res.ytst)
    return partial(with_ids, rows, [("predicted", res.predT.astype(str))]), figure


def _on_recordings(args: Namespace, model: Any) -> Results:
    found = read_recordings(args.table, reading_of(args), Precedent(*inputs_of(model)))
    say(f"{args.table}: {counted(len(found.arrays), 'recording')}", *found.example.report())
    labels = found.labels
    # Folders that are all named after the model's classes say what is right.
    if args.table.is_dir() and not set(labels if labels is not None else [""]) <= {
        *map(str, model.classes_)
    }:
        labels = None
    return _classified(model, found.arrays, labels, partial(beside, found.ids))


def _classified(
    model: Any, data: Any, labels: Array | None, join: Callable[[Columns], Columns]
) -> Results:
    with working("Classifying"):
        probabilities = model.predict_proba(data)
    predicted = model.classes_[probabilities.argmax(axis=1)]
    columns = prediction_columns(predicted, probabilities.max(axis=1))
    return partial(join, columns), _judged(predicted, labels, partial(model.transform, data))


def _judged(
    predicted: Array, labels: Array | None, features: Callable[[], Array]
) -> Callable[[], Any]:
    """Report the predictions, with their errors if the labels are known. Return their figure."""
    if labels is None:
        counts = zip(*np.unique(predicted, return_counts=True))
        say("Predicted: " + ", ".join(f"{label} {count:,}" for label, count in counts))
    else:
        labels, predicted = typed_labels(labels, predicted.astype(str))
        say("", f"Error: {error_rate(labels, predicted)}", *confusion(labels, predicted))

    def figure() -> Any:
        from sfa_tk.plots import plot_predictions

        return plot_predictions(features(), predicted, labels)

    return figure


def _mapped(args: Namespace, model: Any) -> Results:
    """Apply a model that maps each row by itself. A row with a missing value gets none."""
    with working("Reading"):
        rows = _read(args, model, Goal.ROWS)
    say(f"{args.table}: {counted(len(rows.x), 'row')}", *rows.report())
    kind, complete = kind_of(model), ~np.isnan(rows.x).any(axis=1)
    if not complete.any():
        raise ValueError(f"Every row of {args.table} lacks a value that the model needs.")
    execute: Any = {"SFAHandle": sfa_execute, "FoldingModel": sfm_execute}.get(kind)
    values = execute(model, rows.x[complete]) if execute else model.transform(rows.x[complete])
    y = np.full((len(rows.x), values.shape[1]), np.nan)
    y[complete] = values
    columns = numbered("slow" if kind == "SFAHandle" else "folded", y)

    def figure() -> Any:
        from sfa_tk.plots import plot_signals

        return plot_signals(
            rows.row_numbers, {name: {name: cells} for name, cells in columns[:_DRAWN]}
        )

    return partial(with_ids, rows, columns), figure
