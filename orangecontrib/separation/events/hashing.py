"""Hashes of keys and groups. They decide what is held out, so they must never change."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def mix(numbers: np.ndarray, salt: int = 0) -> np.ndarray:
    """SplitMix64 (Steele, Lea and Flood, 2014): a one-to-one scramble of 64-bit integers."""
    mixed = numbers.astype(np.uint64)
    mixed += np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def hash_rows(columns: Sequence[Any]) -> np.ndarray:
    """A hash of each row's values, whichever types a format gives them: 7, 7.0 and int8 7."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes = mix(hashes ^ _bits(column))
    return hashes


def unit_hashes(keys: np.ndarray, groups: Sequence[Any]) -> np.ndarray:
    """A hash of each event's group. An event with no known group is a group by itself."""
    if not groups:
        return mix(keys)
    hashes = hash_rows(groups)
    for column in groups:
        unknown = pc.is_null(column, nan_is_null=True).to_numpy(zero_copy_only=False)
        hashes[unknown] = mix(keys[unknown], 1)
    return hashes


def is_among(numbers: np.ndarray, ascending: np.ndarray) -> np.ndarray:
    """Like ``np.isin``, without sorting a long list anew for every batch."""
    return ascending[np.searchsorted(ascending, numbers) % len(ascending)] == numbers


def _bits(column: Any) -> np.ndarray:
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.int64(), safe=False).fill_null(0).to_numpy().view(np.uint64)
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        numbers = column.cast(pa.float64()).fill_null(0).to_numpy()
        whole = (np.floor(numbers) == numbers) & (np.abs(numbers) < 2**63)
        integers = np.where(whole, numbers, 0).astype(np.int64)
        return np.where(whole, integers, numbers.view(np.int64)).view(np.uint64)
    texts = column.cast(pa.string()).fill_null("").to_numpy(zero_copy_only=False)
    return pd.util.hash_array(texts)
