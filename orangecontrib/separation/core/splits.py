"""Seeded splits that keep the class shares and never part a group."""

import numpy as np

from .errors import InputError


def _units(y: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | slice]:
    """The class of each thing that is dealt out (a row or a group), and each row's thing."""
    if groups is None:
        return y, slice(None)
    _, first, unit_of_row = np.unique(groups, return_index=True, return_inverse=True)
    return y[first], unit_of_row


def _shuffled_by_class(y: np.ndarray, seed: int) -> np.ndarray:
    order = np.random.default_rng(seed).permutation(len(y))
    return order[np.argsort(y[order], kind="stable")]


def fold_numbers(y: np.ndarray, groups: np.ndarray | None, folds: int, seed: int) -> np.ndarray:
    """Each row's fold. With a numeric ``y`` every fold spans the target's range."""
    classes, unit_of_row = _units(y, groups)
    if not 2 <= folds <= len(classes):
        units = "rows" if groups is None else "groups"
        raise InputError(
            f"Can't make {folds} folds of {len(classes):,} {units}. "
            f"Use at least two folds, and no more than there are {units}."
        )
    numbers = np.empty(len(classes), np.int32)
    numbers[_shuffled_by_class(classes, seed)] = np.arange(len(classes)) % folds
    return numbers[unit_of_row]


def held_out(y: np.ndarray, groups: np.ndarray | None, share: float, seed: int) -> np.ndarray:
    """A mask over ``share`` of each class, rounded down, so that every class keeps a row."""
    classes, unit_of_row = _units(y, groups)
    order = _shuffled_by_class(classes, seed)
    mask = np.zeros(len(classes), bool)
    counts = np.bincount(classes)
    for start, count in zip(np.cumsum(counts) - counts, counts, strict=True):
        mask[order[start : start + int(count * share)]] = True
    return mask[unit_of_row]
