"""The Space Folding Model, in the toolkit's style."""

from sfa_tk.sfm.sfm_execute import sfm_execute
from sfa_tk.sfm.sfm_load import sfm_load
from sfa_tk.sfm.sfm_save import sfm_save
from sfa_tk.sfm.sfm_train import sfm_train

__all__ = ["sfm_execute", "sfm_load", "sfm_save", "sfm_train"]
