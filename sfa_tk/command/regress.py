"""``sfa-tk regress``: learn to predict numbers from a table's rows."""

from __future__ import annotations

from argparse import Namespace
from functools import partial

import numpy as np

from sfa_tk.command.console import counted, say, working
from sfa_tk.command.examples import rows_of
from sfa_tk.command.inputs import reading_of
from sfa_tk.command.learning import Learner, checked_outputs
from sfa_tk.command.verdicts import number_columns, number_errors, number_figure, target_names
from sfa_tk.estimators import SFARegressor
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal


def run(args: Namespace) -> None:
    """Cross-validate, and train on everything if the model is wanted."""
    outputs = checked_outputs(args)
    with working("Reading"):
        rows = rows_of(read_table(args.table, reading_of(args), Goal.TARGETS))
    say(f"{args.table}: {counted(len(rows.data), 'row')}", *rows.report)
    outputs.notes, predicted = rows.notes, np.empty(rows.truth.shape)
    names = target_names(rows.notes, predicted.shape[1])
    learner = Learner(partial(SFARegressor, missing_values=None), rows, rows.truth)
    if args.folds:
        for model, tested in learner.tests(args.folds):
            predicted[tested] = model.predict(rows.data[tested]).reshape(-1, len(names))
        say("", "Cross-validated error:", *number_errors(names, rows.truth, predicted))
    outputs.write(
        learner.final_model() if outputs.save else None,
        lambda: rows.with_ids(number_columns(names, predicted)),
        partial(number_figure, names, rows.truth, predicted, "Cross-validated "),
    )
