"""The entry point. NumPy and the rest are imported only once there is work to do."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Sequence

from sfa_tk.command.arguments import build_parser
from sfa_tk.command.console import complain

# The status of a program that Ctrl-C ended, as shells report it.
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return the exit status."""
    words = sys.argv[1:] if argv is None else argv
    args = build_parser().parse_args(words or ["--help"])
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: complain(f"warning: {message}")
            # The readers have matched the columns by name, and the reports count the gaps.
            warnings.filterwarnings("ignore", "X does not have valid feature names|Only .* pairs")
            importlib.import_module(f"sfa_tk.command.{args.subcommand}").run(args)
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
    except (ImportError, MemoryError, OSError, TypeError, ValueError) as error:
        complain(f"error: {str(error) or 'there is not enough memory.'}")
        return 1
    return 0
