"""What a monitor says about rows: their statistics, their alarms, and the kinds of those."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from sfa_tk.core.inputs.checks import as_choice
from sfa_tk.core.inputs.views import Array
from sfa_tk.core.monitor.model import DRIFT, FROZEN, RELATION, S2, SE2, SPREAD, STATISTICS, Q

KINDS = np.array(["normal", "missing", "operating point", "dynamics", "sensor"], dtype=object)
# These statistics speak of the sensors, and the others of the process.
TROUBLE = np.isin(np.arange(len(STATISTICS)), [RELATION, FROZEN])
# Prediction errors are steady if their mean explains at least this share of their mean square.
_STEADY_SHARE = 0.5


@dataclass(eq=False)
class Report:
    """The statistics of some rows, with their limits. ``report["T2"]`` gives one of them.

    For a single live row, each attribute lacks its axis of rows.

    Attributes
    ----------
    names : tuple of str
    values : ndarray of shape (rows, statistics)
        NaN for a row in which every value is missing.
    limits : ndarray of shape (statistics,)
    missing : ndarray of int
        How many sensor values each row lacks.
    """

    values: Array
    limits: Array
    missing: Any
    _format_2: bool = field(default=False, repr=False)
    names: ClassVar[tuple[str, ...]] = STATISTICS

    def __getitem__(self, name: str) -> Any:
        return self.values[..., STATISTICS.index(as_choice(name, "The statistic", STATISTICS))]

    @property
    def score(self) -> Any:
        """The largest ratio of a statistic to its limit. Above 1 is an alarm."""
        return np.maximum.reduce(self.values / self.limits, axis=-1)

    @property
    def alarm(self) -> Any:
        """Whether any statistic is above its limit."""
        return self.score > 1

    @property
    def kind(self) -> Any:
        """For an alarm, "operating point", "dynamics" or "sensor". Else "normal" or "missing".

        It is "sensor" only while the process raises no alarm.
        """
        values, above = self.values.T, (self.values / self.limits > 1).T
        # A steady offset causes prediction errors too, but they keep their sign.
        unsteady = values[DRIFT] ** 2 < _STEADY_SHARE * values[SPREAD]
        disturbed = above[S2] | above[SE2] | unsteady & (above[Q] | above[SPREAD])
        disturbed |= above[FROZEN] & self._format_2
        process = above[~TROUBLE | self._format_2].any(axis=0)
        otherwise = np.where(above.any(axis=0), 4, self.missing > 0)
        return KINDS[np.where(process, 2 + disturbed, otherwise)]

    def as_dict(self) -> dict[str, Any]:
        """Return the columns of a table, for example for ``pandas.DataFrame``."""
        verdicts = {"alarm": self.alarm, "kind": self.kind, "score": self.score}
        return {**verdicts, "missing": self.missing, **dict(zip(STATISTICS, self.values.T))}
