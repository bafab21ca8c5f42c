"""1R and PRISM as Orange learners, and their rules as text."""

from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from Orange.data.util import get_unique_names

from ...core.classic.rules import FeatureBins, RuleList
from ...core.errors import InputError, check_count
from ...core.progress import Progress
from ...core.stored import Stored
from ..base import SeparationLearner
from ..tables import training_events
from .base import ClassicModel, value_text

OTHERWISE = "otherwise"


def _condition_text(variable: Variable, bins: FeatureBins, low: int, high: int) -> str:
    if low == bins.missing:
        return f"{variable.name} is missing"
    if bins.categories:
        return f"{variable.name} = {variable.values[low]}"
    lower = value_text(variable, bins.edges[low - 1]) if low else None
    upper = value_text(variable, bins.edges[high]) if high < len(bins.edges) else None
    if lower and upper:
        return f"{lower} ≤ {variable.name} < {upper}"
    if lower or upper:
        return f"{variable.name} ≥ {lower}" if lower else f"{variable.name} < {upper}"
    return f"{variable.name} is known"


class RulesModel(ClassicModel):
    """Rules of which the first that holds decides. ``print(model)`` lists them."""

    def __init__(self, domain: Domain, rules: RuleList) -> None:
        super().__init__(domain)
        self.rules = rules

    @property
    def used_features(self) -> np.ndarray:
        return np.array(list(self.rules.bins), int)

    def predict(self, X: np.ndarray) -> np.ndarray:
        from ...core.classic.matching import first_rules

        rules = self.rules
        first = first_rules(rules.bins, rules.conditions, len(rules), self.dense(X))
        return rules.distributions.take(first, axis=0)

    def conditions(self, most: int | None = None) -> list[str]:
        """The conditions of each rule, or of the first ``most``, as text."""
        parts: list[list[str]] = [[] for _ in range(len(self.rules))[:most]]
        conditions = self.rules.conditions
        for rule, feature, low, high in conditions[conditions["rule"] < len(parts)].tolist():
            variable = self.domain.attributes[feature]
            parts[rule].append(_condition_text(variable, self.rules.bins[feature], low, high))
        return [" AND ".join(part) or OTHERWISE for part in parts]

    def to_table(self) -> Table:
        """One row per rule: its conditions, its class, and the training weight that it decided."""
        classes = self.rules.distributions.argmax(axis=1)
        covered = self.rules.class_weights.sum(axis=1)
        correct = self.rules.class_weights[np.arange(len(classes)), classes]
        accuracy = np.divide(correct, covered, out=np.full(len(classes), np.nan), where=covered > 0)
        target = self.domain.class_var.copy(compute_value=None)
        rule, *measures = (
            get_unique_names([target.name], name)
            for name in ("Rule", "Covered", "Correct", "Accuracy")
        )
        table = Table.from_numpy(
            Domain([ContinuousVariable(name) for name in measures], target, [StringVariable(rule)]),
            np.column_stack([covered, correct, accuracy]),
            classes,
            np.array(self.conditions(), object)[:, None],
        )
        table.name = "Rules"
        return table

    def text(self, most: int | None = None) -> str:
        """The rules, or the first ``most`` of them, one to a line."""
        target, classes = self.domain.class_var, self.rules.distributions.argmax(axis=1)
        conditions = self.conditions(most)
        lines = [
            f"{'ELSE' if text == OTHERWISE else f'IF {text} THEN'} "
            f"{target.name} = {target.values[c]}"
            for text, c in zip(conditions, classes, strict=False)
        ]
        if more := len(classes) - len(lines):
            lines.append(f"... and {more:,} more")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()


class OneRLearner(Stored, SeparationLearner):
    """Holte's 1R. An interval of a numeric feature needs ``min_bucket`` events of one class."""

    name = "1R"

    def __init__(self, min_bucket: float = 6, preprocessors: Any = None) -> None:
        super().__init__(preprocessors)
        if not min_bucket > 0:
            raise InputError(f"min_bucket must be above 0, not {min_bucket}.")
        self.min_bucket = min_bucket

    def fit_table(self, data: Table, progress: Progress) -> RulesModel:
        from ...core.classic.one_r import fit_one_r

        return RulesModel(data.domain, fit_one_r(training_events(data), self.min_bucket))


class PrismLearner(Stored, SeparationLearner):
    """Cendrowska's PRISM, with at most ``max_rules`` rules per class.

    A numeric feature is first cut into ``bins`` of equal weight, and where the classes change most.
    """

    name = "PRISM"

    def __init__(self, bins: int = 8, max_rules: int = 100, preprocessors: Any = None) -> None:
        super().__init__(preprocessors)
        check_count("bins", bins, 2)
        check_count("max_rules", max_rules)
        self.bins = bins
        self.max_rules = max_rules

    def fit_table(self, data: Table, progress: Progress) -> RulesModel:
        from ...core.classic.prism import fit_prism

        rules = fit_prism(training_events(data), self.bins, self.max_rules, progress)
        return RulesModel(data.domain, rules)
