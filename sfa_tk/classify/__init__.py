"""Classification with SFA and the parametric bootstrap."""

from typing import TYPE_CHECKING

from sfa_tk.classify.add_noisy_copies import add_noisy_copies as add_noisy_copies
from sfa_tk.classify.gaussClassifier import gaussClassifier as gaussClassifier
from sfa_tk.classify.gaussCreate import gaussCreate as gaussCreate
from sfa_tk.classify.gaussLoad import gaussLoad as gaussLoad
from sfa_tk.classify.gaussSave import gaussSave as gaussSave
from sfa_tk.classify.mk_confmat import mk_confmat as mk_confmat
from sfa_tk.classify.optsDefault import optsDefault as optsDefault
from sfa_tk.classify.parsDefault import parsDefault as parsDefault
from sfa_tk.classify.sfa_classify import sfa_classify as sfa_classify
from sfa_tk.classify.sfa_crossval import sfa_crossval as sfa_crossval
from sfa_tk.classify.sfaClassModel import sfaClassModel as sfaClassModel
from sfa_tk.classify.sfaClassPredict import sfaClassPredict as sfaClassPredict
from sfa_tk.classify.sfaPBootstrap import sfaPBootstrap as sfaPBootstrap

# Type checkers take each "as" above for an export, and cannot read a computed list.
if not TYPE_CHECKING:
    __all__ = [name for name, value in globals().items() if callable(value)]
