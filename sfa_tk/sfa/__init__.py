"""Slow Feature Analysis and its signal helpers."""

from sfa_tk.sfa.eta import eta
from sfa_tk.sfa.etaval import etaval
from sfa_tk.sfa.expansion import expansion
from sfa_tk.sfa.invariances import invariances
from sfa_tk.sfa.leta import leta
from sfa_tk.sfa.nl_regress import nl_regress
from sfa_tk.sfa.optimal_stimulus import optimal_stimulus
from sfa_tk.sfa.sfa1 import sfa1
from sfa_tk.sfa.sfa1_create import sfa1_create
from sfa_tk.sfa.sfa1_step import sfa1_step
from sfa_tk.sfa.sfa2 import sfa2
from sfa_tk.sfa.sfa2_create import sfa2_create
from sfa_tk.sfa.sfa2_step import sfa2_step
from sfa_tk.sfa.sfa_clear import sfa_clear
from sfa_tk.sfa.sfa_clearall import sfa_clearall
from sfa_tk.sfa.sfa_execute import sfa_execute
from sfa_tk.sfa.sfa_getHf import sfa_getHf
from sfa_tk.sfa.sfa_load import sfa_load
from sfa_tk.sfa.sfa_save import sfa_save
from sfa_tk.sfa.sfa_step import sfa_step
from sfa_tk.sfa.timediff import timediff
from sfa_tk.sfa.xp_dim import xp_dim

__all__ = [
    "eta",
    "etaval",
    "expansion",
    "invariances",
    "leta",
    "nl_regress",
    "optimal_stimulus",
    "sfa1",
    "sfa1_create",
    "sfa1_step",
    "sfa2",
    "sfa2_create",
    "sfa2_step",
    "sfa_clear",
    "sfa_clearall",
    "sfa_execute",
    "sfa_getHf",
    "sfa_load",
    "sfa_save",
    "sfa_step",
    "timediff",
    "xp_dim",
]
