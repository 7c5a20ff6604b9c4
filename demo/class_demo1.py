"""Classify synthetic data, whose classes a nonlinear mixing hides from a plain classifier."""

from sfa_tk import dataLoad, mk_confmat, optsDefault, parsDefault, sfa_classify
from sfa_tk.plots import demo_parser, plot_classification, save_or_show

args = demo_parser(__doc__).parse_args()

opts, pars = optsDefault(), parsDefault()
opts.idim, opts.nclass = 5, 4
pars.dataset = "synthetic"
pars.npatt, pars.sigma = 100, 0.08  # rows per class, and their noise
pars.MIXING = 1  # 0: none; 1: one mixing for all classes; 2: one per class

x, realclass, xtst, realc_tst, opts = dataLoad(opts, pars)
res = sfa_classify(x, realclass, xtst, realc_tst, opts, pars)
confmat, classerr = mk_confmat(realc_tst, res.predT, opts.nclass, opts.classes)
print(f"Confusion matrix (columns: true class)\n{confmat}\nClass errors: {classerr.round(3)}")

# Setting opts.dographics = 4 above would draw and show the same.
figures = plot_classification(res, x, realclass, realc_tst, level=4)
save_or_show({f"class_demo1_{n}": figure for n, figure in enumerate(figures, 1)}, args.save)
