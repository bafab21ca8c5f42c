"""Write a workflow, models, an event store and a sweep to tests/stored/VERSION/.

    python -m scripts.make_stored_files

Run it once for each release that changes a format. The folders of earlier releases stay as they
are: tests/project/test_stored.py opens them all, and expects what ``expected.json`` records.
"""

import gzip
import json
import pickle
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from Orange.data import Table, table_to_frame

import orangecontrib.separation as separation
from orangecontrib.separation.cli.workflow import Workflow

from .flow import Flow

FOLDER = Path(__file__).parents[1] / "tests" / "stored"
GRID = [(separation.C45Learner, {"min_leaf_weight": [2, 20]})]
_CHECKED_ROWS = 12
_FEATURES = ["size", "length", "width", "alpha"]


def model_results(model: Any, events: Table) -> dict[str, list[float]]:
    """The scores and the verdicts of the first events."""
    verdicts, probabilities = model(events[:_CHECKED_ROWS], model.ValueProbs)
    return {"scores": probabilities[:, 0].tolist(), "verdicts": verdicts.tolist()}


def store_results(path: Path) -> dict[str, list[float]]:
    """Which events are held out and drawn, and what they hold."""
    source = separation.EventSource(path, metas=["event_key"], test_fraction=0)
    sample = source.sample(_CHECKED_ROWS, 0)
    return {
        "test": source.test_set().get_column("event_key").tolist(),
        "sample": sample.get_column("event_key").tolist(),
        "widths": sample.get_column("width").tolist(),
    }


def workflow_results(path: Path) -> dict[str, list[float]]:
    """The cut of each bin, and the number of events that pass."""
    with Workflow(path) as workflow:
        if problems := workflow.run().messages():
            raise RuntimeError(problems)
        return {
            "cuts": workflow.output("Recall Chooser", "Threshold").value.tolist(),
            "selected": [len(workflow.output("Apply Threshold", "Selected Data"))],
        }


def sweep_results(results: Table) -> dict[str, list[float]]:
    """The settings and scores of a sweep."""
    return {name: results.get_column(name).tolist() for name in ("min_leaf_weight", "Fold", "AUC")}


def _learners() -> dict[str, Any]:
    bins = separation.Discretization("zenith", [25])
    tree = separation.C45Learner(min_leaf_weight=10)
    return {
        "built-in-trees": separation.Ada2BoostLearner(iterations=8),
        "boosted-c45": separation.Ada2BoostLearner(tree, iterations=3),
        "thresholded": separation.RecallLearner(tree, "gamma", by=bins, folds=2),
        "combined": separation.CombinedLearner(separation.PrismLearner(max_rules=5), bins),
    }


def _workflow() -> Flow:
    flow = Flow("A cut per zenith bin")
    events = flow.file("events.csv")
    bins = flow.add("Discretize by Binning", (250, 100), column="zenith", n_bins=2)
    tree = flow.add("C4.5 Tree", (100, 220))
    boosting = flow.add("Fuzzy Bayesian Boosting", (250, 220), iterations=3)
    chooser = flow.add("Recall Chooser", (400, 160), recall_percent=60.0, folds=3)
    apply = flow.add("Apply Threshold", (550, 100))
    flow.link(events, bins)
    flow.link(tree, boosting, "Learner")
    flow.link(boosting, chooser, "Learner")
    flow.link(bins, chooser)
    flow.link(bins, apply)
    flow.link(chooser, apply, "Threshold")
    return flow


def _write_store(frame: pd.DataFrame, packed: Path) -> dict[str, list[float]]:
    with TemporaryDirectory() as scratch:
        files = {label: Path(scratch, f"{label}.csv") for label in ("gamma", "hadron")}
        for label, path in files.items():
            frame[frame["class"] == label][_FEATURES].to_csv(path, index=False)
        store = Path(scratch, "events.duckdb")
        separation.import_events(store, files)
        separation.EventSource(store, test_fraction=0.03).save_event_set("paper")
        packed.write_bytes(gzip.compress(store.read_bytes()))
        return store_results(store)


def main() -> None:
    folder = FOLDER / version("Orange3-Separation")
    folder.mkdir(parents=True)
    frame = table_to_frame(separation.simulate_showers(400, 0), include_metas=True)
    frame = frame.astype({"zenith": float})[[*_FEATURES, "class", "zenith"]].round(2)
    flagged = frame.rename(columns={"class": "cD#class", "zenith": "mC#zenith"})
    flagged.to_csv(folder / "events.csv", index=False)
    events, expected = Table(str(folder / "events.csv")), {}
    for name, learner in _learners().items():
        model = learner(events)
        (folder / f"{name}.pkcls").write_bytes(pickle.dumps(model))
        expected[name] = model_results(model, events)
    expected["store"] = _write_store(frame, folder / "events.duckdb.gz")
    expected["workflow"] = workflow_results(_workflow().save(folder / "workflow.ows"))
    expected["sweep"] = sweep_results(
        separation.sweep(events, GRID, folds=2, executor="serial", store=folder / "sweep.jsonl")
    )
    lines = (f"{json.dumps(name)}: {json.dumps(found)}" for name, found in expected.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
