"""The time to an AUC on large tables, beside LightGBM, XGBoost and CatBoost, and scoring speed.

python -m benchmarks.race [--save]
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from Orange.data import Table

from . import datasets, report
from .peers import Fit, Scorer, auc, catboost, lightgbm, ours, xgboost

TABLES = {
    "Showers": datasets.showers,
    "Covertype": datasets.covertype,
    "Noisy": datasets.noisy,
    "Wide": datasets.wide,
    "Rules": datasets.rules,
}
PEERS = {
    "LightGBM, defaults": lightgbm(),
    "LightGBM, 60 × 63 on a tenth": lightgbm(
        0.1, n_estimators=60, num_leaves=63, learning_rate=0.2, max_bin=63
    ),
    "LightGBM, 150 × 127 on a quarter": lightgbm(
        0.25, n_estimators=150, num_leaves=127, learning_rate=0.12
    ),
    "LightGBM, 200 × 255": lightgbm(n_estimators=200, num_leaves=255, learning_rate=0.12),
    "XGBoost, defaults": xgboost(),
    "XGBoost, 400 of depth 8 on half": xgboost(
        0.5, n_estimators=400, max_depth=8, learning_rate=0.1
    ),
    "CatBoost, 500 on half": catboost(0.5, iterations=500),
}
OURS = {
    f"{effort}, {iterations or 'automatic'}": ours(effort=effort, iterations=iterations)
    for effort in ("fast", "balanced", "thorough")
    for iterations in (30, 100, None)
}
#: The peers whose scoring is timed, on this many events.
SCORERS, SCORED = ("LightGBM, defaults", "XGBoost, defaults", "CatBoost, 500 on half"), 1_000_000


class Entry(NamedTuple):
    name: str
    auc: float
    seconds: float
    score: Scorer


def enter(name: str, fit: Fit, train: Table, test: Table) -> Entry:
    score, seconds = report.best_timed(lambda: fit(train))
    entry = Entry(name, auc(test.Y, score(test)), seconds, score)
    print(f"{name}: {entry.auc:.4f} in {seconds:.3f} s", file=sys.stderr)
    return entry


def first_to_reach(peer: Entry, entries: Sequence[Entry]) -> Entry | None:
    return min((e for e in entries if e.auc >= peer.auc), key=lambda e: e.seconds, default=None)


def race_row(peer: Entry, entries: Sequence[Entry]) -> list[str]:
    cells = [peer.name, f"{peer.auc:.4f}", report.duration(peer.seconds)]
    if not (first := first_to_reach(peer, entries)):
        return [*cells, "not reached", "", "", ""]
    ratio = f"{peer.seconds / first.seconds:.1f}×"
    return [*cells, first.name, f"{first.auc:.4f}", report.duration(first.seconds), ratio]


def scoring_row(peer: Entry, entries: Sequence[Entry], events: Table) -> list[str]:
    theirs = report.best_timed(lambda: peer.score(events))[1]
    if not (first := first_to_reach(peer, entries)):
        return [peer.name, report.duration(theirs), "not reached", "", ""]
    seconds = report.best_timed(lambda: first.score(events))[1]
    times = report.duration(theirs), first.name, report.duration(seconds)
    return [peer.name, *times, f"{theirs / seconds:.1f}×"]


def draw(axes, title: str, entries: Sequence[Entry], peers: Sequence[Entry]) -> None:
    for effort in dict.fromkeys(entry.name.split(",")[0] for entry in entries):
        line = sorted((e.seconds, e.auc) for e in entries if e.name.startswith(effort))
        axes.plot(*zip(*line, strict=True), "o-", label=f"Ours, {effort}")
    for library, marker in (("LightGBM", "s"), ("XGBoost", "^"), ("CatBoost", "D")):
        points = [(e.seconds, e.auc) for e in peers if e.name.startswith(library)]
        axes.plot(*zip(*points, strict=True), marker, color="0.3", fillstyle="none", label=library)
    axes.set(title=title, xscale="log", xlabel="Fit time (s)", ylabel="AUC")
    axes.grid(alpha=0.3)


def main() -> None:
    figure = Figure((12, 7), layout="constrained")
    *panels, spare = figure.subplots(2, 3).flat
    race, scoring, settings = [], [], {name: [name] for name in OURS}
    for axes, (title, load) in zip(panels, TABLES.items(), strict=True):
        train, test = datasets.split(load())
        ours(iterations=2)(train)(test)  # loads the compiled code
        entries, peers = (
            [enter(name, fit, train, test) for name, fit in field.items()]
            for field in (OURS, PEERS)
        )
        race += [[title, *race_row(peer, entries)] for peer in peers]
        events = test[np.arange(SCORED) % len(test)]
        scoring += [[title, *scoring_row(p, entries, events)] for p in peers if p.name in SCORERS]
        for entry in entries:
            settings[entry.name].append(f"{entry.auc:.4f} in {report.duration(entry.seconds)}")
        draw(axes, title, entries, peers)
    spare.set_axis_off()
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center")
    header = ("Table", "Peer", "AUC", "Time", "Our first to reach it", "AUC", "Time", "Sooner")
    report.publish("race", report.table(header, race))
    report.publish("settings", report.table(("Effort, iterations", *TABLES), settings.values()))
    header = ("Table", "Peer", "Time", "Ours, at least as good", "Time", "Faster")
    report.publish("scoring", report.table(header, scoring))
    if "--save" in sys.argv:
        figure.savefig(report.PAGE.parent / "images" / "race.png", dpi=90)


if __name__ == "__main__":
    main()
