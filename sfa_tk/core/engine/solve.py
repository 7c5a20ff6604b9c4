"""What the monitor imports until it calls `SlowSums` itself."""

from sfa_tk.core.algorithm import Rank, SlowSums, Solution
from sfa_tk.core.engine.moments import Sums

__all__ = ["Rank", "solve"]


def solve(sums: Sums, count: int | None, rank: Rank) -> Solution:
    """Solve."""
    return SlowSums(sums=sums).solve(count, rank)
