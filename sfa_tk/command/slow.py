"""``sfa-tk slow``: the slow features of a log."""

from __future__ import annotations

import math
from argparse import Namespace
from typing import Any

import numpy as np

from sfa_tk.command.console import aligned, counted, say, working
from sfa_tk.command.inputs import (
    describe_log,
    in_file_terms,
    marks_of,
    name_columns,
    numbered,
    reading_of,
    with_ids,
)
from sfa_tk.command.outputs import Columns, Outputs
from sfa_tk.core.inputs.times import as_times
from sfa_tk.core.series.course import course_of
from sfa_tk.core.series.outputs import duration
from sfa_tk.estimators import SFA
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal
from sfa_tk.readers.table import SECONDS, Table, codes_of

# The number of features without --features, and the number of inputs that are listed for each.
_FEATURES, _INPUTS = 5, 3
# Below this share of linked rows, the user should hear what cost the others.
_FEW_PAIRS = 0.9
_COUNTER, _STEP = "a counter or a steady drift", "a single step"


def run(args: Namespace) -> None:
    """Fit, and report each feature's timescale and strongest inputs."""
    outputs = Outputs(args, args.log)
    with working("Reading"):
        log = read_table(args.log, reading_of(args), Goal.LOG)
    say(*describe_log(log))
    if max(args.lag, args.delays, args.degree) >= len(log.x):
        raise ValueError(
            f"--lag, --delays and --degree must be below the {counted(len(log.x), 'row')} of the "
            "log."
        )
    model = _fit(args, log)
    precedent = log.precedent()
    name_columns(model, precedent.names)
    notes = outputs.notes = {"reading": precedent._asdict(), "courses": _courses(model, log)}
    say(*_usage(model, log), "", *feature_table(model, log.names, notes))
    if any(course.startswith((_COUNTER, _STEP)) for course in notes["courses"]):
        say(
            "", "A counter or a step also enters the other features. To be rid of it, see --ignore."
        )
    outputs.write(model, lambda: slow_columns(model, log), lambda: slow_figure(model, log, notes))


def _fit(args: Namespace, log: Table) -> SFA:
    def fitted(count: int | None) -> SFA:
        model = SFA(
            count, degree=args.degree, lag=args.lag, delays=args.delays, missing_values=None
        )
        return model.fit(log.x, **marks_of(log))

    with working("Training"), in_file_terms(log):
        if args.features:
            return fitted(args.features)
        inputs = len(log.names) * (args.delays + 1)
        try:
            return fitted(min(_FEATURES, math.comb(inputs + args.degree, args.degree) - 1))
        except ValueError:
            # Constant or redundant columns leave fewer. Any other error comes again.
            return fitted(None)


def _usage(model: SFA, log: Table) -> list[str]:
    count, pairs = len(log.x), model.n_pairs_used_
    lines = [f"Rows used: {model.n_samples_used_:,} of {count:,}, in {counted(pairs, 'pair')}"]
    possible = count - model.lag - model.delays
    if pairs < _FEW_PAIRS * possible:
        worst = int(np.argmax(model.n_missing_))
        if 4 * (model.delays + 1) * model.n_missing_.sum() > possible - pairs:
            missing = counted(model.n_missing_[worst], "row")
            lines[0] += f". The most gaps are in {log.names[worst]}: {missing}"
        elif log.times is not None:
            lines[0] += ". Rows are linked only where they follow at the usual interval"
    return lines


def _courses(model: SFA, log: Table) -> list[str]:
    """Word the timescale of each feature, or what it does instead in the longest sequence."""

    def lasting(steps: float) -> str:
        if not (log.time_unit and model.time_step_):
            return f"{steps:.3g} rows"
        amount = steps * model.time_step_
        return duration(amount) if log.time_unit == SECONDS else f"{amount:.3g} {log.time_unit}"

    steps = np.arange(len(log.x), dtype=np.float64)
    if log.times is not None and model.time_step_:
        steps = as_times(log.times, len(log.x)) / model.time_step_
    groups = codes_of(log.groups, len(log.x))
    sequences = np.append(0, np.cumsum((np.diff(groups) != 0) | (np.diff(steps) < 0)))
    rows = np.flatnonzero((sequences == np.bincount(sequences).argmax()) & ~np.isnan(steps))
    texts = []
    for y, timescale in zip(model.transform(log.x, **marks_of(log))[rows].T, model.timescales_):
        kind, value = course_of(y, steps[rows], timescale)
        wording = {
            "step": f"{_STEP} at {log.when(rows[int(value)])}" if kind == "step" else "",
            "counter": _COUNTER,
            "oscillation": f"a period of {lasting(value)}",
            "unresolved": "slower than the log can show",
            "smooth": lasting(value),
        }
        texts.append(wording.get(kind) or (lasting(timescale) if timescale else "none"))
    return texts


def feature_table(model: SFA, names: list[str], notes: dict[str, Any]) -> list[str]:
    """Return each slow feature's timescale, and the inputs that correlate with it most."""
    courses = notes.get("courses") or [f"{steps:.3g} rows" for steps in model.timescales_]
    rows = [["feature", "timescale", "strongest inputs (correlation)"]]
    for number, (course, correlations) in enumerate(zip(courses, model.correlations_), 1):
        strongest = np.argsort(-np.abs(correlations), kind="stable")[:_INPUTS]
        inputs = ", ".join(f"{names[i]} {correlations[i]:+.2f}" for i in strongest)
        rows.append([f"slow{number}", course, inputs])
    return aligned(rows, "<><")


def slow_columns(model: SFA, log: Table) -> Columns:
    """Return the slow features of each row."""
    return with_ids(log, numbered("slow", model.transform(log.x, **marks_of(log))))


def slow_figure(model: SFA, log: Table, notes: dict[str, Any]) -> Any:
    """Draw the slow features over time."""
    from sfa_tk.plots import plot_slow_features

    figure = plot_slow_features(model, log.x, names=log.names, **marks_of(log))
    for number, (axes, course) in enumerate(zip(figure.axes[::2], notes.get("courses", ())), 1):
        axes.set_title(f"slow{number}: {course}", loc="left", fontsize="medium", parse_math=False)
    return figure
