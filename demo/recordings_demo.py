"""Classify the hand movements of Brazilian sign language (Libras) from a few examples of each.

python demo/recordings_demo.py [--examples N] [--save DIR]
"""

from importlib.resources import files

import numpy as np
from sklearn.model_selection import train_test_split

from sfa_tk import resample_recordings
from sfa_tk.estimators import RecordingClassifier, SFAClassifier
from sfa_tk.plots import (
    demo_parser,
    plot_recording_features,
    plot_recordings,
    plot_virtual_patterns,
    save_or_show,
)

parser = demo_parser(__doc__)
parser.add_argument(
    "--examples", type=int, default=4, choices=range(1, 24), metavar="N", help="per class, to 23"
)
args = parser.parse_args()

# Each row holds the hand's x and y at 45 steps, then the class.
table = np.loadtxt(str(files("sfa_tk") / "data/sets/libras.csv"), delimiter=",", skiprows=1)
movements, signs = table[:, :-1].reshape(-1, 45, 2), table[:, -1].astype(int)
train, test, y_train, y_test = train_test_split(
    movements, signs, train_size=15 * args.examples, stratify=signs, random_state=0
)

model = RecordingClassifier().fit(train, y_train)
plain = RecordingClassifier(virtual_patterns=False).fit(train, y_train)
of_rows = SFAClassifier().fit(resample_recordings(train), y_train)
errors = {
    "RecordingClassifier": 1 - model.score(test, y_test),
    "  without virtual patterns": 1 - plain.score(test, y_test),
    "SFAClassifier on 30 resampled steps": 1 - of_rows.score(resample_recordings(test), y_test),
}
print(f"Error on {len(test)} new movements, after {args.examples} examples of each of 15 classes")
for name, error in errors.items():
    print(f"{name:38}{error:6.1%}")

figures = {
    "recordings_examples": plot_recordings(train, y_train),
    "recordings_virtual": plot_virtual_patterns(movements[0], spatial=[0, 1]),
    "recordings_features": plot_recording_features(model.transform(test), y_test),
}
save_or_show(figures, args.save)
