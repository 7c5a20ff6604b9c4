"""The experiments of Konen (2012) on few training rows, repeated on pendigits and Libras.

Five classes of each stand in for the paper's gestures. With 12 principal components, the
threshold D_x + K is 95 rows.
"""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from tqdm import tqdm

from sfa_tk import add_noisy_copies, dataLoad, sfa_classify, sfa_crossval, xp_dim
from sfa_tk.plots import demo_parser, new_figure, plot_train_and_test, save_or_show

K, FEW, FOLDS = 5, 74, 10
FOLD_ROWS, THRESHOLD = FEW - FEW / FOLDS, xp_dim(12) + K
SIZES = np.array([40, 60, 80, 90, 100, 110, 120, 160, 240])
PP_RANGES = np.arange(2, 15)
COPIES = np.array([0, 15, 30, 45, 75, 130, 200, 300, 500])
NCSIGMAS = (0.1, 0.5, 1.0, 2.0, 3.2)


def five_classes(name):
    x, realclass, xtst, realc_tst, opts = dataLoad({}, {"dataset": name})
    x, labels = np.vstack([x, xtst]), np.concatenate([realclass, realc_tst])
    chosen = np.isin(labels, opts.classes[:K])
    return x[chosen], labels[chosen]


def split(data, rows, seed):
    x, xtst, realclass, realc_tst = train_test_split(
        *data, train_size=rows, stratify=data[1], random_state=seed
    )
    return x, realclass, xtst, realc_tst


def sfa(run, sets, seed, pp_range=12, epsD=0.01, **pars):
    """Call `run`, which is sfa_classify or sfa_crossval, without the automatic bootstrap."""
    opts = {"pp_range": pp_range, "sfa_range": K - 1, "verbose": 0, "CL": {"epsD": epsD}}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "N = .* too few")  # that is the experiment
        return run(*sets, opts, {"doPB": 0, "seed": seed, "nfolds": FOLDS, **pars})


def forest(sets, seed, trees, ncopies=0, oob=False):
    """Return the test error, and the out-of-bag error if asked."""
    x, realclass, xtst, realc_tst = sets
    realclass, x = add_noisy_copies(realclass, x, {"ncopies": ncopies, "seed": seed})
    model = RandomForestClassifier(trees, max_features=3, oob_score=oob, random_state=seed)
    error = 1 - model.fit(x, realclass).score(xtst, realc_tst)
    return (error, 1 - model.oob_score_) if oob else error


def one_run(data, seed, trees):
    """Return every curve of every figure for one seed, as error rates."""
    splits = [split(data, rows, seed) for rows in SIZES if rows + K <= len(data[0])]
    plain = [sfa(sfa_classify, sets, seed) for sets in splits]
    forests = np.transpose([forest(sets, seed, trees, oob=True) for sets in splits])
    x, labels = few = split(data, FEW, seed)[:2]
    # The seed alone decides the folds, so the forest is tested on those of every SFA run.
    folds = sfa(sfa_crossval, few, seed).folds

    def cv_sfa(**settings):
        return sfa(sfa_crossval, few, seed, **settings).errtst

    def cv_forest(ncopies):
        mistakes = 0
        for fold in np.unique(folds):
            tested = folds == fold
            sets = x[~tested], labels[~tested], x[tested], labels[tested]
            mistakes += forest(sets, seed * FOLDS + fold, trees, ncopies) * tested.sum()
        return mistakes / FEW

    by_sigma = {s: np.transpose([cv_sfa(ncopies=n, ncsigma=s) for n in COPIES]) for s in NCSIGMAS}
    rf0 = cv_forest(0)
    return {
        "fig1": {
            "SFA, test": [res.errtst[0] for res in plain],
            "SFA, training": [res.errtrn[0] for res in plain],
            "SFA + bootstrap, test": [
                sfa(sfa_classify, sets, seed, doPB=1).errtst[0] for sets in splits
            ],
            "forest, test": forests[0],
            "forest, out of bag": forests[1],
        },
        "fig5": {
            "SFA": [cv_sfa(pp_range=n)[0] for n in PP_RANGES],
            "SFA, epsD = 0": [cv_sfa(pp_range=n, epsD=0)[0] for n in PP_RANGES],
            "forest": [rf0] * len(PP_RANGES),
        },
        "fig6": {
            "SFA + Gauss": by_sigma[1.0][0],
            "Gauss only": by_sigma[1.0][1],
            "forest": [rf0] * len(COPIES),
        },
        "ncsigma": {f"ncsigma = {s}": errors[0] for s, errors in by_sigma.items()},
        "fig7": {
            "FF5": [cv_sfa(pp_range=5)[0]],
            "SFA200": [cv_sfa(ncopies=200)[0]],
            "RF0": [rf0],
            "RF200": [cv_forest(200)],
        },
    }


# For each figure: the values along its axis, their name, and where N = D_x + K.
AXES = {
    "fig1": (SIZES, "training rows N", THRESHOLD),
    "fig5": (PP_RANGES, "pp_range", np.interp(FOLD_ROWS - K, [*map(xp_dim, PP_RANGES)], PP_RANGES)),
    "fig6": (COPIES + FOLD_ROWS, "training rows with copies", THRESHOLD),
    "ncsigma": (COPIES + FOLD_ROWS, "training rows with copies", THRESHOLD),
}


def draw(key, errors):
    """Draw one figure from errors[data set][curve], in per cent with a row per run."""
    figure = new_figure(10, 3.8)
    for axes, (name, curves) in zip(figure.subplots(1, len(errors)), errors.items()):
        axes.set(title=name, ylabel="error rate, %")
        if key == "fig7":
            axes.boxplot([runs[:, 0] for runs in curves.values()], tick_labels=list(curves))
            axes.set_xlabel("strategy")
            continue
        values, xlabel, threshold = AXES[key]
        for label, runs in curves.items():
            axes.errorbar(
                values[: runs.shape[1]], runs.mean(0), runs.std(0), capsize=2, label=label
            )
        axes.axvline(threshold, color="0.3", linestyle=":", label="$N = D_x + K$")
        axes.set(xlabel=xlabel, ylim=(-1, None))
    if key != "fig7":
        figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure


def class_sweep(runs, trees):
    """Return errors[figure][data set][curve], and the figures."""
    data = {name: five_classes(name) for name in ("pendigits", "Libras")}
    jobs = tqdm([(name, seed) for name in data for seed in range(runs)], unit="run")
    results = {(name, seed): one_run(data[name], seed, trees) for name, seed in jobs}
    errors = {
        key: {
            name: {
                c: 100 * np.array([results[name, s][key][c] for s in range(runs)]) for c in curves
            }
            for name in data
        }
        for key, curves in results["Libras", 0].items()
    }
    figures = {f"sweep_{key}": draw(key, errors[key]) for key in errors}
    for rows in (160, 71):
        x, realclass, xtst, realc_tst = split(data["pendigits"], rows, 0)
        res = sfa(sfa_classify, (x, realclass, xtst[:160], realc_tst[:160]), 0)
        figures[f"sweep_fig4_{rows}_rows"] = plot_train_and_test(res, realc_tst[:160])
    return errors, figures


if __name__ == "__main__":
    parser = demo_parser(__doc__)
    parser.add_argument("--runs", type=int, default=10, help="seeds per point (default: 10)")
    parser.add_argument("--trees", type=int, default=100, help="trees per forest (default: 100)")
    args = parser.parse_args()
    errors, figures = class_sweep(args.runs, args.trees)
    for key, by_data in errors.items():
        print(f"\n{key}: mean error in %", *(["at", AXES[key][0].round()] if key in AXES else []))
        for name, curves in by_data.items():
            for label, runs in curves.items():
                print(
                    f"  {name + ', ' + label:<34}", *(f"{mean:5.1f}" for mean in runs.mean(axis=0))
                )
    save_or_show(figures, args.save)
