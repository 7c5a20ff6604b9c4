"""Space folding in two dimensions: four data sets that no straight line can separate.

python demo/folding_demo.py [--save DIR]
"""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from sfa_tk import sfm_execute, sfm_train
from sfa_tk.plots import demo_parser, plot_folding, save_or_show

# For each example: the centres of each class's blobs, their spread, and the fold to draw.
EXAMPLES = {
    "reflective": ([[(2, 0.5), (-2, 0.5)], [(0, 1.5), (0, -0.5)]], 0.4, "origin"),
    "rotational": ([[(2, 0), (-2, 0)], [(0, 2), (0, -2)]], 0.5, "origin"),
    "non-symmetric": ([[(1, 1), (5, 5)], [(3, 3)], [(7, 1)]], 0.6, "class"),
    "XOR": ([[(1.5, 1.5), (-1.5, -1.5)], [(1.5, -1.5), (-1.5, 1.5)]], 0.5, "class"),
}
FOLDING_POINTS = ("origin", "mean", "class", "auto")


def blobs(centres, sigma, rows, rng):
    """Draw the classes in turn, each from its blobs in turn."""
    turns, codes = np.divmod(np.arange(rows), len(centres))
    x = [centres[code][turn % len(centres[code])] for turn, code in zip(turns, codes)]
    return x + rng.normal(0, sigma, (rows, 2)), codes + 1


def lda_accuracy(x, realclass, xtst, realc_tst):
    return 100 * LinearDiscriminantAnalysis().fit(x, realclass).score(xtst, realc_tst)


def main():
    args = demo_parser(__doc__).parse_args()

    rng, figures = np.random.default_rng(0), {}
    print("Test accuracy of LDA in %, by folding point")
    print(f"{'':14}" + "".join(f"{name:>8}" for name in ("none", *FOLDING_POINTS)))
    for name, (centres, sigma, drawn) in EXAMPLES.items():
        x, realclass = blobs(centres, sigma, 200, rng)
        xtst, realc_tst = blobs(centres, sigma, 6000, rng)
        scores = [lda_accuracy(x, realclass, xtst, realc_tst)]
        for fold_at in FOLDING_POINTS:
            model = sfm_train(x, realclass, {"fold_at": fold_at})
            chi, chi_tst = sfm_execute(model, x), sfm_execute(model, xtst)
            scores.append(lda_accuracy(chi, realclass, chi_tst, realc_tst))
            if fold_at == drawn:
                figures[f"folding_{name}"] = plot_folding(model, x, realclass, title=name)
        print(f"{name:14}" + "".join(f"{score:8.1f}" for score in scores))
    save_or_show(figures, args.save)


if __name__ == "__main__":
    main()
