"""Which subsets a search tries next (Helf 2011, chapters 7 and 14)."""

from collections.abc import Callable, Generator, Iterable
from itertools import combinations

import numpy as np

from .search import Strategy, Subset, rank

Scored = tuple[Subset, float]
Climb = Generator[list[Subset], list[float], Scored]

CROSSOVER = 0.5
TOURNAMENT_SHARE = 0.25


def _fittest(scored: Iterable[Scored]) -> Scored:
    return max(scored, key=lambda pair: rank(*pair))


def _additions(subset: Subset, n: int) -> list[Subset]:
    return [tuple(sorted((*subset, new))) for new in range(n) if new not in subset]


def _removals(subset: Subset) -> list[Subset]:
    return [subset[:at] + subset[at + 1 :] for at in range(len(subset))]


def _shifts(subset: Subset, n: int) -> list[Subset]:
    """Each edge moved to any other place between its neighbours."""
    bounds = (-1, *subset, n)
    return [
        (*subset[:at], new, *subset[at + 1 :])
        for at in range(len(subset))
        for new in range(bounds[at] + 1, bounds[at + 2])
        if new != subset[at]
    ]


def _climb(start: Subset, neighbours: Callable[[Subset], list[Subset]], speculative: int) -> Climb:
    """Step to the best neighbour, and go on for ``speculative`` rounds that gain nothing."""
    (fitness,) = yield [start]
    best = current = (start, fitness)
    misses = 0
    while misses <= speculative and (steps := neighbours(current[0])):
        current = _fittest(zip(steps, (yield steps), strict=True))
        if rank(*current) > rank(*best):
            best, misses = current, 0
        else:
            misses += 1
    return best


def _forward(n: int, speculative: int) -> Climb:
    return _climb((), lambda subset: _additions(subset, n), speculative)


def _backward(n: int, speculative: int) -> Climb:
    return _climb(tuple(range(n)), _removals, speculative)


def forward(n: int, speculative: int = 0) -> Strategy:
    """Start with none of ``n`` candidates, and add the one that helps most."""
    yield from _forward(n, speculative)


def backward(n: int, speculative: int = 0) -> Strategy:
    """Start with all of ``n`` candidates, and remove the one that is missed least."""
    yield from _backward(n, speculative)


def evolutionary(n: int, population: int, generations: int, seed: int) -> Strategy:
    """Tournament selection, uniform crossover and mutation at 1/n. The fittest always survives."""
    rng = np.random.default_rng(seed)
    genes = rng.random((population, n)) < 0.5
    entrants = max(2, round(population * TOURNAMENT_SHARE))
    yield [(), tuple(range(n))]
    for _ in range(generations + 1):
        subsets = [tuple(np.flatnonzero(row).tolist()) for row in genes]
        ranks = [rank(*pair) for pair in zip(subsets, (yield subsets), strict=True)]
        tournaments = rng.integers(population, size=(population, entrants))
        children = genes[[max(group, key=ranks.__getitem__) for group in tournaments]]
        for first, second in zip(children[::2], children[1::2], strict=False):
            if rng.random() < CROSSOVER:
                swap = rng.random(n) < 0.5
                first[swap], second[swap] = second[swap], first[swap]
        children ^= rng.random(children.shape) < 1 / max(n, 2)
        genes = np.vstack([genes[ranks.index(max(ranks))], children[: population - 1]])


def intervals(n: int) -> list[tuple[int, int]]:
    """Every bin that ``n`` edges allow, as its first finest bin and the one after its last."""
    return list(combinations(range(n + 2), 2))


def best_partitions(costs: np.ndarray) -> list[Subset]:
    """For each number of edges, those whose bins cost least in sum, by dynamic programming.

    ``costs[start, stop]`` is the cost of one of the ``intervals``, and infinite elsewhere.
    """
    last = len(costs) - 1
    cheapest = costs[0]
    starts: list[np.ndarray] = []
    partitions: list[Subset] = [()]
    for _ in range(last - 1):
        totals = cheapest[:, None] + costs
        cheapest = totals.min(axis=0)
        starts.append(totals.argmin(axis=0))
        bounds = [last]
        for start_of in reversed(starts):
            bounds.append(int(start_of[bounds[-1]]))
        partitions.append(tuple(bound - 1 for bound in reversed(bounds[1:])))
    return partitions


def exact(
    n: int, costs: Callable[[], np.ndarray], additive: bool, speculative: int = 0
) -> Strategy:
    """The best binning for each number of edges; refined edge by edge unless the score adds.

    The greedy searches need no bin that the costs don't. Forward selection goes first, so that
    a search that is stopped has a result.
    """
    starts = [(yield from _forward(n, speculative))]
    partitions = best_partitions(costs())
    starts.append(_fittest(zip(partitions, (yield partitions), strict=True)))
    if additive:
        return
    starts.append((yield from _backward(n, speculative)))
    for start, _ in starts:
        yield from _climb(start, lambda s: _removals(s) + _shifts(s, n) + _additions(s, n), 0)
