"""PRISM (Cendrowska 1987): covers each class with rules that are as accurate as can be."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..compiled import kernel, subkernel
from ..labelled import Labelled
from ..progress import Progress, silent
from ..threads import parallel_map
from .discretizing import discretize
from .matching import first_rules
from .rules import CONDITION, FeatureBins, RuleList
from .sorting import for_each_feature
from .weights import as_counts, weights_by_bin, with_weight

_ROUNDING = 1e-9


class _Rule(NamedTuple):
    accuracy: float
    correct: float
    ranges: dict[int, tuple[int, int]]


class _Tests:
    """All tests that a rule can add, as (feature, low, high).

    ``own`` has the feature's own numbers of its bins, ``numbered`` one numbering of all bins.
    """

    def __init__(self, bins: list[FeatureBins]) -> None:
        self.starts = np.cumsum([0, *(feature_bins.missing + 1 for feature_bins in bins)])
        tests = []
        for feature, of in enumerate(bins):
            ranges = [(value, value) for value in range(of.categories)]
            for edge in range(1, len(of.edges) + 1):
                ranges += [(0, edge - 1), (edge, of.missing - 1)]
            if not of.categories:
                ranges.append((0, of.missing - 1))
            tests += [(feature, *bounds) for bounds in [*ranges, (of.missing, of.missing)]]
        self.own, self.numbered = tests, np.array(tests)
        self.numbered[:, 1:] += self.starts[self.numbered[:, :1]]


def _cover(
    codes: np.ndarray, tests: _Tests, in_class: np.ndarray, weights: np.ndarray, max_rules: int
) -> Iterator[_Rule]:
    """The rules of one class. Each is learnt from the events that the earlier ones left."""
    weights, n_bins = weights.copy(), tests.starts[-1]
    nothing = _ROUNDING * weights @ in_class
    left = np.arange(len(weights), dtype=np.uint32)
    uncovered = _narrow(codes, in_class, weights, left, 0, 0, n_bins, n_bins)[1]
    events, first_stop = (codes, in_class, weights, left), int(tests.starts[1])
    for rules_left in range(max_rules, 0, -1):
        chosen, wrong, correct = _next_rule(
            *events, uncovered, tests.numbered, first_stop, rules_left, nothing
        )
        if not len(chosen):
            return
        ranges: dict[int, tuple[int, int]] = {}
        for test in chosen.tolist():
            feature, low, high = tests.own[test]
            before = ranges.get(feature, (low, high))
            ranges[feature] = max(low, before[0]), min(high, before[1])
        yield _Rule(correct / (correct + wrong), correct, ranges)


def fit_prism(
    events: Labelled, n_bins: int, max_rules: int, progress: Progress = silent
) -> RuleList:
    """At most ``max_rules`` per class, with the most accurate first."""
    X, y, weights = with_weight(events)
    weights = as_counts(weights)

    def bins_of(feature: int) -> FeatureBins:
        progress(0)
        if events.categories[feature]:
            return FeatureBins(np.empty(0), events.categories[feature])
        return discretize(X[:, feature], y, weights, events.n_classes, n_bins)

    bins = for_each_feature(bins_of, X)
    tests = _Tests(bins)
    columns = for_each_feature(lambda f: (bins[f](X[:, f]) + tests.starts[f]).astype(np.uint32), X)
    codes = np.array(columns)
    del columns
    covered, total = [0.0] * events.n_classes, weights.sum()

    def rules_of(c: int) -> list[_Rule]:
        rules = []
        for rule in _cover(codes, tests, (y == c).view(np.uint8), weights, max_rules):
            rules.append(rule)
            covered[c] += rule.correct
            progress(min(1.0, sum(covered) / total))
        return rules

    rules = [rule for part in parallel_map(rules_of, range(events.n_classes)) for rule in part]
    rules.sort(key=lambda rule: (-round(rule.accuracy, 9), -round(rule.correct, 6)))
    conditions = np.array(
        [(i, f, *bounds) for i, rule in enumerate(rules) for f, bounds in rule.ranges.items()],
        CONDITION,
    )
    used = {int(feature): bins[feature] for feature in np.unique(conditions["feature"])}
    first = first_rules(used, conditions, len(rules) + 1, X)
    table = weights_by_bin(first, y, weights, len(rules) + 1, events.n_classes)
    return RuleList(used, conditions, table)


@kernel
def _next_rule(
    codes: np.ndarray,
    in_class: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    uncovered: np.ndarray,
    tests: np.ndarray,
    first_feature_stop: int,
    rules_left: int,
    nothing: float,
) -> tuple[np.ndarray, float, float]:
    """A rule's tests, and its weight outside and inside the class. Its events are then removed."""
    remaining = _class_weights(uncovered, first_feature_stop)[1]
    # On noisy data the most accurate test keeps a single event. Asking each rule for its
    # part of what remains keeps the rules few, and changes nothing on small tables.
    least = remaining / rules_left
    chosen, count = np.empty(len(tests), np.intp), 0
    test = _best_test(uncovered, tests, first_feature_stop, least, nothing)
    if test < 0:
        test = _best_test(uncovered, tests, first_feature_stop, 0.0, nothing)
    if test < 0 or remaining <= nothing:
        return chosen[:0], 0.0, 0.0
    histogram = uncovered
    while test >= 0:
        chosen[count], count = test, count + 1
        feature, low, high = tests[test, 0], tests[test, 1], tests[test, 2]
        rows, histogram = _narrow(
            codes, in_class, weights, rows, feature, low, high, len(uncovered)
        )
        test = _best_test(histogram, tests, first_feature_stop, least, nothing)
    for i in range(len(uncovered)):
        for side in range(2):
            uncovered[i, side] -= histogram[i, side]
    for row in rows:
        weights[row] = 0
    wrong, correct = _class_weights(histogram, first_feature_stop)
    return chosen[:count], wrong, correct


@subkernel
def _class_weights(histogram: np.ndarray, first_feature_stop: int) -> tuple[float, float]:
    wrong = correct = 0.0
    for i in range(first_feature_stop):
        wrong += histogram[i, 0]
        correct += histogram[i, 1]
    return wrong, correct


@kernel
def _narrow(
    codes: np.ndarray,
    in_class: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    feature: int,
    low: int,
    high: int,
    n_bins: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows that pass a test, and their weight in each bin, outside and inside the class."""
    passed, count = np.empty(len(rows), np.uint32), 0
    for row in rows:
        passed[np.uintp(count)] = row
        count += (low <= codes[feature, row]) & (codes[feature, row] <= high) & (weights[row] > 0)
    histogram = np.zeros((n_bins, 2))
    for row in passed[:count]:
        for other in range(len(codes)):
            histogram[codes[other, row], in_class[row]] += weights[row]
    return passed[:count], histogram


@subkernel
def _best_test(
    histogram: np.ndarray, tests: np.ndarray, first_feature_stop: int, least: float, nothing: float
) -> int:
    """The most accurate test that keeps ``least`` of the class; of equals, the widest.

    -1 if every such test keeps all wrong events or makes the rule less accurate.
    """
    below = np.zeros((len(histogram) + 1, 2))
    for i in range(len(histogram)):
        for side in range(2):
            below[i + 1, side] = below[i, side] + histogram[i, side]
    all_wrong, all_correct = below[first_feature_stop, 0], below[first_feature_stop, 1]
    best, best_accuracy, best_correct = -1, all_correct / (all_correct + all_wrong), 0.0
    for test in range(len(tests)):
        low, stop = tests[test, 1], tests[test, 2] + 1
        wrong = below[stop, 0] - below[low, 0]
        correct = below[stop, 1] - below[low, 1]
        if correct > max(least - nothing, nothing) and wrong < all_wrong - nothing:
            lead = correct / (correct + wrong) - best_accuracy
            if lead > _ROUNDING or (lead >= -_ROUNDING and correct > best_correct + nothing):
                best, best_accuracy, best_correct = test, best_accuracy + lead, correct
    return best
