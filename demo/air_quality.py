"""The slow features of a year of hourly air quality readings, gaps and all."""

from importlib.resources import files

import numpy as np

from sfa_tk.estimators import SFA
from sfa_tk.plots import demo_parser, plot_slow_features, save_or_show
from sfa_tk.readers.driver import read_table
from sfa_tk.readers.reading import Goal, Reading

arguments = demo_parser(__doc__).parse_args()

# The reader finds that -200 marks a missing value, and leaves out a column that is mostly missing.
log = read_table(files("sfa_tk") / "data/sets/air_quality.csv.gz", Reading(), Goal.LOG)
X, names = log.x, log.names

model = SFA(4).fit(X, times=log.times)

print(f"{model.n_pairs_used_:,} pairs of consecutive hours are complete, of {len(X) - 1:,}")
for number, (hours, correlations) in enumerate(zip(model.timescales_, model.correlations_), 1):
    strongest = np.argsort(-np.abs(correlations))[:3]
    inputs = ", ".join(f"{names[i]} {correlations[i]:+.2f}" for i in strongest)
    print(f"Feature {number}: timescale {hours:5.1f} hours; {inputs}")

figure = plot_slow_features(model, X, times=log.times, names=names)
save_or_show({"air_quality": figure}, arguments.save)
