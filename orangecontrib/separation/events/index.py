"""One scan of a table finds each event's class and whether it is held out.

The index keeps four bytes per event for keys below 2³², and four more where there are groups.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError
from ..core.labelled import check_weights
from ..core.progress import Progress
from .conversion import MOST_CATEGORIES
from .filters import filter_columns, passes_filter
from .hashing import is_among, unit_hashes
from .keyed import BadKeyError, KeyedRows
from .roles import Roles
from .source_settings import SourceSettings
from .survey import Survey

TRAINING, VALIDATION, TEST = PARTS = range(3)
PART_NAMES = ("training", "validation", "test")
_EMPTY = np.empty(0, np.uint32)


@dataclass(frozen=True)
class Members:
    """The events of one class in one part, by ascending key. Events of a group share a unit."""

    keys: np.ndarray
    units: np.ndarray
    weight: float = 0.0

    def __len__(self) -> int:
        return len(self.keys)


class _Collector:
    """Gathers the members of a class and part, batch by batch."""

    def __init__(self) -> None:
        self.keys: list[np.ndarray] = [_EMPTY]
        self.units: list[np.ndarray] = []
        self.weight = 0.0

    def finish(self) -> Members:
        keys, self.keys = np.concatenate(self.keys), []
        units, self.units = np.concatenate(self.units) if self.units else None, []
        if (keys[1:] < keys[:-1]).any():
            if units is not None:
                units = units[np.argsort(keys)]
            keys.sort()
        return Members(keys, keys if units is None else units, self.weight)


class Index:
    """The events that pass the filter, by part and class.

    ``saved`` has, for a held-out part, the hashes of the units that belong there in any case.
    Without a target, all events have the label "".
    """

    def __init__(
        self, roles: Roles, settings: SourceSettings, saved: Mapping[int, np.ndarray]
    ) -> None:
        self._roles, self._settings, self._saved = roles, settings, saved
        self._members: dict[tuple[int, str], Members] = {}
        self.n_rows = self.n_events = 0

    @property
    def labels(self) -> list[str]:
        """The classes that occur, in no particular order."""
        return list({label for _, label in self._members})

    def members(self, part: int, labels: Sequence[str]) -> list[Members]:
        """A part's events, for each of these classes."""
        return [self._members.get((part, label), Members(_EMPTY, _EMPTY)) for label in labels]

    def build(
        self, rows: KeyedRows, row_filter: str | None, survey: Survey, progress: Progress
    ) -> None:
        """Scan the table, and show ``survey`` the rows that pass."""
        roles = self._roles
        filtered = filter_columns(row_filter, rows.backend.schema.names)
        used = [n for n in (roles.target, roles.weight, *roles.groups, *survey.columns) if n]
        used = list(dict.fromkeys(used))
        cells: dict[tuple[int, str], _Collector] = defaultdict(_Collector)
        unused, bad_weights = [_EMPTY], [np.empty(0)]
        ascending, last = True, None
        for keys, batch in rows.scan([*used, *filtered]):
            progress(self.n_rows / rows.n_rows if rows.n_rows else 0, "Indexing")
            self.n_rows += len(keys)
            ascending &= bool((last is None or keys[0] > last) and (keys[1:] > keys[:-1]).all())
            last = keys[-1]
            if keys.min() >= 0 and keys.max() < 2**32:
                keys = keys.astype(np.uint32)
            if row_filter:
                passed = passes_filter(row_filter, batch)
                unused.append(keys[~passed])
                keys, batch = keys[passed], batch.select(used).filter(passed) if used else batch
            self.n_events += len(keys)
            survey.add(batch)
            codes, labels = _labels(batch, roles.target, len(keys))
            unused.append(keys[codes < 0])
            weights = None
            if roles.weight:
                weights = batch.column(roles.weight).to_numpy(zero_copy_only=False).astype(float)
                bad_weights.append(weights[(codes >= 0) & ~(np.isfinite(weights) & (weights >= 0))])
            self._deal(cells, keys, batch, codes, labels, weights)
        check_weights(np.concatenate(bad_weights))
        self._members = {place: collector.finish() for place, collector in cells.items()}
        if not ascending:
            every = np.concatenate([*unused, *(m.keys for m in self._members.values())])
            every.sort()
            if (every[1:] == every[:-1]).any():
                raise BadKeyError(roles.key, "repeated")

    def _deal(
        self,
        cells: dict[tuple[int, str], _Collector],
        keys: np.ndarray,
        batch: pa.RecordBatch,
        codes: np.ndarray,
        labels: list[str],
        weights: np.ndarray | None,
    ) -> None:
        if len({*labels, *(label for _, label in cells)}) > MOST_CATEGORIES:
            raise InputError(
                f"The target '{self._roles.target}' has more than {MOST_CATEGORIES} different "
                "values. Choose a column that holds classes."
            )
        units = unit_hashes(keys, [batch.column(name) for name in self._roles.groups])
        places = codes.astype(np.int16) * len(PARTS) + self._parts(units)
        for code, label in enumerate(labels):
            for part in PARTS:
                chosen = np.flatnonzero(places == code * len(PARTS) + part)
                cell = cells[part, label]
                cell.keys.append(keys[chosen])
                cell.weight += len(chosen) if weights is None else weights[chosen].sum()
                if self._roles.groups:
                    cell.units.append(units[chosen].astype(np.uint32))

    def _parts(self, units: np.ndarray) -> np.ndarray:
        """Test events hash low and validation events high, so neither share moves the other."""
        test, validation = (
            np.uint64(fraction * 2**64)
            for fraction in (self._settings.test_fraction, self._settings.validation_fraction)
        )
        parts = (units < test) * np.int8(TEST) + (~units < validation) * np.int8(VALIDATION)
        for part, saved in sorted(self._saved.items()):
            found = is_among(units, saved)
            parts[found] = np.maximum(parts[found], part)
        return parts


def _labels(batch: pa.RecordBatch, target: str | None, size: int) -> tuple[np.ndarray, list[str]]:
    """The classes in a batch, and each row's place among them; -1 if it has none."""
    if not target:
        return np.zeros(size, np.int8), [""]
    encoded = batch.column(target).dictionary_encode()
    indices = encoded.indices.cast(pa.int32()).fill_null(len(encoded.dictionary)).to_numpy()
    names = label_texts(encoded.dictionary).to_pylist() if size else []
    occurs = np.bincount(indices, minlength=len(names) + 1)[: len(names)]
    labels = list({name: 0 for name, n in zip(names, occurs, strict=True) if name and n})
    places = {label: place for place, label in enumerate(labels)}
    return np.array([*(places.get(name, -1) for name in names), -1])[indices], labels


def label_texts(column: pa.Array) -> pa.Array:
    """Values as the names of classes, with null for NaN."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    return column.cast(pa.string())
