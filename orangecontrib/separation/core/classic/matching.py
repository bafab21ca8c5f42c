"""Finds the first rule that holds for each event."""

import numpy as np

from ..compiled import kernel
from ..threads import parallel_ranges
from .rules import FeatureBins

_WORD = 64
_BLOCK = 16_384


def first_rules(
    bins: dict[int, FeatureBins], conditions: np.ndarray, n_rules: int, X: np.ndarray
) -> np.ndarray:
    """The index of each event's rule. The last of the ``n_rules`` has no condition."""
    first = np.full(len(X), n_rules - 1)
    if not len(conditions):
        return first
    starts = np.cumsum([0, *(feature_bins.missing + 1 for feature_bins in bins.values())])
    if len(bins) == 1:
        rule_of_bin = np.full(starts[-1], n_rules - 1)
        for rule, _, low, high in conditions[::-1].tolist():
            rule_of_bin[low : high + 1] = rule
    else:
        allowed = _allowed_rules(list(bins), starts, conditions, n_rules)

    def match(start: int, stop: int) -> None:
        for at in range(start, stop, _BLOCK):
            rows = slice(at, min(at + _BLOCK, stop))
            codes = [of(X[rows, f]) + s for (f, of), s in zip(bins.items(), starts, strict=False)]
            if len(bins) == 1:
                first[rows] = rule_of_bin[codes[0]]
            else:
                _first_allowed(np.array(codes), allowed, first[rows])

    parallel_ranges(match, len(X), _BLOCK)
    return first


def _allowed_rules(
    features: list[int], starts: np.ndarray, conditions: np.ndarray, n_rules: int
) -> np.ndarray:
    """For every bin of every feature, a bit per rule: set unless the rule excludes the bin.

    ``features`` ascend.
    """
    allowed = np.full((starts[-1], -(-n_rules // _WORD)), ~np.uint64(0))
    positions = np.searchsorted(features, conditions["feature"])
    rules, first, stop = conditions["rule"], starts[positions], starts[positions + 1]
    _exclude(allowed, rules.astype(np.intp), first, first + conditions["low"])
    _exclude(allowed, rules.astype(np.intp), first + conditions["high"] + 1, stop)
    return allowed


@kernel
def _exclude(allowed: np.ndarray, rules: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
    for i in range(len(rules)):
        for code in range(starts[i], stops[i]):
            allowed[code, rules[i] // _WORD] &= ~(np.uint64(1) << np.uint64(rules[i] % _WORD))


@kernel
def _first_allowed(codes: np.ndarray, allowed: np.ndarray, first: np.ndarray) -> None:
    for row in range(len(first)):
        for word in range(allowed.shape[1]):
            bits = allowed[codes[0, row], word]
            for feature in range(1, len(codes)):
                bits &= allowed[codes[feature, row], word]
            if bits:
                lowest = bits & (~bits + np.uint64(1))
                first[row] = word * _WORD + int(np.log2(lowest) + 0.5)
                break
