"""Seeded draws of working sets from arrays."""

import numpy as np


def thinned(
    weights: np.ndarray, size: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Keep ``size`` events, each with a probability p ∝ w. Return them, and w / p.

    No p exceeds 1: the heaviest events are all kept, and the others share the places left.
    """
    if np.count_nonzero(weights) <= size:
        kept = np.flatnonzero(weights)
        return kept, weights[kept]
    ascending = np.sort(weights)
    # With the n heaviest events certain, the others are kept with p = w / levels[n].
    levels = np.cumsum(ascending)[::-1][:size] / (size - np.arange(size))
    level = levels[np.argmax(ascending[::-1][:size] <= levels)]
    order = random.permutation(len(weights))
    places = np.floor(random.random() + np.cumsum(np.minimum(weights[order] / level, 1)))
    kept = np.sort(order[np.diff(places, prepend=0) > 0])
    return kept, np.maximum(weights[kept], level)
