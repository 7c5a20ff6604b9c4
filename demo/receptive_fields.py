"""Quadratic SFA on a window that drifts over photographs learns units like complex cells.

This is the experiment of Berkes and Wiskott (2005) in small, on the two photographs that come with
scikit-learn. For each unit it draws the patches that excite and inhibit it most, and the change of
the first that the unit notices least.
"""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates
from sklearn.datasets import load_sample_images

from sfa_tk import invariances, optimal_stimulus, sfa2_create, sfa_getHf, sfa_step
from sfa_tk.plots import demo_parser, new_figure, save_or_show

SIDE, STEPS, UNITS = 12, 50, 12


def drifting_window(image, rng):
    """Return STEPS patches, one per row, from a window that moves, turns and zooms at random."""

    def walk(deviation):
        return rng.normal(0, deviation, (STEPS, 1)).cumsum(axis=0)

    # Positions are complex numbers, so that one factor both turns and zooms the grid.
    line = np.arange(SIDE) - (SIDE - 1) / 2
    grid = (line[:, None] + 1j * line).ravel()
    start = rng.uniform(0, image.shape[0]) + 1j * rng.uniform(0, image.shape[1])
    pose = 2 * np.exp(walk(0.02) + 1j * (rng.uniform(0, 2 * np.pi) + walk(0.08)))
    points = start + walk(4) + 1j * walk(4) + pose * grid
    return map_coordinates(image, [points.real, points.imag], order=1, mode="mirror")


parser = demo_parser(__doc__)
parser.add_argument("--sequences", type=int, default=4000, help="of 50 patches (default: 4000)")
parser.add_argument("--components", type=int, default=40, help="to expand (default: 40)")
args = parser.parse_args()

rng = np.random.default_rng(0)
images = [gaussian_filter(np.log1p(rgb.mean(axis=2)), 1) for rgb in load_sample_images().images]
sequences = [drifting_window(images[n % 2], rng) for n in range(args.sequences)]
# Brightness is the slowest thing in a patch, and would hide the rest.
sequences = [patches - patches.mean(axis=1, keepdims=True) for patches in sequences]

hdl = sfa2_create(args.components, UNITS, "PCA")
for step in ("preprocessing", "expansion"):
    for patches in sequences:
        sfa_step(hdl, patches, step)
sfa_step(hdl, [], "sfa")

radius = np.mean([np.linalg.norm(patches - hdl.avg0, axis=1) for patches in sequences])
# The forms take the principal components, and this matrix turns those into pixels.
pixels = hdl.DW0 / np.sqrt(hdl.D0)
pictures, kept = {"excites most": [], "changes it least": [], "inhibits most": []}, []
for unit in range(1, UNITS + 1):
    H, f, _ = sfa_getHf(hdl, unit, 1)
    best, worst = optimal_stimulus(H, f, radius), optimal_stimulus(-H, -f, radius)
    # The sign of a unit is arbitrary, so its strongest response counts as excitation.
    if best @ (H @ best / 2 + f) < -worst @ (H @ worst / 2 + f):
        H, f, best, worst = -H, -f, worst, best
    V, d = invariances(H, f, best)
    for row, stimulus in zip(pictures.values(), (best, V[:, 0], worst)):
        row.append((pixels @ stimulus).reshape(SIDE, SIDE))
    peak, turned = (x @ H @ x / 2 + f @ x for x in (best, radius * V[:, 0]))
    kept.append(turned / peak)
print("Share of each unit's response that remains after a quarter turn along its first invariance:")
print(np.round(kept, 2))

figure = new_figure(12, 3.6)
for axes, (label, row) in zip(figure.subplots(len(pictures), UNITS), pictures.items()):
    axes[0].set_ylabel(label.replace(" ", "\n", 1))
    for cell, picture in zip(axes, row):
        cell.imshow(picture, cmap="gray", vmin=-abs(picture).max(), vmax=abs(picture).max())
        cell.set(xticks=[], yticks=[])
for unit, cell in enumerate(figure.axes[:UNITS], 1):
    cell.set_title(f"unit {unit}", fontsize="medium")
save_or_show({"receptive_fields": figure}, args.save)
