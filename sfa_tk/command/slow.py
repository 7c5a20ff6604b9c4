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
from sfa_tk.core.series.outputs import duration
from sfa_tk.estimators import SFA
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal
from sfa_tk.readers.table import SECONDS, Table

# Without --features, so many are reported, each with so many inputs.
_FEATURES, _INPUTS = 5, 3
# Below this share of linked rows, the user should hear what cost the others.
_FEW_PAIRS = 0.9


def run(args: Namespace) -> None:
    """Fit, and report each feature's timescale and strongest inputs."""
    outputs = Outputs(args, args.log)
    with working("Reading"):
        log = read_table(args.log, reading_of(args), Goal.LOG)
    say(*describe_log(log))
    model = _fit(args, log)
    name_columns(model, log.precedent().names)
    say(*_usage(model, log), "", *feature_table(model, log.names, log.time_unit))
    outputs.write(model, lambda: slow_columns(model, log), lambda: slow_figure(model, log))


def _fit(args: Namespace, log: Table) -> SFA:
    def fitted(count: int | None) -> SFA:
        model = SFA(count, degree=args.degree, lag=args.lag, delays=args.delays)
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
    if pairs < _FEW_PAIRS * count:
        worst = int(np.argmax(model.n_missing_))
        if 4 * model.n_missing_[worst] > count - pairs:
            missing = counted(model.n_missing_[worst], "row")
            lines[0] += f". The most gaps are in {log.names[worst]}: {missing}"
        elif log.times is not None:
            lines[0] += ". Rows are linked only where they follow at the usual interval"
    return lines


def feature_table(model: SFA, names: list[str], unit: str | None) -> list[str]:
    """Return each slow feature's timescale, and the inputs that correlate with it most."""
    rows = [["feature", "timescale", "strongest inputs (correlation)"]]
    for number, (steps, correlations) in enumerate(zip(model.timescales_, model.correlations_), 1):
        strongest = np.argsort(-np.abs(correlations), kind="stable")[:_INPUTS]
        inputs = ", ".join(f"{names[i]} {correlations[i]:+.2f}" for i in strongest)
        amount = steps * model.time_step_ if unit and model.time_step_ else None
        scale = f"{steps:.3g} rows" if amount is None else f"{amount:.3g} {unit}"
        scale = duration(amount) if amount and unit == SECONDS else scale
        rows.append([f"slow{number}", scale if steps else "none", inputs])
    return aligned(rows, "<><")


def slow_columns(model: SFA, log: Table) -> Columns:
    """Return the slow features of each row."""
    return with_ids(log, numbered("slow", model.transform(log.x, **marks_of(log))))


def slow_figure(model: SFA, log: Table) -> Any:
    """Draw the slow features over time."""
    from sfa_tk.plots import plot_slow_features

    return plot_slow_features(model, log.x, names=log.names, **marks_of(log))
