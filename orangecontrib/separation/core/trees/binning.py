"""Kernels that turn rows of features into byte codes, a block at a time."""

import numpy as np

from ..compiled import kernel, subkernel
from .lanes import at, bits, load, lowest_bit, prefetch, splat, store, where
from .routing import BLOCK

_LANES = 64
_FEW_EDGES = 32


@subkernel
def _compare(
    values: np.ndarray, edges: np.ndarray, last: np.ndarray, count: int, missing: int,
    codes: np.ndarray, target: int,
) -> None:  # fmt: skip
    """Code a block's values by ``count`` different edges, which are at the positions ``last``."""
    for row in range(0, BLOCK, _LANES):
        lanes = load(values, row, _LANES)
        code = where(lanes == lanes, 0, splat(np.uint8(missing), _LANES))
        for step in range(count):
            code = where(lanes > at(edges, at(last, step)), at(last, step) % 256 + 1, code)
        store(codes, target + row, code)


@kernel
def code_numeric(X: np.ndarray, plan: np.ndarray, edges: np.ndarray, codes: np.ndarray) -> bool:
    """Count the edges below each value: first among every 16th edge, then among 16.

    A row of ``edges`` has 256, padded with infinity. If few of them differ, all values are
    compared with each instead. A row of ``plan`` is (column, feature, code for missing, twin).
    If twin is not 0, the next column gets the same codes less one, with twin for missing.
    Returns whether ``X`` is free of infinite values.
    """
    n_rows, n_features = X.shape
    sparse, values = edges[:, 15::16].copy(), np.zeros(BLOCK)
    last, counts = np.empty((len(edges), _FEW_EDGES + 1), np.int64), np.zeros(len(edges), np.int64)
    for entry in range(len(edges)):
        count, edge = 0, entry * 256
        while count <= _FEW_EDGES and at(edges, edge) < np.inf:
            store(last, entry * (_FEW_EDGES + 1) + count, edge)
            count += at(edges, edge) < at(edges, edge + 1)
            edge += 1
        counts[entry] = count
    infinite, size = False, BLOCK * n_features
    share = size // max(len(plan), 1)
    for block in range(len(codes)):
        rows = min(BLOCK, n_rows - block * BLOCK)
        for cell in range(block * size, block * size + rows * n_features):
            infinite |= abs(at(X, cell)) == np.inf
        for entry in range(len(plan)):
            ahead = (block + 1) * size + entry * share
            for cell in range(ahead, min(ahead + share, X.size), 8):
                prefetch(X, cell)
            source = block * size + plan[entry, 1]
            target = (block * codes.shape[1] + plan[entry, 0]) * BLOCK
            missing, twin = plan[entry, 2], plan[entry, 3]
            if counts[entry] <= _FEW_EDGES:
                for row in range(rows):
                    store(values, row, at(X, source + row * n_features))
                _compare(values, edges, last[entry], counts[entry], missing, codes, target)
            else:
                last_of_each = load(sparse, entry * 16, 16)
                for row in range(rows):
                    value = at(X, source + row * n_features)
                    first = 16 * lowest_bit(bits(last_of_each >= value) | 1 << 15)
                    code = first + lowest_bit(bits(load(edges, entry * 256 + first, 16) >= value))
                    store(codes, target + row, code if code < 256 else missing)
            if twin:
                for row in range(target, target + BLOCK):
                    store(codes, row + BLOCK, at(codes, row) - 1 if at(codes, row) else twin)
    return not infinite


@kernel
def code_categorical(
    X: np.ndarray,
    plan: np.ndarray,
    flags: np.ndarray,
    tables: np.ndarray,
    variants: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Look each event's category up in the row of ``tables`` that ``variants`` names.

    A row of ``plan`` is (column, offset in the tables, feature, size, second feature, its size
    or 0); the entry after a feature's last category is for anything else. A bundle has a negative
    feature ``~f``: its categories are the rows (feature, value when off) of ``flags`` from ``f``
    on, and the last one that is on counts.
    """
    n_rows, n_features = X.shape
    found = np.empty(BLOCK, np.int64)
    for block in range(len(codes)):
        first, rows = block * BLOCK, min(BLOCK, n_rows - block * BLOCK)
        for entry in range(len(plan)):
            offset, feature, size = plan[entry, 1], plan[entry, 2], plan[entry, 3]
            if feature >= 0:
                for row in range(rows):
                    value = at(X, (first + row) * n_features + feature)
                    store(found, row, int(value) if 0 <= value < size else size)
            else:
                store(found, 0, splat(np.int64(size), BLOCK))
                for category in range(size):
                    source = first * n_features + int(flags[~feature + category, 0])
                    off = flags[~feature + category, 1]
                    for row in range(rows):
                        if abs(at(X, source + row * n_features) - off) > 0:
                            store(found, row, category)
            feature, size = plan[entry, 4], plan[entry, 5]
            for row in range(rows if size else 0):
                value = at(X, (first + row) * n_features + feature)
                second = int(value) if 0 <= value < size else size
                store(found, row, at(found, row) * (size + 1) + second)
            target = (block * codes.shape[1] + plan[entry, 0]) * BLOCK
            for row in range(rows):
                table = at(variants, first + row) * tables.shape[1] + offset
                store(codes, target + row, at(tables, table + at(found, row)))


@kernel
def code_oblique(
    inputs: np.ndarray, normal: np.ndarray, projections: np.ndarray, codes: np.ndarray
) -> None:
    """Fill the last columns with projections of the normal scores of the columns ``inputs``.

    A row of ``projections`` has a factor for each input, an offset, a curvature and a softness.
    The projection is 0 in the middle of the codes. Curvature times its square is carried on
    to the next row that has a softness, which adds it and bends the sum into the range.
    """
    n_inputs, n_columns = len(inputs), codes.shape[1]
    scores, sums = np.empty(n_inputs * BLOCK, np.float32), np.empty(BLOCK, np.float32)
    carried = np.zeros(BLOCK, np.float32)
    for block in range(len(codes)):
        for slot in range(n_inputs):
            source = (block * n_columns + inputs[slot]) * BLOCK
            for row in range(BLOCK):
                store(scores, slot * BLOCK + row, at(normal, slot * 256 + at(codes, source + row)))
        for entry in range(len(projections)):
            curvature, softness = projections[entry, n_inputs + 1], projections[entry, n_inputs + 2]
            for row in range(0, BLOCK, _LANES):
                total = splat(projections[entry, n_inputs], _LANES)
                for slot in range(n_inputs):
                    if projections[entry, slot]:
                        part = load(scores, slot * BLOCK + row, _LANES)
                        total = total + part * projections[entry, slot]
                squares = load(carried, row, _LANES) + total * total * curvature
                if softness:
                    total = total + squares
                    total = total * 128 / (where(total > 0, total, 0 - total) + softness)
                    squares = squares * 0
                store(carried, row, squares)
                store(sums, row, total)
            target = ((block + 1) * n_columns - len(projections) + entry) * BLOCK
            for row in range(BLOCK):
                code = min(max(at(sums, row) + np.float32(128), np.float32(0)), np.float32(255))
                store(codes, target + row, np.int32(code))
