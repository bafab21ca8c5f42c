"""Parameter sweeps."""

from Orange.classification import SklTreeLearner
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

from orangecontrib.separation import sweep

from ..ways import Events, Ways, Wired

DEPTHS, FOLDS = [1, 2], 3


def case_parameter_sweep(events: Events) -> Ways:
    """Cheap trees, so that the sweep's own cost shows."""
    data, options = events.table, {"splitter": "random", "random_state": 0}
    search = GridSearchCV(
        DecisionTreeClassifier(**options),
        {"max_depth": DEPTHS},
        scoring="roc_auc",
        cv=FOLDS,
        refit=False,
    )
    learner = SklTreeLearner(preprocessors=[], **options)
    return Ways(
        obvious=lambda: search.fit(data.X, data.Y),
        obvious_name="scikit-learn",
        python=lambda: sweep(data, [(learner, {"max_depth": DEPTHS})], folds=FOLDS),
        widget=Wired(
            "Parameter Sweep",
            [("Data", data), ("Learners", learner)],
            {"parameters": [["max_depth", str(DEPTHS)[1:-1]]], "folds": FOLDS},
        ),
    )
