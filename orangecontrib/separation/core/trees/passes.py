"""Passes over all events of a pool: scores, residuals, leaf sums and the held-out measures.

Two classes have one output, the log-odds of the second. More have an output each, and the
softmax. A residual is the label (0 or 1) less the probability.
"""

import numpy as np

from ..compiled import Scalar, kernel, subkernel
from .histograms import pack
from .lanes import at, store
from .routing import BLOCK, MOST_LEAVES, fetch_ahead, route

#: A block's gradients, each at most 1, fit 32 bits in these units.
UNIT = 2.0**22
_CELLS = 512


@subkernel
def _exp(x: Scalar) -> Scalar:
    """exp(x) for x in [-16, 16] to about five digits, in a form that vectorises."""
    f = np.float32
    x = min(max(x, f(-16)), f(16)) * f(1 / 32)
    y = f(1) + x * (f(1) + x * (f(1 / 2) + x * (f(1 / 6) + x * (f(1 / 24) + x * f(1 / 120)))))
    for _ in range(5):
        y *= y
    return y


@subkernel
def _refresh(
    scores: np.ndarray, labels: np.ndarray, residuals: np.ndarray, block: int, spare: np.ndarray
) -> None:
    outputs, one = scores.shape[1], np.float32(1)
    first, state = block * BLOCK, block * outputs * BLOCK
    if outputs == 1:
        for row in range(first, first + BLOCK):
            sign = one if at(labels, row) else -one
            store(residuals, row, sign / (one + _exp(sign * at(scores, row))))
        return
    for row in range(BLOCK):
        store(spare, row, at(scores, state + row))
        store(spare, BLOCK + row, 0)
    for cell in range(state, state + outputs * BLOCK, BLOCK):
        for row in range(BLOCK):
            store(spare, row, max(at(spare, row), at(scores, cell + row)))
    for cell in range(state, state + outputs * BLOCK, BLOCK):
        for row in range(BLOCK):
            share = _exp(at(scores, cell + row) - at(spare, row))
            store(residuals, cell + row, share)
            store(spare, BLOCK + row, at(spare, BLOCK + row) + share)
    for output in range(outputs):
        cell = state + output * BLOCK
        for row in range(BLOCK):
            label = np.float32(at(labels, first + row) == output)
            store(residuals, cell + row, label - at(residuals, cell + row) / at(spare, BLOCK + row))


@kernel
def advance(
    codes: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    scores: np.ndarray,
    residuals: np.ndarray,
    leaves: np.ndarray,
    values: np.ndarray,
    splits: np.ndarray,
    sizes: np.ndarray,
    start: int,
    stop: int,
) -> np.ndarray:
    """In one pass over blocks ``start:stop``, finish one member and begin the next.

    Adds ``values[output, leaf]`` for the ``leaves`` found last time and refreshes the residuals.
    Then routes the events through the next trees, of ``sizes`` leaves, and returns the sums
    ``[output, leaf, (gradient, hessian)]`` in ``UNIT``s. Without next trees (sizes of 0), leaf 0
    has the sum of the absolute gradients.
    """
    outputs, one, unit = scores.shape[1], np.float32(1), np.float32(UNIT)
    sums = np.zeros((outputs, MOST_LEAVES, 2), np.int64)
    running, packed = np.zeros(MOST_LEAVES, np.int64), np.empty(BLOCK, np.int64)
    spare = np.empty(2 * BLOCK, np.float32)
    used = np.zeros(codes.shape[1], np.uint8)
    for output in range(outputs):
        for split in range(1, sizes[output]):
            used[splits[output, split, 0]] = 1
    for block in range(start, stop):
        first = block * BLOCK
        for column in range(len(used)):
            if at(used, column):
                fetch_ahead(codes, block + 1, column)
        if len(values):
            for output in range(outputs):
                state = (block * outputs + output) * BLOCK
                for cell in range(state, state + BLOCK):
                    value = at(values, output * MOST_LEAVES + at(leaves, cell))
                    store(scores, cell, at(scores, cell) + value)
            _refresh(scores, labels, residuals, block, spare)
        for output in range(outputs):
            state, size = (block * outputs + output) * BLOCK, sizes[output]
            if size:
                tree = output * MOST_LEAVES
                route(codes, block, splits, tree, tree + size, leaves, state)
                for row in range(BLOCK):
                    residual, weight = at(residuals, state + row), at(weights, first + row) * unit
                    hessian = abs(residual) * (one - abs(residual))
                    store(packed, row, pack(weight * residual, weight * hessian))
                for row in range(BLOCK):
                    leaf = at(leaves, state + row)
                    store(running, leaf, at(running, leaf) + at(packed, row))
            else:
                total: Scalar = 0
                for row in range(BLOCK):
                    pull = abs(at(residuals, state + row)) * at(weights, first + row)
                    total += np.int32(pull * unit + np.float32(0.5))
                running[0] = total << 32
            for leaf in range(max(size, 1)):
                cell, both = (output * MOST_LEAVES + leaf) * 2, at(running, leaf)
                store(sums, cell, at(sums, cell) + (both >> 32))
                store(sums, cell + 1, at(sums, cell + 1) + (both & 0xFFFFFFFF))
                store(running, leaf, 0)
    return sums


@kernel
def judge(scores: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The log loss, and the AUC from a fine histogram (the mean of each class against the rest)."""
    n_blocks, outputs, _ = scores.shape
    spare, counts = np.empty(2 * BLOCK, np.float32), np.zeros((outputs, _CELLS, 2))
    residuals = np.empty(scores.shape, np.float32)
    loss = total = 0.0
    for block in range(n_blocks):
        _refresh(scores, labels, residuals, block, spare)
        for output in range(outputs):
            for row in range(BLOCK):
                weight, residual = weights[block, row], residuals[block, output, row]
                is_class = labels[block, row] == (output if outputs > 1 else 1)
                if is_class or outputs == 1:
                    loss -= weight * np.log(max(np.float32(1) - abs(residual), np.float32(1e-7)))
                    total += weight
                # The fourth root spreads the small probabilities of a rare class.
                spread = np.sqrt(np.sqrt(abs(is_class - residual)))
                counts[output, min(int(spread * _CELLS), _CELLS - 1), int(is_class)] += weight
    areas = judged = 0.0
    for output in range(outputs):
        area = below = signal = 0.0
        for cell in range(_CELLS):
            area += counts[output, cell, 1] * (below + counts[output, cell, 0] / 2)
            below += counts[output, cell, 0]
            signal += counts[output, cell, 1]
        if below * signal > 0:
            areas += area / (below * signal)
            judged += 1
    return loss / total, areas / judged if judged else 0.5
