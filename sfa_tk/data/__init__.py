"""Data sets: bundled, synthetic, and the user's own files."""

from sfa_tk.data.dataLoad import dataLoad
from sfa_tk.data.divide_rand import divide_rand
from sfa_tk.data.resample_recordings import resample_recordings

__all__ = ["dataLoad", "divide_rand", "resample_recordings"]
