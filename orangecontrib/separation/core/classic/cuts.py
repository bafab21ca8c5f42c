"""The cut of a sorted feature that gains the most information.

Entropies are in nats and not divided by the weight, so those of a split's branches add up.
"""

import numpy as np

from ..compiled import kernel, subkernel
from .sorting import INDEX_MASK, RANK_SHIFT

#: Entropies that differ by less than this per unit of weight are tied.
TIE = 1e-11


@subkernel
def xlogx(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0


@subkernel
def _both_sides(left: float, total: float) -> float:
    return xlogx(left) + xlogx(total - left)


@subkernel
def _list_cuts(
    entries: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    left: np.ndarray,
    lightest: float,
    heaviest: float,
    stride: int,
    positions: np.ndarray,
    sums: np.ndarray,
) -> tuple[int, int]:
    """Move entries to the ``left``, and list every ``stride``-th cut with its class weights.

    A cut lies between two ranks and has ``lightest`` to ``heaviest`` on its left. Returns the
    number of cuts and of those listed; one more row marks where the walk ended.
    """
    weight, cuts, listed, due = 0.0, 0, 0, 1
    for c in range(len(left)):
        weight += left[c]
    position = 0
    for position in range(1, len(entries)):
        entry = entries[position - 1]
        event = np.uintp(entry & INDEX_MASK)
        left[y[event]] += weights[event]
        weight += weights[event]
        if weight > heaviest:
            break
        cuts += (entry >> RANK_SHIFT != entries[position] >> RANK_SHIFT) & (weight >= lightest)
        if cuts == due:
            positions[listed] = position
            for c in range(len(left)):
                sums[listed, c] = left[c]
            listed += 1
            due += stride
    positions[listed] = position
    for c in range(len(left)):
        sums[listed, c] = left[c]
    return cuts, listed


@kernel
def best_cut(
    entries: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    least: float,
    charge: bool,
) -> tuple[int, float, float]:
    """The number of entries left of the best cut (0 if none gains), their weight, and the gain.

    ``totals`` are the class weights of the entries, none of which is missing. Each side keeps
    a weight of ``least``. With ``charge``, the gain pays for naming the cut (Quinlan 1996).

    Logarithms are dear, so only a few cuts are tried at first. The entropy is a convex term in
    the left weight minus one per class. A tangent to the first and chords of the others bound
    it from below between two tried cuts, and only stretches that could win are searched.
    """
    n_classes = len(totals)
    total = before = 0.0
    left = np.empty(n_classes)
    for c in range(n_classes):
        total += totals[c]
        before -= xlogx(totals[c])
        left[c] = 0.0
    before += xlogx(total)
    stride = 3 + int(np.sqrt(len(entries)) / 2)
    rows = len(entries) // stride + 2
    positions = np.empty(rows + stride + 4, np.intp)
    sums = np.empty((rows + stride + 4, n_classes))
    terms = np.empty((rows, n_classes))
    cuts, tried = _list_cuts(
        entries, y, weights, left, least, total - least, stride, positions, sums
    )
    if not cuts:
        return 0, 0.0, 0.0
    if charge:
        before -= np.log(cuts)

    tie, ceiling = TIE * total, before
    for i in range(tried + 1):
        weight = entropy = 0.0
        for c in range(n_classes):
            terms[i, c] = _both_sides(sums[i, c], totals[c])
            weight += sums[i, c]
            entropy -= terms[i, c]
        if i < tried:
            ceiling = min(ceiling, entropy + _both_sides(weight, total))

    lowest, best, best_weight = before, 0, 0.0
    for i in range(tried):
        middle = 0.0
        for c in range(n_classes):
            middle += (sums[i, c] + sums[i + 1, c]) / 2
        log_left, log_right = np.log(middle), np.log(total - middle)
        slope, bound = log_left - log_right, total * log_right
        for c in range(n_classes):
            bound += min(slope * sums[i, c] - terms[i, c], slope * sums[i + 1, c] - terms[i + 1, c])
        if middle < total and bound > ceiling + tie:
            continue
        start, found = positions[i], rows + 1
        positions[rows] = 0
        for c in range(n_classes):
            left[c] = sums[rows, c] = sums[i, c]
        stretch = entries[start : positions[i + 1] + 1]
        found += _list_cuts(
            stretch, y, weights, left, least, total - least, 1, positions[found:], sums[found:]
        )[1]
        for j in range(rows, found):
            weight = entropy = 0.0
            for c in range(n_classes):
                weight += sums[j, c]
                entropy -= _both_sides(sums[j, c], totals[c])
            entropy += _both_sides(weight, total)
            if entropy < lowest - tie:
                lowest, best, best_weight = entropy, start + positions[j], weight
    return best, best_weight, before - lowest
