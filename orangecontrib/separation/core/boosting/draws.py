"""Seeded draws of working sets from arrays."""

import numpy as np

from ..splits import held_out

_MANY = 50_000


def set_aside(y: np.ndarray, groups: np.ndarray | None, share: float, seed: int) -> np.ndarray:
    """A mask over ``share`` of each class. Among many, chance alone is even enough, and faster."""
    if groups is None and len(y) >= _MANY:
        counts = np.bincount(y)
        if counts[counts > 0].min() * min(share, 1 - share) >= 100:
            return np.random.default_rng([seed, len(y)]).random(len(y), np.float32) < share
    return held_out(y, groups, share, seed)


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
