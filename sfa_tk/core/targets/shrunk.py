"""The old name of `slow_functions_in`, until the toolkit's shrinkage has moved."""

from typing import Any

from sfa_tk.core.targets.train import slow_functions_in


def shrunk_functions(examples: Any, space: Any, shrinkage: Any, white: Any) -> Any:
    """Call `slow_functions_in`."""
    return slow_functions_in(space, examples, shrinkage, white)
