"""Cross-validation and training, for classes and for numbers alike."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from sfa_tk.command.console import say, working
from sfa_tk.command.examples import Examples
from sfa_tk.command.inputs import name_columns
from sfa_tk.command.outputs import Outputs
from sfa_tk.core.classes.folds import assign_folds, stretch_folds
from sfa_tk.core.inputs.recordings import as_recordings
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.recordings.resampling import stacked
from sfa_tk.estimators.tables import copy_groups
from sfa_tk.readers.table import codes_of, listed

# Recordings are compared at this number of steps, to find copies.
_COMPARED_STEPS = 64
# The folds get equal shares of each tenth of a numeric target.
_LEVELS = 10
# With a clock, the estimator makes its choices by leaving out tenths of the time.
_TUNING_STRETCHES = 10


def checked_outputs(args: Namespace) -> Outputs:
    """Return the outputs, if the folds can give them."""
    outputs = Outputs(args, args.table)
    if args.folds == 1 or (not args.folds and (outputs.out or outputs.plot or not outputs.save)):
        raise ValueError("--folds must be 2 or more, or 0 with --save as the only output.")
    return outputs


class Learner:
    """Trains the models that `create` makes. `y` is a vector of classes, or columns of numbers."""

    def __init__(self, create: Callable[[], Any], examples: Examples, y: Array) -> None:
        self.create, self.examples, self.y = create, examples, y
        self.classes = y if y.ndim == 1 else np.zeros(len(y))
        self.groups = None if examples.groups is None else codes_of(examples.groups, len(y))

    def final_model(self) -> Any:
        """Return a model that is trained on all examples, and knows the names of its columns."""
        with working(f"Training on all {self.examples.noun}s"):
            model = self._trained(np.ones(len(self.y), bool))
        name_columns(model, self.examples.notes["reading"]["names"])
        return model

    def tests(self, count: int) -> Iterator[tuple[Any, Array]]:
        """Yield a model for each fold, with the mask of the examples that it has not seen."""
        with working("Dividing") as rename:
            folds = self._folds(min(count, len(self.y)))
            numbers = range(folds.max() + 1)
            variety = min(len(np.unique(self.y[folds != fold])) for fold in numbers)
            if variety < 2 or len(self._confined(folds)) == len(np.unique(self.classes)):
                unit = "examples" if self.groups is None else "groups"
                kind = "classes" if self.y.ndim == 1 else "values of the target"
                raise ValueError(
                    f"Cross-validation needs at least two {kind} with two {unit} or more each. "
                    "Check the report, add data, or only train, with --folds 0 --save MODEL."
                )
            for fold in numbers:
                rename(f"Testing part {fold + 1} of {len(numbers)}")
                yield self._trained(folds != fold), folds == fold

    def _trained(self, chosen: Array) -> Any:
        y, classes = self.y[chosen], self.classes[chosen]
        groups = None if self.groups is None else self.groups[chosen]
        if groups is None and self.examples.times is not None:
            # Tuned on single rows, a model would lean on their neighbours in time.
            times, groups = self.examples.times[chosen], np.empty(len(y), np.intp)
            for own in (classes == label for label in np.unique(classes)):
                groups[own] = stretch_folds(times[own], None, _TUNING_STRETCHES)
        # The estimator can leave groups out only if some class occurs in two of them.
        if groups is not None and len(set(zip(classes, groups))) == len(set(classes)):
            groups = None
        y = y[:, 0] if y.shape[1:] == (1,) else y
        return self.create().fit(self.examples.data[chosen], y, groups=groups)

    def _folds(self, count: int) -> Array:
        """Divide the examples so that no fold gives another away, and say how."""
        times, y = self.examples.times, self.y
        strata = y if y.ndim == 1 else stretch_folds(y[:, 0], None, _LEVELS)
        together, notes = self._copies() if self.groups is None else self.groups, []
        if self.groups is not None:
            how = f"of whole groups, {self.groups.max() + 1:,} in all"
            folds = assign_folds(strata, together, count)
        elif times is None:
            folds, how = assign_folds(strata, together, count), "at random"
            notes.append(
                "If examples share a person or session, new ones will do worse: see --group."
            )
        else:
            (folds, notes), how = self._stretches(times, together, count), "by stretches of time"
        if self.groups is None and together is not None:
            how += f", with equal ones and near copies together ({len({*together}):,} distinct)"
        if confined := [*map(str, self._confined(folds))]:
            notes.append(f"In one fold only, so never learnt when tested: {listed(confined)}")
        division = f"The {self.examples.noun}s were divided into {folds.max() + 1} folds {how}."
        say("", division, *notes)
        return folds

    def _stretches(self, times: Array, copies: Array | None, count: int) -> tuple[Array, list[str]]:
        """Return folds in time. A class that lies within one could never be learnt, and is cut."""
        folds = stretch_folds(times, copies, count)
        confined = self._confined(folds)
        for own in (self.classes == label for label in confined):
            folds[own] = stretch_folds(times[own], None if copies is None else copies[own], count)
        note = (
            "These classes lie in one stretch, so each was cut into stretches of its own, and "
            f"drift may flatter their error: {listed([*map(str, confined)])}"
        )
        return codes_of(folds, len(folds)), [note] * bool(confined)

    def _copies(self) -> Array | None:
        rows = self.examples.data
        if rows.ndim == 1:
            rows = stacked(as_recordings(rows, "X").arrays, _COMPARED_STEPS).reshape(len(rows), -1)
        return copy_groups(rows, self.y if self.y.ndim == 1 else None)

    def _confined(self, folds: Array) -> list[Any]:
        """Return the classes that lie in a single fold."""
        labels = np.unique(self.y) if self.y.ndim == 1 else ()
        return [c for c in labels if not np.ptp(folds[self.classes == c])]
