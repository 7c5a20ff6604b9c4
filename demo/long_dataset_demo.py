"""The signal of sfatk_demo.py in chunks, as for data that do not fit into memory."""

import numpy as np

from sfa_tk import leta, sfa2_create, sfa_execute, sfa_step
from sfa_tk.plots import demo_parser, plot_signals, save_or_show

args = demo_parser(__doc__).parse_args()
CHUNKS, ROWS = 20, 5000


def get_chunk(number):
    """Stand in for reading one file of a long recording."""
    t = 2 * np.pi * (number + np.arange(ROWS) / ROWS) / CHUNKS
    return t, np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)])


# Keep 2 principal components and 3 outputs. Both steps need to see every chunk.
hdl = sfa2_create(2, 3, "PCA")
for step in ("preprocessing", "expansion"):
    for number in range(CHUNKS):
        sfa_step(hdl, get_chunk(number)[1], step)
sfa_step(hdl, [], "sfa")

# Apply it chunk by chunk too. leta keeps a running slowness.
leta()
samples = []
for number in range(CHUNKS):
    t, x = get_chunk(number)
    y = sfa_execute(hdl, x)
    slowness = leta(y, CHUNKS * ROWS)
    samples.append(np.column_stack([t, x, y[:, 0]])[::50])
print("Oscillations of each output:", slowness.round(2))

t, x1, x2, y1 = np.vstack(samples).T
figure = plot_signals(t, {"Input": {"x1": x1, "x2": x2}, "Slowest output": {"y1": y1}})
save_or_show({"long_dataset_demo": figure}, args.save)
