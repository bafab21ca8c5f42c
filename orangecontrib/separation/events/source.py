"""Seeded draws from more events than fit in memory."""

import hashlib
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from types import EllipsisType
from typing import Any

import numpy as np
import pyarrow as pa
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.util import get_unique_names

from ..core.errors import InputError, warn
from ..core.progress import Progress, silent
from ..core.stored import Stored
from .backends.base import ROW, Backend
from .backends.opening import open_backend
from .draws import FOLDS, draw_keys, held_out_keys, largest_sample, sample_keys
from .event_sets import save_event_set
from .filter_syntax import Parser, quote_name, quote_value
from .filters import filter_columns, passes_filter, with_missing
from .hashing import hash_rows
from .index import PART_NAMES, TEST, TRAINING, VALIDATION, Members
from .locations import clean_location
from .opened import OpenedSource
from .source_settings import SourceSettings

Names = str | Iterable[str]


def _names(given: Names | None) -> Any:
    return (
        given if given is None else (given,) if isinstance(given, str) else (*dict.fromkeys(given),)
    )


class EventSource(Stored):
    """A table in a store, an event file, SQLite, PostgreSQL or MySQL/MariaDB.

    ``location`` is a path or an SQLAlchemy URL. Nothing is read until it is needed, nothing is
    changed, and no connection stays open. A source pickles as its settings, without a password.

    ``target``: None for observed data. If it is not given, a store's classes, or else none.
    ``features``: by default all columns but keys, provenance, weights, truth and free text.
    ``key``: tells rows apart; by default the primary key, a column "id", or the row number.
    ``test_fraction``, ``validation_fraction``: held out by a hash of the group or the key.
    The second is by default the first, but at most 0.1.
    ``row_filter``: a condition such as ``size > 100 and zenith < 30``.
    ``groups``: columns shared by rows that must stay together; by default a stereo event's ids.
    ``missing``: numbers that stand for a missing value.
    ``event_sets``: which of a store's saved sets are held out too; by default all.
    """

    transient = ("_lock", "_opened", "_password")

    def __init__(
        self,
        location: Any,
        table: str | None = None,
        *,
        target: str | EllipsisType | None = ...,
        features: Names | None = None,
        metas: Names = (),
        key: Names | None = None,
        test_fraction: float = 0.1,
        validation_fraction: float | None = None,
        row_filter: str | None = None,
        weight: str | None = None,
        groups: Names | None = None,
        missing: float | Sequence[float] = (),
        event_sets: Names | None = None,
        password: str | None = None,
    ) -> None:
        location, password_in_url = clean_location(location)
        if validation_fraction is None:
            validation_fraction = min(test_fraction, 0.1, (1 - test_fraction) / 2)
        if row_filter := (row_filter or "").strip():
            Parser(row_filter)
        self.settings = SourceSettings(
            location=location,
            table=table or None,
            target=None if target is ... else target or "",
            features=_names(features),
            metas=_names(metas or ()),
            key=_names(key or None),
            test_fraction=test_fraction,
            validation_fraction=validation_fraction,
            row_filter=row_filter or None,
            weight=weight or None,
            groups=_names(groups),
            missing=tuple(float(n) for n in np.atleast_1d(missing) if not np.isnan(n)),
            event_sets=_names(event_sets),
        )
        self._whole: EventSource | None = None
        self._password = password or password_in_url
        self._lock = threading.Lock()
        self._opened: OpenedSource | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"settings": asdict(self.settings)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.settings, self._lock = SourceSettings(**state["settings"]), threading.Lock()

    def __deepcopy__(self, memo: object) -> "EventSource":
        return self

    def __repr__(self) -> str:
        return f"EventSource({self.settings.location!r}, {self.settings.table!r})"

    def prepare(self, progress: Progress = silent) -> "EventSource":
        """Scan the table now, with progress, and not at the first use."""
        self.opened(progress)
        return self

    def opened(self, progress: Progress = silent) -> OpenedSource:
        """The result of the scan, which is repeated if the file has changed."""
        with self._lock:
            if not (self._opened and self._opened.stamp == self._opened.backend.stamp()):
                self._opened, settings = None, self.settings
                whole = self._whole.opened(progress) if self._whole else None
                backend = whole.backend if whole else self.backend()
                self._opened = OpenedSource(backend, settings, self.row_filter, progress, whole)
            return self._opened

    @property
    def last_opened(self) -> OpenedSource | None:
        """The result of the last scan, if there was one. It never waits."""
        return self._opened

    def backend(self) -> Backend:
        """The table's columns as they are now, which takes no scan."""
        return open_backend(self.settings.location, self.settings.table, self._password)

    def with_settings(self, **changes: Any) -> "EventSource":
        """A source of the same table, with other values for the constructor's keywords."""
        given: dict[str, Any] = asdict(self.settings) | {"password": self._password}
        if given["target"] is None:
            del given["target"]
        return EventSource(**given | changes)

    def restricted(
        self, column: str, low: float | None = None, high: float | None = None, *, value: Any = None
    ) -> "EventSource":
        """The events with ``low <= column < high``, or with this value, in the same domain."""
        name, own = quote_name(column), self.settings.row_filter
        bounds = (("=", value), (">=", low), ("<", high))
        parts = [f"{name} {sign} {quote_value(n)}" for sign, n in bounds if n is not None]
        parts = [*([f"({own})"] if own else []), *(parts or [f"{name} is not null"])]
        part = self.with_settings(row_filter=" and ".join(parts))
        part._whole = self._whole or self
        return part

    @property
    def row_filter(self) -> str | None:
        """The filter as it applies to the stored values, with ``missing`` spelt out."""
        own = self.settings.row_filter
        return with_missing(own, self.settings.missing) if own else None

    @property
    def domain(self) -> Domain:
        """The domain of draws and held-out sets. A sample has the fold besides."""
        return (self._whole or self).opened().domain

    @property
    def notes(self) -> list[str]:
        """What the user should know: columns left out, features that give the label away."""
        return self.opened().notes

    @property
    def n_events(self) -> int:
        """How many events pass the filter, held out or not."""
        return self.opened().index.n_events

    @property
    def class_counts(self) -> np.ndarray:
        """The number of training events of each class."""
        return np.array([len(members) for members in self.opened().members(TRAINING)])

    @property
    def class_weights(self) -> np.ndarray:
        """The total weight of each class's training events."""
        return np.array([members.weight for members in self.opened().members(TRAINING)], float)

    def largest_sample(self, equal_shares: bool = False) -> int:
        """How many events a sample can have."""
        return largest_sample(self.opened().members(TRAINING), equal_shares)

    def sample(self, n: int, seed: int = 0, *, equal_shares: bool = False) -> Table:
        """``n`` different training events, with a fold for each that keeps groups together.

        With one seed, a sample is the start of every larger one. If there are fewer events, it
        has them all, with a warning.
        """
        opened = self.opened()
        keys, folds = sample_keys(_training(opened, n), int(n), seed, equal_shares)
        if len(keys) < n:
            shares = " in equal shares" if equal_shares else ""
            warn([f"The sample has {len(keys):,} events, not {n:,}: there are no more{shares}."])
        data = opened.table(keys)
        domain = data.domain
        fold = DiscreteVariable(get_unique_names(domain, "fold"), [*map(str, range(1, FOLDS + 1))])
        with data.unlocked_reference():
            data.domain = Domain(domain.attributes, domain.class_vars, (*domain.metas, fold))
            numbers = np.arange(FOLDS, dtype=float).astype(object)
            data.metas = np.column_stack([data.metas, numbers[folds]])
        data.attributes["sample_rows"] = len(data)
        return data

    def draw(
        self, n: int, seed: int = 0, *, equal_shares: bool = False, half: int | None = None
    ) -> Table:
        """A working set: ``n`` training events, drawn per class with replacement.

        With one seed, ``half`` 0 and 1 draw from halves that share no event and no group.
        """
        opened = self.opened()
        return opened.table(draw_keys(_training(opened, n), int(n), seed, equal_shares, half))

    def validation_set(self, limit: int | None = None) -> Table:
        """The events held out for making choices, or a fixed ``limit`` of them."""
        opened = self.opened()
        return opened.table(held_out_keys(opened.members(VALIDATION), limit))

    def test_set(self, limit: int | None = None) -> Table:
        """The events held out for the final figure, or a fixed ``limit`` of them."""
        opened = self.opened()
        return opened.table(held_out_keys(opened.members(TEST), limit))

    def save_event_set(self, name: str, part: str = "test") -> None:
        """Save the "test" or "validation" events in the store, where they stay held out."""
        if part not in PART_NAMES[1:]:
            raise InputError(f"Only the 'test' or 'validation' events can be saved, not '{part}'.")
        opened = self.opened()
        keys = held_out_keys(opened.members(PART_NAMES.index(part)), None)
        save_event_set(opened.rows, keys, name, part)

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.RecordBatch]:
        """All rows that pass the filter, as they are stored; by default with all columns."""
        backend = self.backend()
        names = list(backend.schema.names if columns is None else columns)
        backend.require(names)
        filtered = filter_columns(self.row_filter, backend.schema.names)
        for batch in backend.scan([*dict.fromkeys([*names, *filtered])] or [ROW]):
            if self.row_filter:
                batch = batch.filter(passes_filter(self.row_filter, batch))
            if batch.num_rows:
                yield batch.select(names)

    def chunks(self) -> Iterator[Table]:
        """All rows that pass the filter, as tables of ``domain``."""
        opened = self.opened()
        filtered = filter_columns(self.row_filter, opened.backend.schema.names)
        for keys, batch in opened.rows.scan([*opened.roles.columns, *filtered]):
            passed = passes_filter(self.row_filter, batch)
            if passed.any():
                yield opened.table_of(keys[passed], batch.filter(passed))

    def fingerprint(self) -> str:
        """Changes with the settings and with the data. A server's table is read to tell."""
        opened = self.opened()
        digest = hashlib.sha256(repr((self.settings, opened.stamp)).encode())
        if not opened.stamp:
            batches = opened.backend.scan(opened.backend.schema.names)
            total = sum(int(hash_rows(batch.columns).sum()) for batch in batches)
            digest.update(str(total % 2**64).encode())
        return digest.hexdigest()


def _training(opened: OpenedSource, n: int) -> list[Members]:
    classes = opened.members(TRAINING)
    if n < 0:
        raise InputError(f"The number of events can't be negative, but it is {n}.")
    if not any(classes):
        raise InputError("No event is left for training. Hold out less, or use smaller groups.")
    return classes
