"""Boosting any learner: what it gains or costs, and how much time the loop itself takes."""

import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner, SklTreeLearner
from Orange.data import Table

from orangecontrib.separation import Ada2BoostLearner, C45Learner, StumpLearner, simulate_showers
from orangecontrib.separation.core.roc import mean_auc
from orangecontrib.separation.learners.stock import probabilities_of

from . import report
from .datasets import magic

WIDGETS = (
    "Tree",
    "Naive Bayes",
    "kNN",
    "SVM",
    "Logistic Regression",
    "Neural Network",
    "SGD",
    "CN2",
    "Random Forest",
    "Gradient Boosting",
)
_FULL_NAMES = {"SGD": "Stochastic Gradient Descent", "CN2": "CN2 Rule Induction"}
TRAINING, TEST, OVERHEAD_ROWS = 400, 3000, 100_000


def auc(model: Model, data: Table) -> float:
    return mean_auc(probabilities_of(model, data), data.Y)


def stock_learners() -> dict[str, Learner]:
    """What Orange's model widgets send with their default settings."""
    from orangecontrib.separation.cli.workflow import Workflow
    from scripts.flow import Flow

    flow = Flow()
    for name in WIDGETS:
        flow.add(_FULL_NAMES.get(name, name), title=name)
    with (
        tempfile.TemporaryDirectory() as folder,
        Workflow(flow.save(Path(folder, "bases.ows"))) as run,
    ):
        run.run()
        return {name: run.output(name, "Learner") for name in WIDGETS}


def alone_and_boosted(base: Learner) -> tuple[float, float, int]:
    """The AUC of a base and of its boosting with default settings, and the number of members."""
    events = magic()
    rows = np.random.default_rng(0).permutation(len(events))
    train, test = events[rows[:TRAINING]], events[rows[-TEST:]]
    boosted = Ada2BoostLearner(base)(train)
    return auc(base(train), test), auc(boosted, test), boosted.size


def stock_bases() -> str:
    rows = []
    for name, base in stock_learners().items():
        alone, boosted, members = alone_and_boosted(base)
        rows.append([name, f"{alone:.3f}", f"{boosted:.3f}", f"{boosted - alone:+.3f}", members])
    return (
        f"AUC of the stock widgets' learners with default settings, on {TRAINING} MAGIC events."
        f"\n\n{report.table(['Base', 'Alone', 'Boosted', 'Gain', 'Members'], rows)}"
    )


def variants() -> str:
    events = magic()
    held = np.arange(len(events)) % 3 == 2
    thesis = {"use_subset_for_training": 1, "learning_rate": 1}
    settings: list[dict[str, Any]] = [
        {"fuzzy_partition_sizes": sizes, "fuzzy_reweighting": reweighting, **thesis}
        for reweighting in (False, True)
        for sizes in (False, True)
    ]
    rows = []
    for name, base, members in (("stumps", StumpLearner(), 200), ("C4.5 trees", C45Learner(), 25)):
        models = (Ada2BoostLearner(base, members, **s)(events[~held]) for s in [*settings, {}])
        rows.append([f"{members} {name}", *(f"{auc(m, events[held]):.4f}" for m in models)])
    header = ["Members", "Plain", "Fuzzy sizes", "Fuzzy reweighting", "Both", "Defaults"]
    return (
        "AUC on every third MAGIC event. The four variants use all rows and full steps, as in the "
        f"thesis.\n\n{report.table(header, rows)}"
    )


class Timed(Learner):
    """Adds up the time that a learner takes to fit, and that its models take to predict."""

    def __init__(self, learner: Learner) -> None:
        super().__init__()
        self.learner, self.supports_weights, self.seconds = learner, learner.supports_weights, 0.0

    def counted(self, job: Any) -> Any:
        def call(*args: Any) -> Any:
            start = time.perf_counter()
            result = job(*args)
            self.seconds += time.perf_counter() - start
            return result

        return call

    def __call__(self, data: Table, progress_callback: object = None) -> Model:
        model = self.counted(self.learner)(data)
        for step in ("data_to_model_domain", "predict_storage"):
            setattr(model, step, self.counted(getattr(model, step)))
        return model


def overhead() -> str:
    data, rows = simulate_showers(OVERHEAD_ROWS, 0), []
    for name, base, members in (
        ("Stump", StumpLearner(), 25),
        ("C4.5", C45Learner(), 5),
        ("scikit-learn's tree of depth 3", SklTreeLearner(max_depth=3), 5),
        ("Naive Bayes", NaiveBayesLearner(), 10),
        ("Logistic Regression", LogisticRegressionLearner(), 5),
    ):
        Ada2BoostLearner(base, 1)(data[:1000])
        timed = Timed(base)
        total = report.timed(lambda: Ada2BoostLearner(timed, members)(data))[1]  # noqa: B023
        own = total - timed.seconds
        times = (f"{1000 * seconds / members:.1f}" for seconds in (timed.seconds, own))
        rows.append([name, members, *times, f"{own / timed.seconds:.1%}"])
    header = ["Base", "Members", "Base", "Everything else", "Overhead"]
    return f"Milliseconds per member on {OVERHEAD_ROWS:,} rows.\n\n{report.table(header, rows)}"


def main() -> None:
    warnings.simplefilter("ignore")
    report.publish("any_base", overhead(), variants(), stock_bases())


if __name__ == "__main__":
    main()
