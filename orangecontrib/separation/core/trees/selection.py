"""Chooses the events of a fit: those held out, the pool that trains, and small samples of it."""

from dataclasses import dataclass

import numpy as np

from ..compiled import kernel
from ..labelled import Labelled, label_type
from ..threads import parallel_ranges


@dataclass(frozen=True)
class Selection:
    """Sorted rows, with weights that make up for the rows left out."""

    rows: np.ndarray
    weights: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def thinned(self, most: int) -> "Selection":
        """Evenly spaced rows, ``most`` at most. An odd step is safe from alternating classes."""
        step = -(-len(self) // most) | 1
        return Selection(self.rows[::step], self.weights[::step])


@kernel
def _pick(
    y: np.ndarray,
    weights: np.ndarray,
    keys: np.ndarray,
    held: np.ndarray,
    rates: np.ndarray,
    salt: int,
    start: int,
    stop: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to train on and the rows to hold out.

    A key's hash below ``held[class]`` holds its rows out. Another row trains with
    probability ``rates[class] * weight``. Empty ``weights`` are 1, empty ``keys`` the rows.
    """
    pool, out = np.empty(stop - start + 1, np.int32), np.empty(stop - start + 1, np.int32)
    n_pool = n_out = np.uint64(0)
    for row in range(np.uint64(start), np.uint64(stop)):
        key = np.uint64(keys[row]) if len(keys) else row
        mixed = (key + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        first = np.int64(mixed >> np.uint64(32)) * 2.0**-32
        second = np.int64(mixed & np.uint64(0xFFFFFFFF)) * 2.0**-32
        weight, label = weights[row] if len(weights) else 1.0, np.uint32(y[row])
        is_held = (first < held[label]) & (weight > 0)
        pool[n_pool] = out[n_out] = row
        n_out += np.uint64(is_held)
        n_pool += np.uint64((second < rates[label] * weight) & ~is_held)
    return pool[:n_pool].copy(), out[:n_out].copy()


def _fair_shares(counts: np.ndarray, total: float) -> np.ndarray:
    """Share out ``total`` equally among the classes, except that none gets more than it has."""
    shares = np.zeros(len(counts))
    for position, label in enumerate(np.argsort(counts)):
        shares[label] = min(counts[label], (total - shares.sum()) / (len(counts) - position))
    return shares


class Selector:
    """Thins out large classes, by weight, and keeps all of a rare one."""

    def __init__(self, events: Labelled, rescale_label_priors: bool = False) -> None:
        self.events = events
        self._y = np.require(events.y, label_type(events.n_classes), ("C", "W"))
        self.totals = events.class_weights()
        weighted = events.weights is not None
        self._weights = np.require(events.weights, float, ("C", "W")) if weighted else np.zeros(0)
        self.counts = (
            np.bincount(self._y[self._weights > 0], minlength=events.n_classes)
            if weighted
            else self.totals
        )
        self._wanted = (self.totals > 0) * 1.0 if rescale_label_priors else self.totals

    @property
    def priors(self) -> np.ndarray:
        """The share of each class that the fit should assume."""
        return self._wanted / self._wanted.sum()

    def select(self, most: int, n_held: float, seed: int) -> tuple[Selection, Selection]:
        """About ``most`` rows at most to train on, and about ``n_held`` others, in whole groups."""
        counts, groups = np.maximum(self.counts, 1), self.events.groups
        held = _fair_shares(self.counts / 5, n_held) / counts
        if groups is not None:  # a group may hold several classes
            held[:] = min(n_held / counts.sum(), 1 / 5)
        left = self.counts * (1 - held)
        kept = _fair_shares(left, most)
        mean_weights = np.maximum(self.totals, 1e-300) / counts
        rates = np.where(kept < left, kept / np.maximum(left, 1) / mean_weights, np.inf)
        keys = np.zeros(0, np.int64) if groups is None else np.require(groups, np.int64, ("C", "W"))
        salt = int(np.random.default_rng(seed).integers(2**62))
        parts = parallel_ranges(
            lambda start, stop: _pick(self._y, self._weights, keys, held, rates, salt, start, stop),
            len(self._y),
            least=100_000,
        )
        pool, out = (np.concatenate([part[side] for part in parts]) for side in (0, 1))
        return self.weighed(pool, 1 / rates), self.weighed(out)

    def weighed(self, rows: np.ndarray, least: np.ndarray | None = None) -> Selection:
        """These rows, each class weighing as much as its prior. ``least`` is 1 / rate per class."""
        y = self._y.take(rows).astype(np.intp)
        if not len(self._weights):
            factors = self.priors / np.maximum(np.bincount(y, minlength=len(self.totals)), 1)
            return Selection(rows, (factors / factors.max()).astype(np.float32).take(y))
        weights = self._weights.take(rows)
        if least is not None:
            weights = np.maximum(weights, least.take(y))
        weights *= self.priors.take(y) / np.bincount(y, weights).take(y)
        return Selection(rows, (weights / weights.max(initial=0)).astype(np.float32))
