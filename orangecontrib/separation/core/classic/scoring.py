"""Sends events down a ``DecisionTree``."""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel, subkernel
from ..threads import parallel_ranges
from .tree import EACH_VALUE, LEAF, THRESHOLD, DecisionTree

_BLOCK = 128
_ROWS_PER_THREAD = 20_000


class Matrix(NamedTuple):
    """A table's values in one type, so that a kernel compiles once for every memory order."""

    values: np.ndarray
    row_step: int
    feature_step: int

    @classmethod
    def of(cls, X: np.ndarray) -> "Matrix":
        by_column = X.flags.f_contiguous
        values = np.asarray(X, float).ravel("F" if by_column else "C")
        values.flags.writeable = False
        return cls(values, 1, len(X)) if by_column else cls(values, X.shape[1], 1)


def probabilities(tree: DecisionTree, X: np.ndarray) -> np.ndarray:
    """Each event's class probabilities. One that lacks a tested value takes every branch."""
    matrix, result = Matrix.of(X), np.empty((len(X), tree.distributions.shape[1]))
    parallel_ranges(
        lambda start, stop: _score(tree.nodes, tree.distributions, matrix, start, stop, result),
        len(X),
        _ROWS_PER_THREAD,
    )
    return result


@subkernel
def branch_of(node: np.void, matrix: Matrix, row: int) -> int:
    """The branch of ``node`` that a row takes, or -1 if its value is missing."""
    value = matrix.values[np.uintp(row * matrix.row_step + node["feature"] * matrix.feature_step)]
    if np.isnan(value):
        return -1
    if node["test"] == THRESHOLD:
        return 1 if value > node["threshold"] else 0
    if node["test"] == EACH_VALUE:
        return int(value) if 0 <= value < node["branches"] else -1
    return 1 if value != node["threshold"] else 0


@subkernel
def _descend(nodes: np.ndarray, matrix: Matrix, start: int, reached: np.ndarray) -> None:
    """Find each row's leaf, or the first node whose value it lacks.

    All rows move a level at a time, so the processor overlaps their steps and guesses none.
    """
    moving = np.empty(len(reached), np.uint32)
    for i in range(len(reached)):
        reached[i] = 0
        moving[i] = i
    count = len(reached) if nodes[0]["test"] != LEAF else 0
    while count:
        kept = 0
        for position in range(count):
            i = moving[position]
            node = nodes[reached[i]]
            branch = branch_of(node, matrix, start + i)
            if branch >= 0:
                reached[i] = node["first"] + branch
                moving[np.uintp(kept)] = i
                kept += nodes[reached[i]]["test"] != LEAF
        count = kept


@kernel
def _score(
    nodes: np.ndarray,
    distributions: np.ndarray,
    matrix: Matrix,
    start: int,
    stop: int,
    result: np.ndarray,
) -> None:
    block = np.empty(_BLOCK, np.uint32)
    waiting, shares = np.empty(len(nodes), np.intp), np.empty(len(nodes))
    for offset in range(start, stop, _BLOCK):
        reached = block[: stop - offset]
        _descend(nodes, matrix, offset, reached)
        for i in range(len(reached)):
            row = np.uintp(offset + i)
            if nodes[reached[i]]["test"] == LEAF:
                for c in range(result.shape[1]):
                    result[row, c] = distributions[reached[i], c]
                continue
            for c in range(result.shape[1]):
                result[row, c] = 0.0
            waiting[0], shares[0], count = reached[i], 1.0, 1
            while count:
                count -= 1
                index, share = waiting[count], shares[count]
                node = nodes[index]
                if node["test"] == LEAF:
                    for c in range(result.shape[1]):
                        result[row, c] += share * distributions[index, c]
                    continue
                branch = branch_of(node, matrix, offset + i)
                if branch >= 0:
                    waiting[count] = node["first"] + branch
                    count += 1
                else:
                    for child in range(node["first"], node["first"] + node["branches"]):
                        if nodes[child]["share"] > 0:
                            waiting[count], shares[count] = child, share * nodes[child]["share"]
                            count += 1
