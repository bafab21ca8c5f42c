"""What bins gain, whether class shares leak, and how good and fast the search for edges is.

python -m benchmarks.binning [gain] [leak] [methods] [speed] [--save]
"""

import sys
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from Orange.base import Model
from Orange.classification import (
    LogisticRegressionLearner,
    NaiveBayesLearner,
    RandomForestLearner,
    TreeLearner,
)
from Orange.data import Table

from orangecontrib.separation import CombinedLearner, Discretization, select_edges, simulate_showers
from orangecontrib.separation.core.roc import auc
from orangecontrib.separation.core.splits import fold_numbers
from orangecontrib.separation.core.threads import parallel_map, thread_count

from . import report

BAYES = NaiveBayesLearner()
# The default solver does not converge on unscaled features.
LOGISTIC = LogisticRegressionLearner(solver="newton-cholesky")
Rows = Iterator[Sequence[object]]


def scores(model: Model, data: Table) -> np.ndarray:
    return model(data, Model.Probs)[:, 1]


def without_drift(data: Table, seed: int) -> Table:
    """The showers with their zenith angles dealt out anew."""
    return Table.from_numpy(
        data.domain, data.X, data.Y, np.random.default_rng(seed).permutation(data.metas)
    )


def gain() -> str:
    def rows() -> Rows:
        showers = simulate_showers(10_000, 0), simulate_showers(50_000, 1)
        shuffled = [without_drift(data, seed) for seed, data in enumerate(showers)]
        for name, (train, new) in {"drifting": showers, "zenith shuffled": shuffled}.items():
            candidates = Discretization.equal_frequency(train, "zenith", 8)
            for learner in LOGISTIC, BAYES:
                bins = select_edges(train, learner, candidates).selected
                models = learner(train), CombinedLearner(learner, bins)(train)
                aucs = (f"{auc(scores(model, new), new.Y == 1):.4f}" for model in models)
                yield name, learner.name, bins.n_edges, *aucs

    header = ("Showers", "Base", "Edges", "AUC of one model", "AUC of searched bins")
    return (
        "Exact search among 7 candidates on 10,000 showers, tested on 50,000 new ones.\n\n"
        + report.table(header, rows())
    )


def leak() -> str:
    def noise(seed: int) -> Table:
        rng, rows = np.random.default_rng(seed), 10_000
        zenith = rng.uniform(0, 50, rows)
        y = rng.random(rows) < 0.9 - 0.2 * (zenith // 10)
        domain = simulate_showers(0, 0).domain
        return Table.from_numpy(domain, rng.normal(size=(rows, 12)), y, zenith[:, None])

    def rows() -> Rows:
        train, new, bins = noise(0), noise(1), Discretization("zenith", [10, 20, 30, 40])
        cases = [(LOGISTIC, False), (LOGISTIC, None), (RandomForestLearner(), None)]
        for learner, equalize in [*cases, (TreeLearner(), None)]:
            model = CombinedLearner(learner, bins, equalize_shares=equalize)(train)
            numbers = model.routing.bins_of(new)
            means = np.bincount(numbers, scores(model, new)) / np.bincount(numbers)
            yield learner.name + ", not shifted" * (equalize is False), *(f"{m:.3f}" for m in means)

    return "Mean score of new events with features of pure noise, by the bin's class share.\n\n" + (
        report.table(("Base", "90 %", "70 %", "50 %", "30 %", "10 %"), rows())
    )


def methods() -> str:
    def rows() -> Rows:
        data = simulate_showers(20_000, 2)
        candidates = Discretization.equal_frequency(data, "zenith", 13)
        for method in "exact", "forward", "backward", "evolutionary":
            found = select_edges(data, BAYES, candidates, method)
            aucs = f"{found.score:.4f}", f"{found.unseen_score:.4f}"
            yield method, found.selected.n_edges, len(found.trace), *aucs

    header = ("Method", "Edges", "Subsets tried", "AUC in the search", "AUC on unseen rows")
    return "Naive Bayes, 12 candidates, 20,000 showers.\n\n" + report.table(header, rows())


def refitted_auc(data: Table, edges: Sequence[float], folds: np.ndarray) -> float:
    """One candidate's score the plain way: every bin is fitted in every fold."""
    zenith, predicted = data.get_column("zenith"), np.empty(len(data))
    for low, high in pairwise([-np.inf, *edges, np.inf]):
        inside = (zenith >= low) & (zenith < high)
        for fold in range(folds.max() + 1):
            tested = np.flatnonzero(inside & (folds == fold))
            model = BAYES(data[np.flatnonzero(inside & (folds != fold))])
            predicted[tested] = scores(model, data[tested])
    return auc(predicted, data.Y == 1)


def speed() -> str:
    data = simulate_showers(60_000, 3)
    candidates = Discretization.equal_frequency(data, "zenith", 31)
    found, seconds = report.timed(
        lambda: select_edges(data, BAYES, candidates, "backward", test_fraction=0)
    )
    # Refitting takes minutes, so subsets spread evenly over the search's sizes stand for all.
    sizes, count = np.sort(found.trace.get_column("Size").astype(int)), 4 * thread_count()
    rng, folds = np.random.default_rng(0), fold_numbers(data.Y, None, 5, 0)
    subsets = [
        np.sort(rng.choice(candidates.edges, part[len(part) // 2], replace=False))
        for part in np.array_split(sizes, count)
    ]
    _, sampled = report.timed(lambda: parallel_map(lambda s: refitted_auc(data, s, folds), subsets))
    refitting = sampled / count * len(sizes)
    return (
        f"Backward selection over 30 edges on 60,000 showers (Naive Bayes, 5 folds) tries "
        f"{len(sizes)} subsets in {seconds:.1f} s. Refitting every bin for each, on the same "
        f"threads, would take {refitting:.0f} s (scaled from {count} of them): "
        f"{refitting / seconds:.0f} times as long."
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = [gain, leak, methods, speed]
    chosen = [part for part in parts if part.__name__ in sys.argv] or parts
    report.publish("binning", *(part() for part in chosen))
