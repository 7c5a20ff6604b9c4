"""Slow Feature Analysis: the MATLAB toolkit sfa-tk in Python."""

# ruff: noqa: F403 - each folder lists its functions once, in its own __all__
from sfa_tk import classify, data, lcov, sfa, sfm
from sfa_tk.classify import *
from sfa_tk.data import *
from sfa_tk.lcov import *
from sfa_tk.sfa import *
from sfa_tk.sfm import *

__all__ = [*classify.__all__, *data.__all__, *lcov.__all__, *sfa.__all__, *sfm.__all__]
