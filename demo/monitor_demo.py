"""A monitor learns a chemical plant from 25 normal hours, then finds and explains four faults.

The data are runs of the Tennessee Eastman simulator (Downs and Vogel; Russell, Chiang and Braatz),
with a row every three minutes. Each fault begins after 160 rows.
"""

from importlib.resources import files

import numpy as np

from sfa_tk.estimators import SFAMonitor
from sfa_tk.plots import demo_parser, plot_monitor, save_or_show

ONSET = 160
FAULTS = {
    "fault4": "the reactor's cooling water gets warmer",
    "fault6": "feed A is lost",
    "fault7": "the pressure of feed C drops",
    "fault14": "the reactor's cooling valve sticks",
}

args = demo_parser(__doc__).parse_args()
with np.load(str(files("sfa_tk.data") / "sets" / "tennessee_eastman.npz")) as archive:
    runs = dict(archive)

monitor = SFAMonitor(false_alarm_rate=0.01).fit(runs["train"])
false_alarms = monitor.statistics(runs["normal"]).alarm.mean()
print(f"False alarms on a normal run: {false_alarms:.1%}")

longest = {}
for name, cause in FAULTS.items():
    episode = longest[name] = max(monitor.episodes(runs[name]), key=lambda found: found.alarms)
    print(f"{name}: {cause} in row {ONSET}")
    print(f"  rows {episode.start} to {episode.end}, {episode.kind}: {', '.join(episode.sensors)}")
    actual, expected = episode.actual[0], episode.expected[0]
    print(f"  {episode.sensors[0]} read {actual:.4g}, where the others implied {expected:.4g}")

# Live, the monitor sees one row at a time.
for first_alarm, row in enumerate(runs["fault14"]):
    report = monitor.update(row)
    if report.alarm and first_alarm >= ONSET:
        print(f"Live, fault14 shows in row {first_alarm}, at {report.score:.1f} times the limit")
        break

save_or_show({name: plot_monitor(monitor, runs[name]) for name in ("fault4", "fault14")}, args.save)
