"""Delays: each row side by side with earlier ones."""

from __future__ import annotations

import numpy as np

from sfa_tk.core.inputs.views import Array, Subset, Table, View, origin


class Delayed(View):
    """Row t is x[t], x[t - step], .., x[t - delays * step]. x[0] stands in for earlier rows."""

    def __init__(self, table: Table, delays: int, step: int) -> None:
        self.table, self.parts = table, [table]
        self.offsets = step * np.arange(delays + 1)
        self.shape = (len(table), table.shape[1] * (delays + 1))

    def __getitem__(self, rows: slice | Array) -> Array:
        rows = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        history = (rows[:, None] - self.offsets).clip(0)
        low, high = history[:, -1].min(), rows.max() + 1
        if high - low <= history.size:
            # Neighbouring rows share their history, so it is read only once.
            values = np.ascontiguousarray(self.table[low:high]).take(history - low, axis=0)
        else:
            values = Subset(self.table, history.ravel())[:]
        return values.reshape(len(rows), -1)

    def origin(self, name: str, row: int, column: int) -> tuple[str, int, int]:
        """Return where a cell stands in what the user passed."""
        delay, column = divmod(column, self.table.shape[1])
        return origin(self.table, name, max(row - int(self.offsets[delay]), 0), column)
