"""The experiments of Helf (2011), chapters 12 to 15, on MAGIC and on simulated showers.

    python -m benchmarks.thesis [CHAPTER...] [--save] [--store FILE] [--executor ADDRESS]

``--save`` puts the tables and the plots into docs/thesis.md.
"""

import argparse
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet
from Orange.classification import RandomForestLearner, SVMLearner
from Orange.data import Table

from orangecontrib.separation import (
    Ada2BoostLearner,
    C45Learner,
    CombinedLearner,
    Discretization,
    EventSource,
    ResamplingBoostLearner,
    StumpLearner,
    select_edges,
    simulate_showers,
    summarize_sweep,
    sweep,
)
from orangecontrib.separation.events.conversion import to_arrow

from . import report
from .datasets import magic
from .thesis_plots import Panel, draw

ROOT = Path(__file__).parents[1]
FOLDS = 3
# The thesis takes full steps, and counts a member's table on the rows that fitted it.
THESIS = {"learning_rate": 1.0, "use_subset_for_training": 1.0}
VARIANTS = {
    "plain": {"fuzzy_partition_sizes": False, "fuzzy_reweighting": False},
    "fuzzy sizes": {"fuzzy_partition_sizes": True, "fuzzy_reweighting": False},
    "fuzzy reweighting": {"fuzzy_partition_sizes": False, "fuzzy_reweighting": True},
    "both": {"fuzzy_partition_sizes": True, "fuzzy_reweighting": True},
}

Run = Callable[..., pd.DataFrame]


def curves(
    data: Any, learners: dict[str, Any], across: str, values: list[int], **options: Any
) -> pd.DataFrame:
    """Each learner's mean AUC at each value of a parameter, or of "Size"."""
    for name, learner in learners.items():
        learner.name = name
    parameters, sizes = ({}, {"sizes": values}) if across == "Size" else ({across: values}, {})
    grid = [(learner, parameters) for learner in learners.values()]
    results = sweep(data, grid, folds=FOLDS, **sizes, **options)
    if errors := set(results.get_column("Error")) - {""}:
        raise RuntimeError(errors)
    return summarize_sweep(results, by=["Learner", across])


def boosted(base: Any, iterations: int | None = None, variant: str = "plain") -> Any:
    return Ada2BoostLearner(base, iterations, **THESIS, **VARIANTS[variant])


def fuzzy_variants(run: Run) -> list[Panel]:
    bases = (("stumps", StumpLearner, [1, 5, 25, 75, 200]), ("C4.5", C45Learner, [1, 3, 10, 25]))
    return [
        Panel(
            f"{name}, {label}",
            run(data, {v: boosted(base(), None, v) for v in VARIANTS}, "iterations", iterations),
        )
        for name, data in (("MAGIC", magic()), ("Showers", simulate_showers(15_000, 0)))
        for label, base, iterations in bases
    ]


def resampling(base: Any, size: int, interval: int, variant: str = "plain") -> Any:
    """As in the thesis, without the two remedies for the resampling shock."""
    return ResamplingBoostLearner(
        base, None, size, interval, False, False, **THESIS, **VARIANTS[variant]
    )


def working_sets(run: Run) -> list[Panel]:
    tree, stump, svm = C45Learner(), StumpLearner(), SVMLearner(probability=True)
    members = [1, 3, 6, 12, 20, 35, 60]
    ours = "our defaults"
    panels = {
        "C4.5, m = 2,000, by interval": (
            {f"R = {interval}": resampling(tree, 2000, interval) for interval in (1, 3, 20)}
            | {f"R = 3, {ours}": ResamplingBoostLearner(tree, None, 2000, 3)},
            members,
        ),
        "C4.5, R = 3, by working set": (
            {
                f"m = {size:,}, {variant}": resampling(tree, size, 3, variant)
                for size in (2000, 6000)
                for variant in ("plain", "fuzzy sizes")
            },
            members,
        ),
        "Stumps, m = 6,000": (
            {"R = 3": resampling(stump, 6000, 3), "one working set": resampling(stump, 6000, 200)},
            [1, 5, 25, 75, 200],
        ),
        "SVM, m = 400, R = 3": (
            {variant: resampling(svm, 400, 3, variant) for variant in ("plain", "fuzzy sizes")}
            | {ours: ResamplingBoostLearner(svm, None, 400, 3)},
            [1, 6, 24],
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "showers.parquet"
        pyarrow.parquet.write_table(to_arrow(simulate_showers(200_000, 0)), path)
        source = EventSource(path, target="class", metas=["zenith"], test_fraction=0.02)
        return [
            Panel(title, run(source, learners, "iterations", iterations))
            for title, (learners, iterations) in panels.items()
        ]


def binning(run: Run) -> list[Panel]:
    showers, counts = simulate_showers(60_000, 0), [1, 2, 5, 15]

    def by_bins(data: Table, column: str, bases: dict[str, Any], size: int) -> pd.DataFrame:
        learners = {name: CombinedLearner(base, column) for name, base in bases.items()}
        return run(data, learners, "n_bins", counts, sizes=[size])

    by_size = [
        by_bins(showers, "zenith", {f"{size:,} events": C45Learner()}, size)
        for size in (2000, 10_000, 36_000)
    ]
    strong = {
        "50 stumps": boosted(StumpLearner(), 50),
        "100 built-in trees": Ada2BoostLearner(iterations=100),
    }
    # The edges are chosen on other showers than those that judge them.
    few = simulate_showers(4000, 1)
    candidates = Discretization.equal_width(few, "zenith", 8, angle="degrees")
    searched = {"no bins": boosted(StumpLearner(), 50)}
    for method in ("forward", "backward", "evolutionary", "exact"):
        bins = select_edges(few, C45Learner(), candidates, method).selected
        label = f"{method}, {len(bins.edges)} edges"
        searched[label] = CombinedLearner(boosted(StumpLearner(), 50), bins)
    return [
        Panel("Showers by zenith, C4.5", pd.concat(by_size)),
        Panel("Showers by zenith, 36,000 events", by_bins(showers, "zenith", strong, 36_000)),
        Panel(
            "Showers, 50 stumps in searched bins", run(showers, searched, "Size", [4000, 20_000])
        ),
        Panel("MAGIC by fSize, 12,000 events", by_bins(magic(), "fSize", strong, 12_000)),
    ]


def against_a_forest(run: Run) -> list[Panel]:
    def learners() -> dict[str, Any]:
        return {
            "200 stumps": boosted(StumpLearner(), 200),
            "25 C4.5, fuzzy sizes": boosted(C45Learner(), 25, "fuzzy sizes"),
            "random forest, 80 trees": RandomForestLearner(n_estimators=80),
            "built-in trees": Ada2BoostLearner(),
        }

    binned = CombinedLearner(boosted(StumpLearner(), 200), "zenith", n_bins=5)
    showers = learners() | {"200 stumps in 5 zenith bins": binned}
    return [
        Panel("MAGIC", run(magic(), learners(), "Size", [1000, 4000, 12_000])),
        Panel("Showers", run(simulate_showers(40_000, 0), showers, "Size", [1000, 4000, 12_000])),
    ]


CHAPTERS = {12: fuzzy_variants, 13: working_sets, 14: binning, 15: against_a_forest}


def main() -> None:
    parser = argparse.ArgumentParser(description="The thesis's experiments.")
    parser.add_argument("chapters", nargs="*", type=int, help="12 to 15; by default all")
    parser.add_argument("--save", action="store_true", help="update docs/thesis.md and its plots")
    parser.add_argument("--store", help="a file from which an interrupted run resumes")
    parser.add_argument("--executor", help="'serial' or a Dask scheduler's address")
    args = parser.parse_args()
    if set(args.chapters) - set(CHAPTERS):
        parser.error("The chapters are 12, 13, 14 and 15.")
    warnings.simplefilter("ignore")
    report.PAGE = ROOT / "docs" / "thesis.md"
    for chapter in args.chapters or CHAPTERS:
        panels = CHAPTERS[chapter](partial(curves, store=args.store, executor=args.executor))
        report.publish(f"chapter {chapter}", report.table(Panel.HEADER, _rows(panels)))
        if args.save:
            draw(panels, ROOT / "docs" / "images" / f"thesis-{chapter}.png")


def _rows(panels: list[Panel]) -> list[list[str]]:
    return [row for panel in panels for row in panel.rows()]


if __name__ == "__main__":
    main()
