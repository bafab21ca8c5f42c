"""Boosting on working sets: the resampling shock, the time saved, and peak memory."""

import tempfile
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from Orange.data import Table

from orangecontrib.separation import (
    Ada2BoostLearner,
    C45Learner,
    EventSource,
    ResamplingBoostLearner,
    import_events,
    simulate_showers,
)
from orangecontrib.separation.events.conversion import to_arrow

from . import report
from .any_base import auc

EVENTS, TEST, MILLION = 210_000, 30_000, 1_000_000


def shock(events: Table, test: Table) -> str:
    rows = []
    for name, fresh, weighted in (
        ("defaults", True, True),
        ("`weighted_draws` off", True, False),
        ("`fresh_estimates` off too, as in the thesis", False, False),
    ):
        model = ResamplingBoostLearner(C45Learner(), 150, 2000, 3, fresh, weighted)(events)
        aucs = np.array([auc(model.truncated(k), test) for k in range(1, model.size + 1)])
        fall = (np.maximum.accumulate(aucs) - aucs).max()
        rows.append([name, f"{aucs.max():.4f}", f"{aucs[-1]:.4f}", f"{fall:.4f}"])
    fixed = auc(Ada2BoostLearner(C45Learner(), 25)(events[:10_000]), test)
    return (
        "Test AUC of 150 C4.5 trees on working sets of 2,000 simulated showers, drawn anew after "
        f"every 3. 25 trees on one sample of 10,000 reach {fixed:.4f}.\n\n"
        + report.table(["Settings", "Best", "Final", "Largest fall below the best so far"], rows)
    )


def time_saved(events: Table, test: Table) -> str:
    plain = Ada2BoostLearner(C45Learner(), 12, "balanced", False, False, use_subset_for_training=1)
    model, slow = report.timed(partial(plain, events))
    goal = auc(model, test)
    rows = [["plain Ada²Boost on all events", 12, f"{goal:.4f}", f"{slow:.2f}", ""]]
    longer = ResamplingBoostLearner(C45Learner(), 60)(events)
    size = next((k for k in range(1, 60) if auc(longer.truncated(k), test) >= goal), 60)
    model, fast = report.timed(partial(ResamplingBoostLearner(C45Learner(), size), events), 5)
    sooner = f"{slow / fast:.0f} times"
    rows.append(["working sets, defaults", size, f"{auc(model, test):.4f}", f"{fast:.3f}", sooner])
    header = [f"C4.5 on {EVENTS:,} showers", "Members", "AUC", "Seconds", "Sooner"]
    return report.table(header, rows)


def _train(store: Path, base: Any) -> list[str]:
    """The events used, the AUC and the seconds."""
    source = EventSource(store, metas=["zenith"])
    model, seconds = report.timed(partial(ResamplingBoostLearner(base), source))
    return [
        f"{model.events_used:,}",
        f"{auc(model, simulate_showers(TEST, 100)):.4f}",
        f"{seconds:.1f}",
    ]


def _add_million(store: Path, seed: int) -> None:
    showers, files = simulate_showers(MILLION, seed), {}
    for index, name in enumerate(showers.domain.class_var.values):
        path = store.with_name(f"{name}-{seed}.parquet")
        rows = to_arrow(showers[index == showers.Y]).drop_columns("class")
        pq.write_table(rows, path, use_dictionary=False, compression=None)
        files[name] = [path]
    import_events(store, files)
    for (path,) in files.values():
        path.unlink()


def memory() -> str:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "events.duckdb")
        for millions in range(1, 21):
            _add_million(store, millions)
            for name, base in (("built-in trees", None), ("C4.5", C45Learner())):
                if millions in (2, 20):
                    figures, peak = report.in_own_process(_train, store, base)
                    rows.append([f"{millions} million", name, *figures, peak])
    header = ["Events in the store", "Members", "Events used", "AUC", "Seconds", "Peak memory"]
    return report.table(header, rows)


def main() -> None:
    warnings.simplefilter("ignore")
    events, test = simulate_showers(EVENTS, 0), simulate_showers(TEST, 1)
    report.publish("resampling", shock(events, test), time_saved(events, test), memory())


if __name__ == "__main__":
    main()
