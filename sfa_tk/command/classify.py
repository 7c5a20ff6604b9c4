"""``sfa-tk classify``: learn the classes of a table's rows, or of recordings."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sfa_tk.command.console import counted, say, working
from sfa_tk.command.inputs import beside, name_columns, read_recordings, reading_of, with_ids
from sfa_tk.command.outputs import Columns, Outputs
from sfa_tk.command.verdicts import confusion, error_rate, prediction_columns
from sfa_tk.core.classes.folds import assign_folds
from sfa_tk.core.inputs.labels import encode
from sfa_tk.core.inputs.views import Array
from sfa_tk.estimators import RecordingClassifier, SFAClassifier
from sfa_tk.readers.columns import Role
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.labels import typed_labels
from sfa_tk.readers.mat_data import is_mat, read_mat_files
from sfa_tk.readers.reading import Goal, Reading
from sfa_tk.readers.recordings import split_recordings


class _Examples(NamedTuple):
    """Rows or recordings, with their classes."""

    data: Array | list[Array]
    labels: Array
    groups: Array | None
    names: Sequence[str] | None
    report: list[str]
    with_ids: Callable[[Columns], Columns]

    def take(self, chosen: Array) -> Array | list[Array]:
        """Return the data of the examples that a mask marks."""
        if isinstance(self.data, list):
            return [self.data[i] for i in np.flatnonzero(chosen)]
        return self.data[chosen]


def run(args: Namespace) -> None:
    """Cross-validate, and train on everything if the model is wanted."""
    outputs = Outputs(args, args.table)
    if args.folds == 1 or (not args.folds and (outputs.out or outputs.plot or not outputs.save)):
        raise ValueError("--folds must be 2 or more, or 0 with --save as the only output.")
    examples = _read(args.table, reading_of(args))
    classes, recorded = encode(examples.labels), isinstance(examples.data, list)
    noun = "recording" if recorded else "row"
    size = f"{counted(len(examples.labels), noun)}, {counted(len(classes.classes), 'class')}"
    say(f"{args.table}: {size}", *examples.report)
    if len(classes.classes) < 2:
        raise ValueError(f"{args.table} has only one class. Check --label, or add another class.")
    kind = RecordingClassifier if recorded else SFAClassifier
    create = partial(kind, class_weight="balanced" if args.balanced else None)
    if args.folds:
        predicted, probability = _cross_validate(create, examples, args.folds)
        guess = 1 - classes.counts.max() / len(examples.labels)
        say(f"Error of always guessing the commonest class: {guess:.1%}", "")
        say(*confusion(examples.labels, predicted))
    model: Any = None
    if outputs.save or outputs.plot:
        with working(f"Training on all {noun}s"):
            model = _trained(create, examples, np.ones(len(examples.labels), bool))

    def figure() -> Any:
        from sfa_tk.plots import plot_predictions

        drawn = plot_predictions(model.transform(examples.data), predicted, examples.labels)
        matrix, cloud = drawn.axes
        matrix.set_title(f"Cross-validated {matrix.get_title().lower()}")
        cloud.set_title(f"The training {noun}s, as the final model sees them")
        return drawn

    if model:
        name_columns(model, examples.names)
    outputs.write(
        model, lambda: examples.with_ids(prediction_columns(predicted, probability)), figure
    )


def _read(path: Path, reading: Reading) -> _Examples:
    if is_mat(path) and path.is_file():
        (x, labels), *test = read_mat_files([path], reading)
        ids = [("row", np.arange(1, len(x) + 1)), ("class", labels.astype(str))]
        report = ["The test set, xtst, is left for sfa-tk apply."] * len(test)
        return _Examples(x, labels, None, None, report, partial(beside, ids))
    if path.is_dir():
        found = read_recordings(path, reading)
    else:
        with working("Reading"):
            table = read_table(path, reading, Goal.CLASSES)
        if table.goal is Goal.CLASSES:
            report = table.report()
            if table.having(Role.TIME) and table.groups is not None and not reading.group:
                report.append(
                    "Each row is classified by itself. For whole sequences, see --recording."
                )
            labels, groups, names = (
                _typed(table.labels),
                _typed(table.groups),
                table.precedent().names,
            )
            return _Examples(
                table.inputs(), labels, groups, names, report, partial(with_ids, table)
            )
        found = split_recordings(table, path.name)
    labels, lengths = _typed(found.labels), [len(array) for array in found.arrays]
    steps = f"Steps in a recording: {' to '.join(map(str, sorted({min(lengths), max(lengths)})))}"
    ids = [*found.ids, ("class", labels.astype(str))]
    names = found.example.precedent().names
    report = [*found.roles, steps, *found.example.report()]
    return _Examples(
        found.arrays, labels, _typed(found.groups), names, report, partial(beside, ids)
    )


def _typed(words: Array | None) -> Any:
    return None if words is None else typed_labels(words)[0]


def _trained(create: Callable[[], Any], examples: _Examples, chosen: Array) -> Any:
    labels = examples.labels[chosen]
    groups = None if examples.groups is None else examples.groups[chosen]
    # The estimator can leave groups out only if some class occurs in two of them.
    if groups is not None and len(set(zip(labels, groups))) == len(set(labels)):
        groups = None
    return create().fit(examples.take(chosen), labels, groups=groups)


def _cross_validate(
    create: Callable[[], Any], examples: _Examples, count: int
) -> tuple[Array, Array]:
    """Return each example's class and its probability, by a model that has not seen it."""
    labels, groups = examples.labels, examples.groups
    folds = assign_folds(labels, groups, count)
    count, untrained = folds.max() + 1, set()
    predicted, probability = labels.copy(), np.empty(len(labels))
    with working("") as work:
        for fold in range(count):
            work.step, tested = f"Testing part {fold + 1} of {count}", folds == fold
            known = np.unique(labels[~tested])
            if len(known) < 2:
                unit = "examples" if groups is None else "groups"
                raise ValueError(
                    f"Cross-validation needs at least two classes with two {unit} or more each. "
                    "Add data, or only train, with --folds 0 --save MODEL."
                )
            untrained |= set(np.setdiff1d(labels[tested], known).tolist())
            model = _trained(create, examples, ~tested)
            probabilities = model.predict_proba(examples.take(tested))
            predicted[tested] = model.classes_[probabilities.argmax(axis=1)]
            probability[tested] = probabilities.max(axis=1)
    how = f"{count} folds" + (
        "" if groups is None else f" of whole groups, {len(set(groups))} in all"
    )
    say("", f"Cross-validated error: {error_rate(labels, predicted)}, in {how}")
    if groups is None:
        say("If examples share a person or session, new ones will do worse: see --group.")
    if untrained:
        names = ", ".join(map(str, sorted(untrained)))
        say(f"In one fold only, so never learnt when tested: {names}")
    return predicted, probability
