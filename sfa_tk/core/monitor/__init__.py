"""The process monitor: slow features, their prediction, and limits set on held-out rows."""
