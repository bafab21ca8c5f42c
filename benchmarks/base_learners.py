"""C4.5, the stump, 1R and PRISM: agreement with Weka, AUC on MAGIC, and time beside scikit-learn.

The agreement needs the folder that ``SEPARATION_REFERENCE_DATA`` names.
"""

import json
import os
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import orangecontrib.separation as separation

from .report import publish, table, timed

MAGIC = Path(__file__).parents[1] / "tutorials" / "magic.csv"
WEKA_AUC = {"C4.5": "0.8635"}


def agreement_with_weka(reference: Path) -> dict[str, list[float]]:
    """Per learner, the share of equal predictions in each round that RapidMiner recorded."""
    learners = {"stump": separation.StumpLearner(), "j48_M10": separation.C45Learner(10)}
    shares = defaultdict(list)
    for path in sorted((reference / "rapidminer").glob("boost_*.json")):
        record = json.loads(path.read_text("utf-8"))
        X, y = np.array(record["X_train"]), np.array(record["y_train"])
        target = DiscreteVariable("class", [str(c) for c in range(record["n_classes"])])
        domain = Domain(Domain.from_numpy(X).attributes, target)
        scored = np.vstack([X, record["X_test"]])
        for run in record["runs"]:
            if learner := learners.get(run["base"]):
                for fit in run["rounds"]:
                    model = learner(Table.from_numpy(domain, X, y, W=np.array(fit["weights_in"])))
                    equal = model(scored) == fit["pred_train"] + fit["pred_test"]
                    shares[learner.name].append(float(equal.mean()))
    return shares


def on_magic(train: Table, test: Table) -> str:
    rows = []
    for name in ("C45Learner", "StumpLearner", "OneRLearner", "PrismLearner"):
        learner = getattr(separation, name)()
        model, seconds = timed(partial(learner, train), repeats=3)
        auc = roc_auc_score(test.Y, model(test, model.Probs)[:, 1])
        weka = WEKA_AUC.get(learner.name, "")
        rows.append([learner.name, f"{auc:.4f}", weka, f"{1000 * seconds:.1f}"])
    return table(["MAGIC, testing on every third row", "AUC", "Weka's", "Fit (ms)"], rows)


def beside_scikit_learn(tables: dict[str, Table], scored: dict[str, Table]) -> str:
    rows = []
    for name, data in tables.items():
        repeats = 5 if len(data) < 50_000 else 1
        for learner, depth in (separation.C45Learner(), None), (separation.StumpLearner(), 1):
            peer = DecisionTreeClassifier(criterion="entropy", max_depth=depth, random_state=0)
            model, fit = timed(partial(learner, data), 3)
            peer_fit = timed(partial(peer.fit, data.X, data.Y), repeats)[1]
            score = timed(partial(model, scored[name], model.Probs), 3)[1]
            peer_score = timed(partial(peer.predict_proba, scored[name].X), 3)[1]
            times = (f"{1000 * seconds:,.1f}" for seconds in (fit, peer_fit, score, peer_score))
            rows.append([name, learner.name, *times, f"{peer_fit / fit:.1f}"])
    header = ["Table", "Learner", "Fit (ms)", "scikit-learn's entropy tree"]
    return table([*header, "Scoring (ms)", "scikit-learn", "Fits times as fast"], rows)


def main() -> None:
    parts = []
    if reference := os.environ.get("SEPARATION_REFERENCE_DATA"):
        rows = [
            [name, len(shares), f"{np.mean(shares):.1%}", f"{min(shares):.1%}"]
            for name, shares in agreement_with_weka(Path(reference)).items()
        ]
        parts.append(table(["Learner", "Rounds", "Predictions as Weka's", "Worst round"], rows))
    magic = Table(str(MAGIC))
    tested = np.arange(len(magic)) % 3 == 2
    parts.append(on_magic(magic[~tested], magic[tested]))
    showers = "200,000 showers (scoring a million)"
    parts.append(
        beside_scikit_learn(
            {"MAGIC": magic[~tested], showers: separation.simulate_showers(200_000, 0)},
            {"MAGIC": magic[tested], showers: separation.simulate_showers(1_000_000, 1)},
        )
    )
    publish("base_learners", *parts)


if __name__ == "__main__":
    main()
