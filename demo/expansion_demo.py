"""Your own function space: [x, x⁴] recovers a signal that linear SFA misses."""

import numpy as np

from sfa_tk import sfa1, sfa2
from sfa_tk.plots import demo_parser, plot_signals, save_or_show

args = demo_parser(__doc__).parse_args()

t = np.linspace(0, 2 * np.pi, 5000)
x = np.column_stack([-np.sin(t) + 2 * np.cos(11 * t) ** 4, np.cos(11 * t)])


def expansion(hdl, u):
    """Take the place of MATLAB's expansion.m."""
    return np.hstack([u, u**4])


# PCAVAR scales the columns without rotating them, so x2⁴ stays within this function space.
outputs = {
    "Linear SFA": sfa1(x)[0][:, 0],
    "Expanded to [x, x⁴]": sfa2(x, pp_type="PCAVAR", expansion=expansion)[0][:, 0],
}
correlations = {name: abs(np.corrcoef(y1, np.sin(t))[0, 1]) for name, y1 in outputs.items()}
for name, correlation in correlations.items():
    print(f"{name}: correlation with sin(t) {correlation:.4f}")

panels = {"Input": {"x1": x[:, 0], "x2": x[:, 1]}} | {
    name: {"y1": y1} for name, y1 in outputs.items()
}
save_or_show({"expansion_demo": plot_signals(t, panels)}, args.save)
