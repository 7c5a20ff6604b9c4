"""Classify real data with SFA: the script from the appendix of Konen (2012), and its main result.

python demo/class_demo2.py
python demo/class_demo2.py --dataset libras --tstfrac 0.72 [--doPB 0] [--ncmethod 1]
python demo/class_demo2.py --dataset train.csv --testfile test.csv --label species
"""

import argparse
import os
import re
import sys
import warnings

import numpy as np

from sfa_tk import dataLoad, divide_rand, mk_confmat, optsDefault, parsDefault, sfa_classify

FEW_ROWS, SEEDS = 100, 10
BOOTSTRAPS = {"no bootstrap": {"doPB": 0}, **{f"ncmethod {n}": {"ncmethod": n} for n in (1, 2, 3)}}


def class_demo2(opts, pars):
    x, realclass, xtst, realc_tst, opts = dataLoad(opts, pars)
    print(
        f"{len(x)} training and {len(xtst)} test rows, {opts.idim} columns, {opts.nclass} classes"
    )
    if pars.dataset == "vowel":
        print("The test rows come from new speakers, which makes them much harder.")
    print()
    res = sfa_classify(x, realclass, xtst, realc_tst, opts, pars)
    confmat, classerr = mk_confmat(realc_tst, res.predT, opts.nclass, opts.classes)

    print("\nConfusion matrix & class errors on test set\n --- true class ---")
    names = [str(label) for label in opts.classes]
    width = max(5, *map(len, names)) + 1
    rows = [("", names), *zip(names, confmat), ("error", [f"{rate:.3f}" for rate in classerr])]
    for title, cells in rows:
        print(f"{title:<{width}}" + "".join(f"{cell:>{width}}" for cell in cells))
    return res


def few_rows_errors(dataset):
    """Return the mean test error of each of the BOOTSTRAPS, and that without SFA or copies."""
    rows, labels, *_ = dataLoad(None, {"dataset": dataset, "tstfrac": 0})
    errors = []
    for seed in range(SEEDS):
        # divide_rand sets floor(N * tstfrac) + 1 rows aside, which leaves FEW_ROWS.
        split = {"tstfrac": 1 - (FEW_ROWS + 0.5) / len(rows), "seed": seed}
        x, xtst, realclass, realc_tst = divide_rand(rows, labels, split)
        results = [
            sfa_classify(x, realclass, xtst, realc_tst, {"verbose": 0}, {"seed": seed, **pars})
            for pars in BOOTSTRAPS.values()
        ]
        errors.append([*(res.errtst[0] for res in results), results[0].errtst[1]])
    return np.mean(errors, axis=0)


def show_bootstrap():
    print(f"\nWith only {FEW_ROWS} training rows SFA overfits, and noisy copies of them cure that.")
    print(f"Test errors, as means over {SEEDS} random splits (without SFA: no copies either):\n")
    print(" " * 9 + "".join(f"{title:>14}" for title in (*BOOTSTRAPS, "without SFA")))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "N = .* too few")  # that is the experiment
        for dataset in "libras", "pendigits":
            print(f"{dataset:<9}" + "".join(f"{rate:>14.1%}" for rate in few_rows_errors(dataset)))


def main():
    sys.stdout.reconfigure(errors="backslashreplace")  # for labels that the console cannot show
    opts, pars = optsDefault(), parsDefault()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--dataset", help="vowel (default), libras, pendigits, synthetic, or a table or .mat file")
    add("--testfile", metavar="FILE", help="the test set (default: a random 40%% of the rows)")
    add("--tstfrac", type=float, help="share of the rows to test on, without a test file or vowel")
    add("--label", metavar="COLUMN", help="name or number of the label column (default: the last)")
    add("--group", metavar="COLUMN", help="people or sessions, which the split keeps whole")
    add("--ignore", metavar="COLUMN", action="append", help="a column to leave out")
    add("--keep", metavar="COLUMN", action="append", help="a feature that looks like IDs or times")
    add("--sheet", help="name or number of a workbook's sheet")
    add("--encoding", help="of a text file (default: UTF-8)")
    add(
        "--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, if it is ambiguous"
    )
    add("--pp_range", type=int, help="principal components to expand (default: from the data)")
    add("--doPB", type=int, choices=[0, 1], help="bootstrap if rows are few (default: 1)")
    add("--ncmethod", type=int, choices=[1, 2, 3], help="kind of noisy copies (default: 3)")
    add("--ncopies", type=int, help="noisy copies to add, however many rows there are")
    add("--seed", type=int, help="seed of the split and the copies (default: 4)")
    add("--dographics", type=int, choices=range(5), help="plot level (default: 0, with --save 1)")
    add("--save", metavar="DIR", help="save the figures instead of showing them")
    args = parser.parse_args()

    if args.tstfrac is not None and (args.testfile or args.dataset in (None, "vowel")):
        parser.error("These data have a test set of their own. Try --tstfrac on --dataset libras.")
    if args.save:
        opts.dographics, os.environ["MPLBACKEND"] = 1, "agg"  # no windows
    for settings in (opts, pars):
        settings.update({k: v for k, v in vars(args).items() if k in settings and v is not None})

    def as_option(setting):
        return f"--{setting[1]}" if setting[1] in args else setting[0]

    try:
        res = class_demo2(opts, pars)
        if args.dataset is None:
            show_bootstrap()
        if opts.dographics:
            from sfa_tk.plots import save_or_show

            figures = {f"class_demo2_{n}": figure for n, figure in enumerate(res.figures, 1)}
            save_or_show(figures, args.save)
    except (ImportError, OSError, TypeError, ValueError) as error:
        sys.exit(re.sub(r"\bpars\.(\w+)", as_option, f"error: {error}"))


if __name__ == "__main__":
    main()
