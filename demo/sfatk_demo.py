"""Quadratic SFA finds sin(t) in two signals that both oscillate quickly."""

import numpy as np

from sfa_tk import eta, sfa2, sfa_execute
from sfa_tk.plots import demo_parser, new_figure, save_or_show

args = demo_parser(__doc__).parse_args()

# x1 - x2² is the slow signal sin(t). No linear function of x is.
T = 5000
t = np.linspace(0, 2 * np.pi, T)
x = np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)])

y, hdl = sfa2(x)
print("Oscillations of each output:", eta(y, T).round(2))
print(f"Correlation of the slowest with sin(t): {abs(np.corrcoef(y[:, 0], np.sin(t))[0, 1]):.4f}")

# The slow function exists everywhere, not only on the training data.
x1, x2 = np.meshgrid(np.linspace(-1.2, 2.2, 80), np.linspace(-1.2, 1.2, 80))
slowest = sfa_execute(hdl, np.column_stack([x1.ravel(), x2.ravel()]), 0, 1).reshape(x1.shape)

figure = new_figure(9.5, 4)
axes = figure.subplot_mosaic([["input", "contours"], ["output", "contours"]])
axes["input"].plot(t, x, linewidth=0.9, label=["x1", "x2"])
axes["input"].set(title="Input", xlabel="t", ylabel="x")
axes["input"].legend(loc="upper right", ncols=2)
axes["output"].plot(t, y[:, 0], color="C2")
axes["output"].set(title="Slowest output", xlabel="t", ylabel="y1")
figure.colorbar(axes["contours"].contourf(x1, x2, slowest, 15, cmap="RdBu"), label="y1")
axes["contours"].plot(*x.T, color="black", linewidth=0.6, label="input")
axes["contours"].set(title="The input runs along the contours of y1", xlabel="x1", ylabel="x2")
axes["contours"].legend(loc="center right")
save_or_show({"sfatk_demo": figure}, args.save)
