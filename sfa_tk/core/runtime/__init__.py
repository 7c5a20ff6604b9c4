"""Threads, progress bars and optional dependencies."""
