"""One output of quadratic SFA, written as v'Hv / 2 + f'v + c at each stage of the input."""

import numpy as np

from sfa_tk import sfa2, sfa_getHf
from sfa_tk.plots import demo_parser, plot_signals, save_or_show

args = demo_parser(__doc__).parse_args()

t = np.linspace(0, 2 * np.pi, 5000)
x = np.column_stack([np.sin(t) + np.cos(11 * t) ** 2, np.cos(11 * t)])
y, hdl = sfa2(x)

# What v is for where = 0, 1, 2 and 3.
whitened = (x - hdl.avg0) @ hdl.W0.T
stages = {
    "whitened": whitened,
    "principal components": whitened * np.sqrt(hdl.D0),
    "centred": x - hdl.avg0,
    "raw": x,
}

outputs = {}
for where, (name, v) in enumerate(stages.items()):
    H, f, c = sfa_getHf(hdl, 1, where)
    outputs[name] = np.sum(v @ H * v, axis=1) / 2 + v @ f + c
    print(f"where={where} ({name}): differs from y1 by {abs(outputs[name] - y[:, 0]).max():.0e}")
print(f"For the raw input, which shows x1 - x2²:\nH = {H.round(2).tolist()}, f = {f.round(2)}")

differences = {name: output - y[:, 0] for name, output in outputs.items()}
figure = plot_signals(t, {"The four forms coincide": outputs, "Difference from y1": differences})
save_or_show({"getHf_demo": figure}, args.save)
