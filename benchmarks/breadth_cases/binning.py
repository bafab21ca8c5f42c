"""Bins, a model per bin, and selection."""

import numpy as np
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.evaluation import AUC, CrossValidation

import orangecontrib.separation as separation

from ..ways import Events, Ways, Wired

EDGES = [20.0, 30.0, 40.0]
BAYES = NaiveBayesLearner()


def _bins_by_hand(table: Table) -> np.ndarray:
    return np.digitize(table.get_column("zenith"), EDGES)


def _with_bin_column(table: Table, edges: np.ndarray) -> np.ndarray:
    zenith = table.metas[:, 0].astype(float)
    return np.column_stack([zenith, np.digitize(zenith, edges)])


def case_discretize(events: Events) -> Ways:
    table = events.table

    def obvious() -> object:
        return _with_bin_column(table, np.quantile(table.get_column("zenith"), [0.25, 0.5, 0.75]))

    return Ways(
        obvious=obvious,
        obvious_name="NumPy",
        python=lambda: separation.Discretization.equal_frequency(table, "zenith", 4)(table),
        widget=Wired("Discretize by Binning", [("Data", table)], {"method": "Equal frequency"}),
    )


def case_apply_edges(events: Events) -> Ways:
    table, row = events.table, separation.Discretization("zenith", EDGES).to_table()
    return Ways(
        obvious=lambda: _with_bin_column(table, row.X[0]),
        obvious_name="NumPy",
        python=lambda: separation.Discretization.from_table(row)(table),
        widget=Wired("Example Set to Discretization", [("Data", row), ("Data to bin", table)]),
    )


def case_combined_model(events: Events) -> Ways:
    table, bins = events.table, separation.Discretization("zenith", EDGES)

    def obvious() -> object:
        numbers = _bins_by_hand(table)
        return BAYES(table), [BAYES(table[numbers == number]) for number in range(4)]

    inputs = [("Data", table), ("Learner", BAYES), ("Discretization", bins)]
    return Ways(
        obvious=obvious,
        obvious_name="A loop",
        python=lambda: separation.CombinedLearner(BAYES, bins)(table),
        widget=Wired("Combined Model on Clusters", inputs),
    )


def case_combined_scores(events: Events) -> Ways:
    table = events.table
    model = separation.CombinedLearner(BAYES, separation.Discretization("zenith", EDGES))(table)

    def obvious() -> object:
        numbers, scores = _bins_by_hand(table), np.empty((len(table), 2))
        for number, member in enumerate(model.members):
            scores[numbers == number] = member(table[numbers == number], member.Probs)
        return scores

    return Ways(obvious=obvious, obvious_name="A loop", python=lambda: model(table, model.Probs))


def case_select_features(events: Events) -> Ways:
    domain = events.table.domain
    features = [domain["alpha"], domain["width"]]
    table = events.table.transform(Domain(features, domain.class_var))

    def obvious() -> object:
        subsets = (
            Domain(part, domain.class_var) for part in (features[:1], features[1:], features)
        )
        return [AUC(CrossValidation(k=5)(table.transform(part), [BAYES])) for part in subsets]

    return Ways(
        obvious=obvious,
        obvious_name="CrossValidation",
        python=lambda: separation.select_features(table, BAYES),
        widget=Wired("Optimize Selection", [("Data", table), ("Learner", BAYES)]),
    )
