"""Slow Feature Analysis and its signal helpers."""

from typing import TYPE_CHECKING

from sfa_tk.sfa.eta import eta as eta
from sfa_tk.sfa.etaval import etaval as etaval
from sfa_tk.sfa.expansion import expansion as expansion
from sfa_tk.sfa.invariances import invariances as invariances
from sfa_tk.sfa.leta import leta as leta
from sfa_tk.sfa.nl_regress import nl_regress as nl_regress
from sfa_tk.sfa.optimal_stimulus import optimal_stimulus as optimal_stimulus
from sfa_tk.sfa.sfa1 import sfa1 as sfa1
from sfa_tk.sfa.sfa1_create import sfa1_create as sfa1_create
from sfa_tk.sfa.sfa1_step import sfa1_step as sfa1_step
from sfa_tk.sfa.sfa2 import sfa2 as sfa2
from sfa_tk.sfa.sfa2_create import sfa2_create as sfa2_create
from sfa_tk.sfa.sfa2_step import sfa2_step as sfa2_step
from sfa_tk.sfa.sfa_clear import sfa_clear as sfa_clear
from sfa_tk.sfa.sfa_clearall import sfa_clearall as sfa_clearall
from sfa_tk.sfa.sfa_execute import sfa_execute as sfa_execute
from sfa_tk.sfa.sfa_getHf import sfa_getHf as sfa_getHf
from sfa_tk.sfa.sfa_load import sfa_load as sfa_load
from sfa_tk.sfa.sfa_save import sfa_save as sfa_save
from sfa_tk.sfa.sfa_step import sfa_step as sfa_step
from sfa_tk.sfa.timediff import timediff as timediff
from sfa_tk.sfa.xp_dim import xp_dim as xp_dim

# Type checkers take each "as" above for an export, and cannot read a computed list.
if not TYPE_CHECKING:
    __all__ = [name for name, value in globals().items() if callable(value)]
