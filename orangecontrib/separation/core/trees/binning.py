"""Kernels that turn rows of features into byte codes, a block at a time."""

import numpy as np

from ..compiled import kernel
from .lanes import at, load, splat, store, where
from .routing import BLOCK

_LANES = 64


@kernel
def code_numeric(X: np.ndarray, plan: np.ndarray, edges: np.ndarray, codes: np.ndarray) -> None:
    """Count the edges below each value, by binary search.

    A row of ``plan`` is (column, feature, first step, code for missing, twin). If twin is
    not 0, the next column gets the same codes less one, with twin for missing.
    """
    n_rows, n_features = X.shape
    values, found = np.zeros(BLOCK), np.empty(BLOCK, np.int32)
    for block in range(len(codes)):
        for entry in range(len(plan)):
            source = block * BLOCK * n_features + plan[entry, 1]
            for row in range(min(BLOCK, n_rows - block * BLOCK)):
                store(values, row, at(X, source + row * n_features))
            step, missing, twin = plan[entry, 2], plan[entry, 3], plan[entry, 4]
            store(found, 0, splat(np.int32(0), BLOCK))
            while step:
                probe = entry * 256 + step - 1
                for row in range(BLOCK):
                    below = at(edges, probe + at(found, row)) < at(values, row)
                    store(found, row, at(found, row) + step * below)
                step //= 2
            target = (block * codes.shape[1] + plan[entry, 0]) * BLOCK
            for row in range(BLOCK):
                store(codes, target + row, missing if np.isnan(at(values, row)) else at(found, row))
            if twin:
                for row in range(target, target + BLOCK):
                    store(codes, row + BLOCK, at(codes, row) - 1 if at(codes, row) else twin)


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

    A row of ``plan`` is (column, feature, offset in the tables, size); the entry after the
    last category is for anything else. A bundle has a negative feature ``~f``: its categories
    are the rows (feature, value when off) of ``flags`` from ``f`` on, and the last one that is
    on counts.
    """
    n_rows, n_features = X.shape
    found = np.empty(BLOCK, np.int64)
    for block in range(len(codes)):
        first, rows = block * BLOCK, min(BLOCK, n_rows - block * BLOCK)
        for entry in range(len(plan)):
            feature, offset, size = plan[entry, 1], plan[entry, 2], plan[entry, 3]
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
            target = (block * codes.shape[1] + plan[entry, 0]) * BLOCK
            for row in range(rows):
                table = at(variants, first + row) * tables.shape[1] + offset
                store(codes, target + row, at(tables, table + at(found, row)))


@kernel
def code_oblique(
    inputs: np.ndarray, normal: np.ndarray, projections: np.ndarray, codes: np.ndarray
) -> None:
    """Fill the last columns with projections of the normal scores of the columns ``inputs``.

    A row of ``projections`` has a factor for each input, then an offset.
    """
    n_inputs, n_columns = len(inputs), codes.shape[1]
    scores, sums = np.empty(n_inputs * BLOCK, np.float32), np.empty(BLOCK, np.float32)
    for block in range(len(codes)):
        for slot in range(n_inputs):
            source = (block * n_columns + inputs[slot]) * BLOCK
            for row in range(BLOCK):
                store(scores, slot * BLOCK + row, at(normal, slot * 256 + at(codes, source + row)))
        for entry in range(len(projections)):
            for row in range(0, BLOCK, _LANES):
                total = splat(projections[entry, n_inputs], _LANES)
                for slot in range(n_inputs):
                    if projections[entry, slot]:
                        part = load(scores, slot * BLOCK + row, _LANES)
                        total = total + part * projections[entry, slot]
                store(sums, row, where(total > 255, 255, where(total > 0, total, total * 0)))
            target = ((block + 1) * n_columns - len(projections) + entry) * BLOCK
            for row in range(BLOCK):
                store(codes, target + row, np.int32(at(sums, row)))
