"""Classification with SFA and the parametric bootstrap."""

from sfa_tk.classify.add_noisy_copies import add_noisy_copies
from sfa_tk.classify.gaussClassifier import gaussClassifier
from sfa_tk.classify.gaussCreate import gaussCreate
from sfa_tk.classify.gaussLoad import gaussLoad
from sfa_tk.classify.gaussSave import gaussSave
from sfa_tk.classify.mk_confmat import mk_confmat
from sfa_tk.classify.optsDefault import optsDefault
from sfa_tk.classify.parsDefault import parsDefault
from sfa_tk.classify.sfa_classify import sfa_classify
from sfa_tk.classify.sfa_crossval import sfa_crossval
from sfa_tk.classify.sfaClassModel import sfaClassModel
from sfa_tk.classify.sfaClassPredict import sfaClassPredict
from sfa_tk.classify.sfaPBootstrap import sfaPBootstrap

__all__ = [
    "add_noisy_copies",
    "gaussClassifier",
    "gaussCreate",
    "gaussLoad",
    "gaussSave",
    "mk_confmat",
    "optsDefault",
    "parsDefault",
    "sfaClassModel",
    "sfaClassPredict",
    "sfaPBootstrap",
    "sfa_classify",
    "sfa_crossval",
]
