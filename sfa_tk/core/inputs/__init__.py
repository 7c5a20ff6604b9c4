"""Users' data: tables, labels, checks, and the source that hands out their rows."""
