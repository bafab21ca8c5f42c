"""Histograms of gradient and hessian, and the best split in them.

A gradient and a hessian are the high and low half of one int64. One addition sums both, and
sums are exact in any order. A histogram is ``[group, bin, lane]``, where column ``c`` of the
working set is lane ``c % LANES`` of group ``c // LANES``, so that eight are searched at once.
"""

import numpy as np

from ..compiled import Scalar, subkernel
from .lanes import at, load, low_half, splat, store, where

LANES = 8
#: A working set's columns are a multiple of this.
STRIDE = 4


@subkernel
def pack(gradient: float, hessian: float) -> Scalar:
    """Round both to integers and join them."""
    half = np.float32(0.5)
    rounded = np.int32(gradient + (half if gradient > 0 else -half))
    return (np.int64(rounded) << 32) + np.int32(hessian + half)


@subkernel
def count(
    bins: np.ndarray,
    packed: np.ndarray,
    rows: np.ndarray,
    start: int,
    stop: int,
    histograms: np.ndarray,
    slot: int,
) -> None:
    """Fill ``histograms[slot]`` from the events ``rows[start:stop]``."""
    width = bins.shape[1]
    group_size = histograms.shape[2] * LANES
    size = histograms.shape[1] * group_size
    first = slot * size
    for cell in range(first, first + size, LANES):
        store(histograms, cell, splat(np.int64(0), LANES))
    for position in range(start, stop):
        row = at(rows, position)
        value, source, group = at(packed, row), row * width, first
        for _ in range(width // LANES):
            for lane in range(LANES):
                cell = group + lane + at(bins, source + lane) * LANES
                store(histograms, cell, at(histograms, cell) + value)
            source += LANES
            group += group_size
        if width % LANES:
            for lane in range(STRIDE):
                cell = group + lane + at(bins, source + lane) * LANES
                store(histograms, cell, at(histograms, cell) + value)


@subkernel
def subtract(histograms: np.ndarray, slot: int, part: int) -> None:
    """Take the histogram ``part`` away from the histogram ``slot``."""
    size = histograms.shape[1] * histograms.shape[2] * LANES
    for cell in range(0, size, LANES):
        whole = load(histograms, slot * size + cell, LANES)
        store(histograms, slot * size + cell, whole - load(histograms, part * size + cell, LANES))


@subkernel
def search(
    histograms: np.ndarray,
    slot: int,
    total: int,
    noise: float,
    gains: np.ndarray,
    cuts: np.ndarray,
) -> None:
    """For each column, the gain of its best split and the last bin on the left of it.

    ``noise``, the hessian of a typical event, is the ridge, and each side needs half of it.
    """
    n_groups, n_bins = histograms.shape[1], histograms.shape[2]
    gradient, hessian = np.float32(total >> 32), np.float32(total & 0xFFFFFFFF)
    unsplit = gradient * gradient / (hessian + noise)
    for group in range(n_groups):
        first = (slot * n_groups + group) * n_bins * LANES
        left = splat(np.int64(0), LANES)
        best, cut = splat(np.float32(unsplit), LANES), splat(np.int32(0), LANES)
        for bin_ in range(n_bins - 1):
            left = left + load(histograms, first + bin_ * LANES, LANES)
            left_g, left_h = low_half(left >> 32), low_half(left)
            right_g, right_h = gradient - left_g, hessian - left_h
            fit = left_g * left_g / (left_h + noise) + right_g * right_g / (right_h + noise)
            better = (fit > best) & (left_h > noise / 2) & (right_h > noise / 2)
            best, cut = where(better, fit, best), where(better, bin_, cut)
        store(gains, group * LANES, best - unsplit)
        store(cuts, group * LANES, cut)
