"""Users' text, made safe to print and to draw."""

from __future__ import annotations

import re

# A terminal would obey these characters, or turn the line round at them. Fonts have no glyphs for
# them, and SVG forbids most.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Write control characters as escapes."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)
