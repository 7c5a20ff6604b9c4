"""``sfa-tk show``: describe a saved model."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import numpy as np

from sfa_tk.command.console import aligned, say
from sfa_tk.command.models import inputs_of, kind_of, open_model, remembered
from sfa_tk.command.verdicts import target_names
from sfa_tk.readers.table import listed

_TITLES = {
    "SFA": "slow features of a log",
    "SFAClassifier": "a classifier of a table's rows",
    "SFARegressor": "a regressor of a table's rows",
    "RecordingClassifier": "a classifier of recordings",
    "SFAMonitor": "a process monitor",
    "SpaceFolding": "a space folding",
    "SFAHandle": "an SFA model of the toolkit",
    "GaussHandle": "a classifier of the toolkit",
    "FoldingModel": "a space folding of the toolkit",
}
# The fields of the toolkit's models that say how they were made.
_FIELDS = ("deg", "step", "pp_type", "algo", "aligned", "fold_at", "solver", "converged")


def run(args: Namespace) -> None:
    """Print a model's kind, columns and settings, and what it learnt."""
    model = open_model(args.model)
    kind, toolkit = kind_of(model), isinstance(model, dict)
    settings = (
        {key: model[key] for key in _FIELDS if key in model} if toolkit else model.get_params()
    )
    say(f"{args.model}: {_TITLES[kind]}" + ("" if toolkit else f" ({kind})"))
    say("Settings: " + ", ".join(f"{key}={value}" for key, value in settings.items()))
    if kind == "SFAHandle" and "avg0" not in model:
        return
    (names, count), notes = inputs_of(model), remembered(args.model, model)
    say(f"Columns ({count}): {', '.join(names) if names else 'no names, so they go by order'}")
    names = names or [f"input {number}" for number in range(1, count + 1)]
    for index, levels in getattr(model, "categories_", {}).items():
        say(f"Categories of {names[index]}: {listed(levels) or 'none that repeat'}")
    classes = model.get("classes") if toolkit else getattr(model, "classes_", None)
    if classes is not None:
        written = notes.get("written_classes") or [*map(str, classes)]
        say(f"Classes ({len(classes)}): {listed(written)}")
    options = notes["reading"].get("options", {}) | notes.get("cutting", {})
    if given := [f"{key}={value}" for key, value in options.items() if value]:
        say(f"Later files are read with: {', '.join(given)}")
    say(*_learnt(model, kind, names, notes))


def _learnt(model: Any, kind: str, names: list[str], notes: dict[str, Any]) -> list[str]:
    if kind == "SFA":
        from sfa_tk.command.slow import feature_table

        # The model does not know whether its times were dates or plain numbers.
        step = model.time_step_ and f". One step is {model.time_step_:g} (seconds, for dates)"
        size = f"Rows learnt from: {model.n_samples_used_:,}{step or ''}"
        return [size, "", *feature_table(model, names, notes)]
    if kind == "SFARegressor":
        errors = np.atleast_1d(model.left_out_error_)
        rows = zip(target_names(notes, len(errors)), map("{:.4g}".format, errors))
        return ["", *aligned([["target", "RMSE on left-out rows"], *rows], "<>")]
    if kind == "SFAMonitor":
        from sfa_tk.core.monitor.model import STATISTICS

        limits = [[name, f"{limit:.4g}"] for name, limit in zip(STATISTICS, model.limits_)]
        sizes = (f"{size:.3g}".replace("inf", "not watched") for size in model.smallest_offsets_)
        offsets = [*map(list, zip(model.sensor_names_, sizes))]
        return [
            f"Rows learnt from: {model.n_samples_used_:,}",
            "",
            *aligned([["statistic", "limit"], *limits], "<>"),
            "",
            *aligned([["sensor", "smallest lasting offset seen"], *offsets], "<>"),
        ]
    deltas = model.get("DSF") if isinstance(model, dict) else getattr(model, "delta_values_", None)
    if deltas is None:
        return []
    return [f"Delta values, slowest first: {listed([f'{delta:.3g}' for delta in deltas])}"]
