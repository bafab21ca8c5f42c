"""Sends blocks of events through trees.

Events are coded as ``codes[block, column, row]``, a byte each. A tree is a list of splits:
split ``s`` is ``(column, threshold, parent)``, and moves the events of leaf ``parent`` whose
code is above the threshold to the new leaf ``s``. Split 0 is a placeholder for the root.
Trees lie end to end: tree ``t`` has the splits and leaf values ``starts[t]:starts[t + 1]``.
"""

import numpy as np

from ..compiled import kernel, subkernel
from .lanes import at, load, prefetch, splat, store, where

BLOCK = 256
MOST_LEAVES = 256


@subkernel
def fetch_ahead(codes: np.ndarray, block: int, column: int) -> None:
    """Bring a block's column into the cache. The processor does not foresee such short runs."""
    for line in range(0, BLOCK, 64):
        prefetch(codes, (block * codes.shape[1] + column) * BLOCK + line)


@subkernel
def route(
    codes: np.ndarray,
    block: int,
    splits: np.ndarray,
    start: int,
    stop: int,
    leaves: np.ndarray,
    into: int,
) -> None:
    """Write the leaves of a block's events to ``leaves``, from ``into`` on, without a branch."""
    first = block * codes.shape[1]
    leaf = splat(np.uint8(0), BLOCK)
    for split in range(start + 1, stop):
        column = load(codes, (first + at(splits, 3 * split)) * BLOCK, BLOCK)
        parent = splat(np.uint8(at(splits, 3 * split + 2)), BLOCK)
        child = where(column > at(splits, 3 * split + 1), split - start, parent)
        leaf = where(leaf == parent, child, leaf)
    store(leaves, into, leaf)


@kernel
def add_trees(
    codes: np.ndarray,
    splits: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Add the trees' values to ``scores[block, output, row]``; the outputs take turns."""
    outputs = scores.shape[1]
    leaves = np.empty(BLOCK, np.uint8)
    for block in range(len(codes)):
        for tree in range(len(starts) - 1):
            start, first = starts[tree], (block * outputs + tree % outputs) * BLOCK
            route(codes, block, splits, start, starts[tree + 1], leaves, 0)
            for row in range(BLOCK):
                value = at(values, start + at(leaves, row))
                store(scores, first + row, at(scores, first + row) + value)
