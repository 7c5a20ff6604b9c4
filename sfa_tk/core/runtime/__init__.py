"""Threads, progress bars, optional dependencies and the escaping of users' text."""
