"""Slow Feature Analysis: the MATLAB toolkit sfa-tk in Python."""
