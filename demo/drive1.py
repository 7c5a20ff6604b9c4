"""SFA estimates the force that drives a logistic map, from the map's output alone.

The force has a slow and a fast part. With --q 1.9 the map is not chaotic, and its delay
embedding is numerically singular: the case for which V2.8 added SVDSFA.
"""

import sys

import numpy as np

from sfa_tk import etaval, sfa2_create, sfa_execute, sfa_step
from sfa_tk.plots import demo_parser, plot_signals, save_or_show

ROWS = 5990


def drive1(
    m=19, tau=1, nuf=50, q=0.1, dographics=1, noiseperc=0, method="SVDSFA", mf=1, *, save=None
):
    """Return the slowest output and the force."""
    span = (m - 1) * tau
    t = np.arange(1, ROWS + span + 1)
    slow_part = np.sin(0.0005 * nuf * mf * t)
    force = (np.sin(0.0047 * nuf * t) + slow_part) / 2

    w = np.full(len(t), 0.1)
    for i in range(len(t) - 1):
        w[i + 1] = (4 - q + 0.1 * force[i]) * w[i] * (1 - w[i])
    w += noiseperc / 100 * w.std() * np.random.default_rng(0).standard_normal(len(w))

    # Each row holds m values of w, tau steps apart, and belongs to the time at its middle.
    x = np.column_stack([w[delay : delay + ROWS] for delay in range(0, span + 1, tau)])
    t, w, force, slow_part = (v[span // 2 :][:ROWS] for v in (t, w, force, slow_part))

    hdl = sfa2_create(m, 1, "PCA")
    sfa_step(hdl, x, "preprocessing")
    sfa_step(hdl, x, "expansion")
    sfa_step(hdl, [], "sfa", method)
    y1 = sfa_execute(hdl, x)[:, 0]

    r_force, r_slow = np.corrcoef([y1, force, slow_part])[0, 1:]
    print(f"{hdl.pp_range} of {m} input directions are not redundant")
    print(f"Slowest output: variance {y1.var(ddof=1):.4f}, eta {etaval(y1):.1f}")
    print(f"Correlation with the force {abs(r_force):.3f}, with its slow part {abs(r_slow):.3f}")
    if dographics:
        shown = slice(500, 1300)
        scaled = np.sign(r_force) * y1 * force.std() * abs(r_force)
        comparison = {"force": force[shown], "y1, scaled to fit": scaled[shown]}
        figure = plot_signals(t[shown], {"Logistic map": {"w": w[shown]}, "Estimate": comparison})
        save_or_show({"drive1": figure}, save)
    return y1, force


if __name__ == "__main__":
    parser = demo_parser(__doc__)
    add = parser.add_argument
    add("--m", type=int, default=19, help="embedding dimension")
    add("--tau", type=int, default=1, help="embedding delay")
    add("--nuf", type=float, default=50, help="frequency of the force")
    add("--q", type=float, default=0.1, help="the map's gain is about 4 - q; 0.1 is chaotic")
    add("--dographics", type=int, default=1, help="0 for no figure")
    add("--noiseperc", type=float, default=0, help="noise, in per cent of the map's deviation")
    add("--method", default="SVDSFA", help="SVDSFA or GENEIG")
    add("--mf", type=float, default=1, help="factor on the frequency of the slow part")
    try:
        drive1(**vars(parser.parse_args()))
    except ValueError as error:
        sys.exit(f"error: {error}")
