"""Grows C4.5's unpruned tree.

A node's events are a range of a ``Sample``. A split reorders the range in place, branch by
branch, which keeps every feature sorted. Events that lack the tested value come last; a branch
merges its part of them into a sample of its own when its turn comes. Nothing recurses.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..compiled import kernel, subkernel
from ..progress import Progress
from ..threads import parallel_map
from .choosing import SMALL, choose_test
from .sorting import (
    INDEX_MASK,
    MISSING_RANK,
    RANK_SHIFT,
    Sample,
    for_each_feature,
    midpoints,
    sort_feature,
)
from .tree import EACH_VALUE, NODE, THRESHOLD

#: A part of an event that is lighter than this goes no further. Otherwise every event that
#: lacks many values would reach every leaf, and the time would grow with the square of the rows.
LIGHTEST_PART = 1e-3
#: After as many entries as the root has, within these bounds, a kernel returns, so that threads
#: share the rest and can be cancelled.
_ENTRIES_PER_CALL = (40_000, 400_000)
#: A feature with this many categories per event has a gain that says little.
_MANY_CATEGORIES = 0.3


class _Task(NamedTuple):
    """A node that has the range ``start:stop``, and a ``share`` of ``missing:missing_stop``."""

    node: int
    sample: Sample
    start: int
    stop: int
    missing: int
    missing_stop: int
    share: float


def grow(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    categories: tuple[int, ...],
    min_leaf_weight: float,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """The nodes, parents before children, and the weight that each would misclassify as a leaf."""
    entries = np.empty(X.shape[::-1], np.int64)
    values = for_each_feature(lambda f: sort_feature(X[:, f], categories[f] > 0, entries[f]), X)
    counts = np.array(categories, np.intp)
    averaged = counts < _MANY_CATEGORIES * len(y)
    averaged |= not averaged.any()
    budget = int(np.clip(entries.size, *_ENTRIES_PER_CALL))
    grow_some = partial(_grow_some, n_classes, counts, averaged, float(min_leaf_weight), budget)

    tasks = [_Task(0, Sample(entries, y.copy(), weights.copy()), 0, len(y), 0, 0, 0.0)]
    size, parts = 1, []
    while tasks:
        progress(max(0.0, 1 - sum(task.stop - task.start for task in tasks) / len(y)))
        results, roots, tasks = parallel_map(grow_some, tasks), tasks, []
        for root, (done, waiting, added) in zip(roots, results, strict=True):
            # A kernel numbers its new nodes from 0.
            part = np.array(done)
            part[:, :2] += size
            part[0, 0] = root.node
            parts.append(part)
            tasks += [task._replace(node=task.node + size) for task in waiting]
            size += added

    table = np.zeros((size, 7))
    done = np.vstack(parts)
    table[done[:, 0].astype(np.intp)] = done
    first, branches, features, lower, upper = table[:, 1:6].astype(np.intp).T
    nodes = np.zeros(size, NODE)
    nodes["first"], nodes["branches"], nodes["feature"] = first, branches, features
    for feature in np.unique(features[branches > 0]):
        at = np.flatnonzero((features == feature) & (branches > 0))
        nodes["test"][at] = EACH_VALUE if categories[feature] else THRESHOLD
        if not categories[feature]:
            # C4.5's thresholds are values that occur in the data.
            known = values[feature]
            middle = midpoints(known[lower[at]], known[upper[at]])
            rank = np.searchsorted(known, middle + 2 * np.abs(np.spacing(middle)), "right") - 1
            nodes["threshold"][at] = known[np.minimum(rank, upper[at] - 1)]
    return nodes, table[:, 6].copy()


@kernel
def _grow_some(
    n_classes: int,
    categories: np.ndarray,
    averaged: np.ndarray,
    min_leaf_weight: float,
    budget: int,
    root: _Task,
) -> tuple[list, list[_Task], int]:
    """Grow below ``root`` for a while. Returns the finished nodes, the tasks left, and how many
    nodes were added. A finished node is its number, first child, branches, feature, the ranks
    on either side of its threshold, and its errors.
    """
    waiting, done = [root], []
    added = work = 0
    totals = np.empty(n_classes)
    while len(waiting) and work < budget:
        task = waiting.pop()
        sample, start, stop = task.sample, task.start, task.stop
        if task.missing < task.missing_stop:
            sample = _merge_missing(task)
            start, stop = 0, len(sample.y)
        work += (stop - start) * len(categories)
        for c in range(n_classes):
            totals[c] = 0.0
        for event in range(start, stop):
            totals[sample.y[event]] += sample.weights[event]
        total = majority = 0.0
        for c in range(n_classes):
            total += totals[c]
            majority = max(majority, totals[c])

        feature, cut, branches, lower, upper = -1, 0, 0, 0, 0
        if total > 2 * min_leaf_weight - SMALL and total - majority > SMALL:
            feature, cut = choose_test(
                sample, start, stop, totals, total, categories, averaged, min_leaf_weight
            )
        if feature >= 0:
            branches = categories[feature]
            if not branches:
                branches = 2
                lower = sample.entries[feature, start + cut - 1] >> RANK_SHIFT
                upper = sample.entries[feature, start + cut] >> RANK_SHIFT
            bounds, shares = _reorder(sample, start, stop, feature, cut, branches)
            # The largest branch waits longest, so that few merged samples are held at once.
            largest = 0
            for branch in range(branches):
                if shares[branch] > shares[largest]:
                    largest = branch
            for turn in range(branches):
                branch = (largest + turn) % branches
                if shares[branch] > 0:
                    low, high, missing = bounds[branch], bounds[branch + 1], bounds[branches]
                    waiting.append(
                        _Task(added + branch, sample, low, high, missing, stop, shares[branch])
                    )
        done.append((task.node, added, branches, feature, lower, upper, total - majority))
        added += branches
    return done, waiting, added


@subkernel
def _reorder(
    sample: Sample, start: int, stop: int, feature: int, cut: int, branches: int
) -> tuple[np.ndarray, np.ndarray]:
    """Order a range by branch. Returns where the branches start, and their shares by weight."""
    size, tested = stop - start, sample.entries[feature][start:stop]
    bounds, shares = np.empty(branches + 1, np.intp), np.zeros(branches)
    # The tested feature's order is the new order of the events.
    moves = np.empty(size, np.int64)
    y, weights = np.empty(size, np.uint32), np.empty(size)
    begun, known = 0, 0.0
    for position in range(size):
        event, rank = tested[position] & INDEX_MASK, tested[position] >> RANK_SHIFT
        y[position], weights[position] = sample.y[event], sample.weights[event]
        branch = branches
        if rank != MISSING_RANK:
            branch = (1 if position >= cut else 0) if cut else rank
            shares[branch] += weights[position]
            known += weights[position]
        while begun <= branch:
            bounds[begun] = start + position
            begun += 1
        moves[event - start] = branch << RANK_SHIFT | start + position
    for branch in range(begun, branches + 1):
        bounds[branch] = stop
    for branch in range(branches):
        shares[branch] /= known
    for position in range(size):
        sample.y[start + position] = y[position]
        sample.weights[start + position] = weights[position]

    ends, moved = np.empty(branches + 1, np.intp), np.empty(size, np.int64)
    for other in range(len(sample.entries)):
        entries = sample.entries[other][start:stop]
        for branch in range(branches + 1):
            ends[branch] = bounds[branch] - start
        for position in range(size):
            entry = entries[position]
            move = moves[np.uintp((entry & INDEX_MASK) - start)]
            to = np.uintp(move >> RANK_SHIFT)
            moved[np.uintp(ends[to])] = entry & ~INDEX_MASK | move & INDEX_MASK
            ends[to] += 1
        for position in range(size):
            entries[position] = moved[position]
    return bounds, shares


@subkernel
def _merge_missing(task: _Task) -> Sample:
    """A new sample of a branch's own events and its share of those that lack the value."""
    old, own = task.sample, task.stop - task.start
    renumbered = np.empty(task.missing_stop - task.missing, np.int64)
    y, weights = np.empty(own + len(renumbered), np.uint32), np.empty(own + len(renumbered))
    for event in range(own):
        y[event], weights[event] = old.y[task.start + event], old.weights[task.start + event]
    size = own
    for i in range(len(renumbered)):
        y[size], weights[size] = old.y[task.missing + i], old.weights[task.missing + i] * task.share
        renumbered[i] = size if weights[size] >= LIGHTEST_PART else -1
        size += renumbered[i] >= 0

    entries = np.empty((len(old.entries), size), np.int64)
    for feature in range(len(entries)):
        source, merged = old.entries[feature], entries[feature]
        position, filled = task.start, 0
        for i in range(task.missing, task.missing_stop):
            event = renumbered[(source[i] & INDEX_MASK) - task.missing]
            if event < 0:
                continue
            while position < task.stop and source[position] < source[i]:
                merged[filled] = source[position] - task.start
                position, filled = position + 1, filled + 1
            merged[filled] = source[i] & ~INDEX_MASK | event
            filled += 1
        for rest in range(position, task.stop):
            merged[filled + rest - position] = source[rest] - task.start
    return Sample(entries, y[:size], weights[:size])
