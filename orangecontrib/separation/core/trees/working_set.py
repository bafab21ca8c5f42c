"""Draws the working set of one tree from the pool, by boosting weight."""

import numpy as np

from ..compiled import Scalar, kernel
from .histograms import pack
from .lanes import at, bits, load, lowest_bit, store, where
from .routing import BLOCK, fetch_ahead

_WORD = 64
#: The absolute gradients of a working set add up to about this, well within 32 bits.
_FIXED_POINT = 2.0**29


@kernel
def draw(
    residuals: np.ndarray,
    output: int,
    weights: np.ndarray,
    rate: Scalar,
    floor: Scalar,
    uniform: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    packed: np.ndarray,
) -> tuple[int, float, float, Scalar]:
    """Keep each event with probability p = rate · weight · (|residual| + floor), weighed by 1/p.

    Block ``b`` takes its random numbers from ``uniform``, from ``offsets[b]`` on. Returns how
    many ``rows`` were kept, the gain of a split on pure noise, the share of that noise which is
    the pool's own and not the draw's, and the factor on the numbers in ``packed``.
    """
    n_blocks, outputs, _ = residuals.shape
    rate, floor, one = np.float32(rate), np.float32(floor), np.float32(1)
    drawn = np.empty((2, len(rows)), np.float32)
    kept = 0
    for block in range(n_blocks):
        first, state = block * BLOCK, (block * outputs + output) * BLOCK
        for word in range(0, BLOCK, _WORD):
            residual = load(residuals, state + word, _WORD)
            size = where(residual > 0, residual, 0 - residual) + floor
            chance = size * load(weights, first + word, _WORD) * rate
            chosen = bits(chance > load(uniform, offsets[block] + word, _WORD))
            while chosen and kept < len(rows):
                row = word + lowest_bit(chosen)
                store(rows, kept, first + row)
                store(drawn, kept, at(residuals, state + row))
                store(drawn, len(rows) + kept, at(weights, first + row))
                chosen &= chosen - 1
                kept += 1

    size_sum = square_sum = own_sum = hessian_sum = 1e-30
    for index in range(kept):
        size, weight = abs(at(drawn, index)), at(drawn, len(rows) + index)
        chance = min(one, (size + floor) * weight * rate)
        weight /= chance
        store(drawn, len(rows) + index, weight)
        size_sum += weight * size
        square_sum += (weight * size) ** 2
        own_sum += (weight * size) ** 2 * chance
        hessian_sum += weight * size * (one - size)
    scale = np.float32(_FIXED_POINT / max(size_sum, 1e-20))
    for index in range(kept):
        residual, weight = at(drawn, index), at(drawn, len(rows) + index) * scale
        hessian = abs(residual) * (one - abs(residual))
        store(packed, index, pack(weight * residual, weight * hessian))
    return kept, square_sum / max(hessian_sum, size_sum / 100), own_sum / square_sum, scale


@kernel
def gather(
    codes: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    levels: np.ndarray,
    shifts: np.ndarray,
    n_bins: int,
    coarse: np.ndarray,
    bins: np.ndarray,
) -> None:
    """Copy the codes of sorted ``rows`` into ``bins``, row by row, merged into ``n_bins`` bins.

    Each column's grid of bins is moved by its share ``shifts`` of a bin, so that all trees
    together can cut anywhere. The first and last code, which may mean "missing", stay apart.
    ``coarse`` receives each column's bin for every code.
    """
    width = len(columns)
    for slot in range(width):
        top = levels[columns[slot]] - 1
        step = np.float32((n_bins - 3) / max(top - 1, 1))
        for code in range(256):
            merged = min(1 + np.int32(np.float32(code - 1) * step + shifts[slot]), n_bins - 2)
            merged = 0 if code == 0 else n_bins - 1 if code >= top else merged
            store(coarse, slot * 256 + code, min(code, top) if top < n_bins else merged)
    start = 0
    while start < len(rows):
        block, stop = rows[start] // BLOCK, start + 1
        while stop < len(rows) and at(rows, stop) < (block + 1) * BLOCK:
            stop += 1
        for slot in range(0, width, 4):
            for ahead in range(slot, slot + 4):
                fetch_ahead(codes, block + 2, columns[ahead])
            source = (block * codes.shape[1] - block) * BLOCK
            a, b = source + columns[slot] * BLOCK, source + columns[slot + 1] * BLOCK
            c, d = source + columns[slot + 2] * BLOCK, source + columns[slot + 3] * BLOCK
            for index in range(start, stop):
                row, target = at(rows, index), index * width + slot
                store(bins, target, at(coarse, slot * 256 + at(codes, a + row)))
                store(bins, target + 1, at(coarse, slot * 256 + 256 + at(codes, b + row)))
                store(bins, target + 2, at(coarse, slot * 256 + 512 + at(codes, c + row)))
                store(bins, target + 3, at(coarse, slot * 256 + 768 + at(codes, d + row)))
        start = stop


@kernel
def to_codes(splits: np.ndarray, columns: np.ndarray, coarse: np.ndarray) -> None:
    """Restate splits on a working set's columns and bins as splits on the pool's codes."""
    splits[0, 0] = splits[0, 1] = splits[0, 2] = 0
    for split in range(1, len(splits)):
        slot, code, step = splits[split, 0], 0, 128
        while step:
            if coarse[slot, code + step] <= splits[split, 1]:
                code += step
            step //= 2
        splits[split, 0], splits[split, 1] = columns[slot], code
