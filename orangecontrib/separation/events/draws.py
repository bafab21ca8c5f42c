"""Chooses keys from an index: working sets, nested samples and parts of the held-out sets."""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.errors import check_count
from .hashing import mix
from .index import Members

FOLDS = 5
_BLOCK = 1 << 18
_PRIORITY, _HALF, _FOLD = range(3)


def _salt(seed: int, purpose: int) -> int:
    check_count("The seed", seed, 0)
    return int(np.random.SeedSequence([seed, purpose]).generate_state(1, np.uint64)[0])


def _shares(classes: Sequence[Members], equal: bool) -> np.ndarray:
    counts = np.array([len(members) for members in classes])
    return np.minimum(counts, 1) if equal else counts


def _turns(shares: np.ndarray, n: int) -> np.ndarray:
    """The classes of ``n`` places, such that every start of the sequence has these shares."""
    most = np.minimum(n, np.ceil(n * shares / shares.sum()).astype(int) + (shares > 0))
    due = [np.arange(count) / (share or 1) for count, share in zip(most, shares, strict=True)]
    order = np.argsort(np.concatenate(due), kind="stable")[:n]
    return np.repeat(np.arange(len(shares)), most)[order]


def _lowest(size: int, priority: Callable[[slice], np.ndarray], count: int) -> np.ndarray:
    """The ``count`` positions of lowest priority, in order, without holding all priorities."""
    share = (count + 5 * count**0.5 + 20) / size
    while True:
        bound = np.uint64(min(int(share * 2**64), 2**64 - 1))
        positions, priorities = [], []
        for start in range(0, size, _BLOCK):
            block = priority(slice(start, start + _BLOCK))
            low = np.flatnonzero(block <= bound)
            positions.append(low + start)
            priorities.append(block[low])
        if sum(map(len, positions)) >= count:
            return np.concatenate(positions)[np.argsort(np.concatenate(priorities))[:count]]
        share *= 2


def largest_sample(classes: Sequence[Members], equal_shares: bool) -> int:
    """How many different events there are to draw."""
    counts = [len(members) for members in classes if len(members)]
    return min(counts, default=0) * len(counts) if equal_shares else sum(counts)


def sample_keys(
    classes: Sequence[Members], n: int, seed: int, equal_shares: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The keys and folds of up to ``n`` different events. A larger sample starts with them."""
    shares, salt = _shares(classes, equal_shares), _salt(seed, _PRIORITY)
    turns = _turns(shares, min(n, largest_sample(classes, equal_shares)))
    keys, units = np.empty((2, len(turns)), np.int64)
    for label, members in enumerate(classes):
        places = np.flatnonzero(turns == label)
        if len(places):
            chosen = _lowest(len(members), lambda rows: mix(members.keys[rows], salt), len(places))  # noqa: B023
            keys[places], units[places] = members.keys[chosen], members.units[chosen]
    return keys, mix(units, _salt(seed, _FOLD)) % np.uint64(FOLDS)


def draw_keys(
    classes: Sequence[Members], n: int, seed: int, equal_shares: bool, half: int | None
) -> np.ndarray:
    """The keys of ``n`` events, drawn per class with replacement, in random order."""
    salt = _salt(seed, _HALF)
    random = np.random.default_rng([seed, 0 if half is None else half + 1])
    shares = _shares(classes, equal_shares)
    quotas = np.bincount(_turns(shares, n), minlength=len(classes))
    parts = [
        members.keys[_positions(members, quota, random, half, salt)]
        for members, quota in zip(classes, quotas, strict=True)
        if quota
    ]
    return random.permutation(np.concatenate([np.empty(0, np.int64), *parts], dtype=np.int64))


def _positions(
    members: Members, count: int, random: np.random.Generator, half: int | None, salt: int
) -> np.ndarray:
    """Positions in one class. There are none if all its groups are in the other half."""
    if half is None:
        return random.integers(len(members), size=count)

    def in_half(units: np.ndarray) -> np.ndarray:
        return mix(units, salt) >> np.uint64(63) == half

    if len(members) > count:
        tried = random.integers(len(members), size=int(2.2 * count) + 100)
        if len(kept := tried[in_half(members.units[tried])]) >= count:
            return kept[:count]
    allowed = np.flatnonzero(in_half(members.units))
    return random.choice(allowed, count) if len(allowed) else allowed


def held_out_keys(classes: Sequence[Members], limit: int | None) -> np.ndarray:
    """The sorted keys of a held-out set, or of ``limit`` of its events in natural shares."""
    if limit is not None and limit < sum(map(len, classes)):
        return np.sort(sample_keys(classes, limit, 0, False)[0])
    return np.sort(np.concatenate([members.keys for members in classes], dtype=np.int64))
