"""Whether a cut keeps its recall on new events, and how fast a model is applied to a file.

python -m benchmarks.cuts [recall] [apply]
"""

import pickle
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from Orange.base import Learner, Model
from Orange.classification import KNNLearner, RandomForestLearner, SklTreeLearner

import orangecontrib.separation as separation
from orangecontrib.separation.events.conversion import to_arrow

from . import report

RECALL, TRAINING, NEW, REPEATS = 0.7, 4000, 40_000, 8
MILLION = 1_000_000


def _recalls(base: Learner, seed: int) -> list[float]:
    train = separation.simulate_showers(TRAINING, seed)
    new = separation.simulate_showers(NEW, 1000 + seed)
    gammas = new[new.Y == 0]
    choice = separation.choose_cut(separation.Scored.from_learner(base, train, seed=seed), RECALL)
    refitted = base(train)
    scores, seen = (refitted(data, Model.Probs)[:, 0] for data in (gammas, train))
    return [
        *choice.kept.recall,
        np.mean(choice.model()(gammas) == 0),
        np.mean(scores >= choice.threshold.value),
        np.mean(scores >= separation.choose_threshold(seen, train.Y == 0, RECALL)),
    ]


def recall_table() -> str:
    bases = {
        "Built-in trees": separation.Ada2BoostLearner(),
        "Random forest, 50 trees": RandomForestLearner(n_estimators=50, random_state=0),
        "5 nearest neighbours": KNNLearner(),
        "Unpruned tree": SklTreeLearner(random_state=0),
    }
    rows = []
    for name, base in bases.items():
        shown, error, *found = 100 * np.array([_recalls(base, seed) for seed in range(REPEATS)]).T
        cells = [f"{recalls.mean():.1f} ± {recalls.std(ddof=1):.1f}" for recalls in found]
        rows.append([name, f"{shown.mean():.1f} ± {error.mean():.1f}", *cells])
    header = ("Base", "Shown", "Our model", "Same cut, refitted model", "Cut from training rows")
    return (
        f"Signal kept, in %, by a cut chosen for {100 * RECALL:g} % on {TRAINING:,} simulated "
        f"showers. The last three columns are the mean and the scatter on new events, over "
        f"{REPEATS} training sets.\n\n{report.table(header, rows)}"
    )


def _apply(model_file: Path, events: Path, output: Path) -> float:
    """Seconds, after a warm-up."""
    model = pickle.loads(model_file.read_bytes())
    model(separation.simulate_showers(100, 0))
    apply = separation.apply_to_files
    return report.timed(lambda: apply(model, events, output))[1]


def apply_table() -> str:
    train = separation.simulate_showers(100_000, 0)
    model = separation.RecallLearner(separation.Ada2BoostLearner(), "gamma")(train)
    block, rows = to_arrow(separation.simulate_showers(MILLION, 1)), []
    with tempfile.TemporaryDirectory() as name:
        model_file, events = Path(name, "model.pkcls"), Path(name, "events.parquet")
        model_file.write_bytes(pickle.dumps(model))
        for millions, suffix in ((2, "parquet"), (10, "parquet"), (2, "csv")):
            with pq.ParquetWriter(events, block.schema, use_dictionary=["class"]) as writer:
                for _ in range(millions):
                    writer.write(block)
            output = Path(name, f"out.{suffix}")
            seconds, peak = report.in_own_process(_apply, model_file, events, output)
            rows.append([f"{millions} million", suffix, f"{millions / seconds:.2f}", peak])
    header = ("Rows", "Output", "Million rows a second", "Peak memory")
    return (
        "Applying the built-in trees, trained on 100,000 showers and with a cut, to a Parquet "
        f"file of 12 features.\n\n{report.table(header, rows)}"
    )


def main() -> None:
    warnings.simplefilter("ignore")
    parts = {"recall": recall_table, "apply": apply_table}
    chosen = [name for name in parts if name in sys.argv] or parts
    report.publish("cuts", *(parts[name]() for name in chosen))


if __name__ == "__main__":
    main()
