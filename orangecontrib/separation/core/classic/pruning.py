"""C4.5's pessimistic pruning (Quinlan 1993, ch. 4), with the tolerances of Weka's J48."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..compiled import kernel, subkernel
from .choosing import SMALL
from .growing import LIGHTEST_PART
from .scoring import Matrix, branch_of
from .tree import LEAF, DecisionTree

#: The simpler tree wins unless its estimated errors are higher by more than this.
_LENIENCE = 0.1 + SMALL
_USELESS = 1e-3
_EVENT = np.dtype([("row", np.uint32), ("y", np.uint32), ("weight", np.float64)], align=True)


class _Pessimism(NamedTuple):
    confidence: float
    z: float


def is_loaded() -> bool:
    """Whether this process has C4.5's machine code yet. Pruning's is the last to load."""
    return bool(_prune.signatures)


def prune(
    nodes: np.ndarray,
    errors: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    confidence: float | None,
    raising: bool,
) -> DecisionTree:
    """Prune what ``grow`` returned. Without ``confidence``, only splits that mend no error go."""
    events = np.empty(len(y), _EVENT)
    events["row"], events["y"], events["weight"] = np.arange(len(y)), y, weights
    class_weights = np.zeros((len(nodes), n_classes))
    pessimism = _Pessimism(0.0, 0.0)
    if confidence is not None:
        pessimism = _Pessimism(float(confidence), NormalDist().inv_cdf(1 - confidence))
    complete = not np.isnan(X.min(axis=0)[nodes["feature"][nodes["test"] != LEAF]]).any()
    _prune(nodes, errors, class_weights, Matrix.of(X), events, pessimism, bool(raising), complete)
    return DecisionTree(nodes, class_weights)


@subkernel
def _estimated_errors(class_weights: np.ndarray, pessimism: _Pessimism) -> float:
    """The upper confidence limit of a leaf's errors."""
    n = majority = 0.0
    for weight in class_weights:
        n += weight
        majority = max(majority, weight)
    if n < SMALL:
        return 0.0
    errors, z = n - majority, pessimism.z
    least = max(errors, 1.0)
    limit = max(n, least)
    if least + 0.5 < n:
        f = (least + 0.5) / n
        deviation = np.sqrt(f / n - f * f / n + z * z / (4 * n * n))
        limit = n * (f + z * z / (2 * n) + z * deviation) / (1 + z * z / n)
    if errors >= 1:
        return limit
    # The normal approximation fails below one error: interpolate from the exact limit for none.
    flawless = n * (1 - pessimism.confidence ** (1 / n))
    return flawless + errors * (limit - flawless)


@subkernel
def _divide(node: np.void, matrix: Matrix, events: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Order events by branch, missing values last. Returns the branches' starts and shares."""
    branches = node["branches"]
    bounds, shares = np.empty(branches + 3, np.intp), np.zeros(branches + 1)
    for branch in range(len(bounds)):
        bounds[branch] = 0
    taken, unordered = np.empty(len(events), np.uint32), np.empty(len(events), _EVENT)
    for i in range(len(events)):
        branch = branch_of(node, matrix, events[i]["row"])
        taken[i] = branch if branch >= 0 else branches
    for i in range(len(events)):
        unordered[i] = events[i]
        bounds[taken[i] + 2] += 1
        shares[taken[i]] += events[i]["weight"]
    known = 0.0
    for branch in range(branches):
        bounds[branch + 2] += bounds[branch + 1]
        known += shares[branch]
    for i in range(len(events)):
        events[bounds[taken[i] + 1]] = unordered[i]
        bounds[taken[i] + 1] += 1
    for branch in range(branches):
        shares[branch] = shares[branch] / known if known > 0 else 1 / branches
    return bounds, shares


@subkernel
def _joined(whole: np.ndarray, shared: np.ndarray, share: float, lightest: float) -> np.ndarray:
    """The ``whole`` events and a ``share`` of the others."""
    if not len(shared) or share == 0:
        return whole
    events, size = np.empty(len(whole) + len(shared), _EVENT), len(whole)
    for i in range(len(whole)):
        events[i] = whole[i]
    for i in range(len(shared)):
        events[size] = shared[i]
        events[size]["weight"] *= share
        size += events[size]["weight"] >= lightest
    return events[:size]


@subkernel
def _of_branch(events: np.ndarray, bounds: np.ndarray, branch: int, share: float) -> np.ndarray:
    own = events[bounds[branch] : bounds[branch + 1]]
    return _joined(own, events[bounds[-3] :], share, LIGHTEST_PART)


@subkernel
def _added_errors(
    nodes: np.ndarray,
    estimates: np.ndarray,
    class_weights: np.ndarray,
    matrix: Matrix,
    root: int,
    events: np.ndarray,
    extra: bool,
    pessimism: _Pessimism,
) -> float:
    """How a subtree's estimate changes if it gets ``events``, as ``extra`` ones or instead."""
    waiting, change = [(root, events)], 0.0
    leaf = np.empty(class_weights.shape[1])
    while len(waiting):
        index, events = waiting.pop()
        node = nodes[index]
        if node["test"] == LEAF:
            for c in range(len(leaf)):
                leaf[c] = class_weights[index, c] if extra else 0.0
            for i in range(len(events)):
                leaf[events[i]["y"]] += events[i]["weight"]
            change += _estimated_errors(leaf, pessimism) - estimates[index]
            continue
        bounds, shares = _divide(node, matrix, events)
        for branch in range(node["branches"]):
            child = node["first"] + branch
            reaching = _of_branch(events, bounds, branch, shares[branch])
            if len(reaching):
                waiting.append((child, reaching))
            elif not extra:
                change -= estimates[child]
    return change


@kernel
def _prune(
    nodes: np.ndarray,
    errors: np.ndarray,
    class_weights: np.ndarray,
    matrix: Matrix,
    events: np.ndarray,
    pessimism: _Pessimism,
    raising: bool,
    complete: bool,
) -> None:
    """Prune bottom up, in place, and fill in the class weights and shares.

    If the data is ``complete``, raising a branch leaves its own events where they are, and only
    those of its siblings have to be sent down.
    """
    for index in range(len(nodes) - 1, -1, -1):
        node, below = nodes[index], 0.0
        if node["test"] != LEAF:
            for child in range(node["first"], node["first"] + node["branches"]):
                below += errors[child]
            if below >= errors[index] - _USELESS:
                node["test"], node["branches"] = LEAF, 0
            errors[index] = below

    estimates = np.zeros(len(nodes))
    # A node is met before its children, with no largest branch (-1), and again after them.
    waiting = [(0, events, -1, 0, 0)]
    while len(waiting):
        index, events, largest, start, stop = waiting.pop()
        node = nodes[index]
        if largest < 0:
            for c in range(class_weights.shape[1]):
                class_weights[index, c] = 0.0
            for i in range(len(events)):
                class_weights[index, events[i]["y"]] += events[i]["weight"]
            estimates[index] = _estimated_errors(class_weights[index], pessimism)
            if node["test"] == LEAF:
                continue
            bounds, shares = _divide(node, matrix, events)
            largest = 0
            for branch in range(node["branches"]):
                if shares[branch] >= shares[largest] - SMALL * SMALL:
                    largest = branch
            if pessimism.confidence > 0:
                child = node["first"] + largest
                waiting.append((index, events, child, bounds[largest], bounds[largest + 1]))
            for branch in range(node["branches"]):
                child = node["first"] + branch
                nodes[child]["share"] = shares[branch]
                reaching = _of_branch(events, bounds, branch, shares[branch])
                waiting.append((child, reaching, -1, 0, 0))
            continue

        as_leaf, as_tree, as_branch = estimates[index], 0.0, np.inf
        for child in range(node["first"], node["first"] + node["branches"]):
            as_tree += estimates[child]
        if raising and nodes[largest]["test"] != LEAF:
            sent = _joined(events[:start], events[stop:], 1.0, 0.0) if complete else events
            as_branch = estimates[largest] + _added_errors(
                nodes, estimates, class_weights, matrix, largest, sent, complete, pessimism
            )
        if as_leaf <= min(as_tree, as_branch) + _LENIENCE:
            node["test"], node["branches"] = LEAF, 0
        elif as_branch <= as_tree + _LENIENCE:
            nodes[largest]["share"] = node["share"]
            nodes[index] = nodes[largest]
            waiting.append((index, events, -1, 0, 0))
        else:
            estimates[index] = as_tree
