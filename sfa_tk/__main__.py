"""``python -m sfa_tk`` runs the command, for shells that do not find ``sfa-tk``."""

import sys

from sfa_tk.command.main import main

if __name__ == "__main__":
    sys.exit(main())
