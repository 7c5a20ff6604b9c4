"""Users' files as tables, logs and recordings."""
