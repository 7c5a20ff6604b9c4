"""Table I of the space folding paper: telling handwritten fives from eights.

    python demo/folding_digits.py [FOLDER] [--save DIR]

FOLDER holds UCI's pendigits-orig.tes and pendigits-orig.tra, uncompressed, and gives the paper's
set-up. Without it the bundled digits are used, which are easier: their split mixes the writers.
Data: E. Alpaydin and F. Alimoglu, UCI Machine Learning Repository, CC BY 4.0.
"""

from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from sfa_tk import dataLoad, sfm_execute, sfm_train
from sfa_tk.plots import demo_parser, plot_folding_mds, save_or_show

DIGITS = (5, 8)
FILES = ("pendigits-orig.tes", "pendigits-orig.tra")  # the paper trains on the smaller one


def normalised(points):
    """Centre each digit's 8 x 2 points and scale them by their larger standard deviation."""
    centred = points - points.mean(axis=1, keepdims=True)
    return (centred / centred.std(axis=1).max(axis=1)[:, None, None]).reshape(-1, 16)


def resampled(pen):
    """Return 8 points at equal distances along the path of the pen, jumps included."""
    travelled = np.r_[0, np.cumsum(np.hypot(*np.diff(pen, axis=0).T))]
    stops = np.linspace(0, travelled[-1], 8)
    return np.column_stack([np.interp(stops, travelled, axis) for axis in pen.T])


def read_trajectories(path):
    """Read the fives and eights of a pendigits-orig file."""
    points, labels = [], []
    for sample in path.read_text().split(".SEGMENT")[1:]:
        header, *lines = sample.splitlines()
        label = int(header.split('"')[1])
        if label in DIGITS:
            points.append(resampled(np.loadtxt(lines, comments=".")))
            labels.append(label)
    return normalised(np.array(points)), np.array(labels)


def paper_digits(folder):
    return [part for name in FILES for part in read_trajectories(Path(folder, name))]


def bundled_digits():
    x, realclass, xtst, realc_tst, _ = dataLoad(None, {"dataset": "pendigits"})
    parts = []
    for rows, labels in ((x, realclass), (xtst, realc_tst)):
        wanted = np.isin(labels, DIGITS)
        parts += normalised(rows[wanted].reshape(-1, 8, 2)), labels[wanted]
    return parts


def main():
    parser = demo_parser(__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="of UCI's pendigits-orig files")
    parser.add_argument("--solver", choices=("lbfgs", "newton"), default="lbfgs")
    args = parser.parse_args()
    if args.folder and not all((args.folder / name).is_file() for name in FILES):
        parser.error(f"{args.folder} must hold {' and '.join(FILES)}, uncompressed")

    x, realclass, xtst, realc_tst = paper_digits(args.folder) if args.folder else bundled_digits()
    model = sfm_train(x, realclass, {"fold_at": "origin", "fold_solver": args.solver})

    def report(name, features, hidden_units=None):
        def accuracy(classifier):
            return 100 * classifier.fit(features(x), realclass).score(features(xtst), realc_tst)

        line = f"{name:16}{accuracy(LinearDiscriminantAnalysis()):7.2f}"
        if hidden_units:
            settings = {"activation": "logistic", "solver": "lbfgs", "max_iter": 2000}
            networks = [
                accuracy(MLPClassifier((hidden_units,), random_state=seed, **settings))
                for seed in range(10)
            ]
            line += f"{accuracy(SVC(gamma=1)):7.2f}"
            line += f"{np.mean(networks):8.2f} +- {np.std(networks):.2f}"
        print(line)

    print(f"Test accuracy in %; {len(x)} training and {len(xtst)} test digits")
    print(f"{'':16}{'LDA':>7}{'SVM':>7}{'network':>10}")
    report("without folding", lambda rows: rows, hidden_units=4)
    report("with folding", lambda rows: sfm_execute(model, rows), hidden_units=2)
    # Splitting each column at zero, with nothing learnt, already gives LDA much of its gain.
    report("on xi", lambda rows: np.maximum(np.hstack([rows, -rows]), 0))
    save_or_show({"folding_digits": plot_folding_mds(model, x, realclass)}, args.save)


if __name__ == "__main__":
    main()
