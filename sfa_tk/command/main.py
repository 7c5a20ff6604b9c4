"""The entry point. NumPy and the rest are imported only once there is work to do."""

from __future__ import annotations

import importlib
import sys
import warnings
from collections.abc import Sequence

from sfa_tk.command.arguments import build_parser
from sfa_tk.command.console import complain, standard_streams

# The status of a program that Ctrl-C ended, as shells report it.
_INTERRUPTED = 130
# The readers have matched the columns and chosen the categories, and the reports count the gaps.
_REPORTED = "X does not have valid feature names|Only .* pairs|Column .* holds numbers as text"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return the exit status."""
    words = sys.argv[1:] if argv is None else argv
    try:
        with standard_streams(), warnings.catch_warnings():
            args = build_parser().parse_args(words or ["--help"])
            warnings.showwarning = lambda message, *_: complain(f"warning: {message}")
            warnings.filterwarnings("ignore", _REPORTED)
            importlib.import_module(f"sfa_tk.command.{args.subcommand}").run(args)
    except KeyboardInterrupt:
        complain("interrupted")
        return _INTERRUPTED
    except (ImportError, MemoryError, OSError, TypeError, ValueError) as error:
        complain(f"error: {str(error) or 'there is not enough memory.'}")
    except Exception as error:
        complain(f"error: {type(error).__name__}: {error}")
    else:
        return 0
    return 1
