"""``sfa-tk classify``: learn the classes of a table's rows, or of recordings."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np

from sfa_tk.command.console import counted, say, working
from sfa_tk.command.examples import Examples, recordings_of, rows_of
from sfa_tk.command.inputs import beside, reading_of
from sfa_tk.command.learning import Learner, checked_outputs
from sfa_tk.command.verdicts import confusion, error_rate, prediction_columns
from sfa_tk.estimators import RecordingClassifier, SFAClassifier
from sfa_tk.readers.cells import folded, is_number, with_points
from sfa_tk.readers.columns import Role
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.labels import typed_labels
from sfa_tk.readers.mat_data import is_mat, read_mat_files
from sfa_tk.readers.reading import Goal
from sfa_tk.readers.recording_files import is_ts


def run(args: Namespace) -> None:
    """Cross-validate, and train on everything if the model is wanted."""
    outputs, examples = checked_outputs(args), _read(args)
    [labels] = typed_labels(examples.truth)
    classes, firsts, counts = np.unique(labels, return_index=True, return_counts=True)
    size = f"{counted(len(labels), examples.noun)}, {counted(len(classes), 'class')}"
    say(f"{args.table}: {size}", *examples.report)
    if len(classes) < 2:
        raise ValueError(f"{args.table} has only one class. Check --label, or add another class.")
    written = examples.truth[firsts]
    outputs.notes = examples.notes | {"written_classes": written.tolist()}
    # A MAT file bypasses the readers' search for marks, so it is left to the estimator.
    given = [float(with_points(mark)) for mark in args.missing or () if is_number(mark)] or None
    marks = None if "marks" in examples.notes["reading"] else given if args.missing else "auto"
    settings: Any = {"class_weight": "balanced" if args.balanced else None, "missing_values": marks}
    create: Any = partial(SFAClassifier, **settings)
    if examples.data.ndim == 1:
        create = partial(RecordingClassifier, spatial=_vectors(args, examples), **settings)
    elif args.spatial or args.step:
        raise ValueError(
            f"--spatial and --step need recordings. To cut {args.table} into some, give --window."
        )
    learner = Learner(create, examples, labels)
    if args.folds:
        probabilities = np.zeros((len(labels), len(classes)))
        for model, tested in learner.tests(args.folds):
            known = np.isin(classes, model.classes_)
            probabilities[np.ix_(tested, known)] = model.predict_proba(examples.data[tested])
        predicted = written[probabilities.argmax(axis=1)]
        say(f"Cross-validated error: {error_rate(examples.truth, predicted)}")
        say(f"Error of always guessing the commonest class: {1 - counts.max() / len(labels):.1%}")
        say("", *confusion(examples.truth, predicted))
    final: Any = learner.final_model() if outputs.save or outputs.plot else None

    def figure() -> Any:
        from sfa_tk.plots import plot_predictions

        guesses = classes[probabilities.argmax(axis=1)]
        drawn = plot_predictions(final.transform(examples.data), guesses, labels)
        matrix, cloud = drawn.axes
        matrix.set_title(f"Cross-validated {matrix.get_title().lower()}")
        cloud.set_title(f"The training {examples.noun}s, as the final model sees them")
        return drawn

    outputs.write(
        final, lambda: examples.with_ids(prediction_columns(written, probabilities)), figure
    )


def _read(args: Namespace) -> Examples:
    path, reading = args.table, reading_of(args)
    if is_mat(path) and path.is_file() and not args.window:
        (x, labels), *test = read_mat_files([path], reading)
        ids = [("row", np.arange(1, len(x) + 1)), ("class", labels.astype(str))]
        report = ["The test set, xtst, is left for sfa-tk apply."] * len(test)
        notes = {"reading": {"names": None, "width": 1 if args.row_recordings else x.shape[1]}}
        notes["cutting"] = {"row_recordings": bool(args.row_recordings)}
        data = np.fromiter(x, object) if args.row_recordings else x
        return Examples("row", data, labels.astype(str), report, partial(beside, ids), notes)
    if path.is_dir() or is_ts(path) or args.row_recordings:
        return recordings_of(args)
    with working("Reading"):
        table = read_table(path, reading, Goal.CLASSES)
    if table.goal is Goal.RECORDINGS:
        return recordings_of(args, table=table)
    if args.window:
        label = 1 + table.columns.index(table.having(Role.LABEL)[0])
        return recordings_of(args, reading=reading._replace(label=[label]))
    if table.times is not None:
        table.notes.append("Each row is classified by itself. For sequences, see --window.")
    return rows_of(table)


def _vectors(args: Namespace, examples: Examples) -> list[list[int]] | None:
    """Return the indices of the channels in each --spatial, which are given by name or number."""
    reading = examples.notes["reading"]
    names = reading["names"] or [str(number + 1) for number in range(reading["width"])]
    known = {str(i + 1): i for i in range(len(names))} | {folded(n): i for i, n in enumerate(names)}
    vectors = [[folded(key) for key in given.split(",")] for given in args.spatial or ()]
    if all(len(vector) == 1 for vector in vectors):
        vectors = [[key for [key] in vectors]] if vectors else []
    for vector in vectors:
        if len(vector) not in (2, 3) or not known.keys() >= {*vector}:
            raise ValueError(
                f"--spatial needs two or three of the channels {', '.join(names)}, with commas "
                f"between, not {','.join(vector)!r}."
            )
    return [[known[key] for key in vector] for vector in vectors] or None
