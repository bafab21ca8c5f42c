"""Working sets from an event source or a table, each taken through the same steps."""

from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Domain, Table

from ...core.boosting.ensemble import validation_rows
from ...core.boosting.working_set import WorkingSet
from ...core.errors import InputError, quoted
from ...core.labelled import Labelled
from ...events.draws import draw_keys
from ...events.index import Members
from ..columns import missing_columns
from ..stock import reweighted
from ..tables import labelled_of, weights_of, with_known_target
from .members import working_set_of

_VALIDATION_SHARE = 0.1
_VALUES_AHEAD = 5_000_000
_CANDIDATES = 4  # So many events are drawn for each that a weighted draw keeps.


class TableSource:
    """A table, with as much of ``EventSource`` as draws need."""

    def __init__(self, data: Table, events: Labelled, seed: int) -> None:
        self.domain, self._data = data.domain, data
        self._held = validation_rows(events.y, events.groups, _VALIDATION_SHARE, seed)
        usable = ~self._held if events.weights is None else ~self._held & (events.weights > 0)
        rows = (np.flatnonzero(usable & (events.y == c)) for c in range(events.n_classes))
        self._classes = [Members(r, r if events.groups is None else events.groups[r]) for r in rows]
        self.class_counts = np.array([len(members) for members in self._classes])
        self.class_weights = events.class_weights()

    def draw(self, n: int, seed: int, *, equal_shares: bool, half: int | None) -> Table:
        return self._data[draw_keys(self._classes, n, seed, equal_shares, half)]

    def validation_set(self, limit: int) -> Table:
        return self._data[np.flatnonzero(self._held)]


def repeatable(derived: Domain, source: Domain) -> Domain:
    """``derived`` without the metas that the source's events don't give, such as the fold."""
    if missing := missing_columns(derived.variables, source):
        raise InputError(
            f"The data's {quoted(missing)} can't be computed from the source's events. Connect "
            "this source's Sample, changed only by widgets such as Formula, Select Columns and "
            "Preprocess."
        )
    metas = [meta for meta in derived.metas if not missing_columns([meta], source)]
    return Domain(derived.attributes, derived.class_vars, metas)


def _with_shares(rows: Table, shares: np.ndarray) -> Table:
    """The rows with weights of mean 1 that give the classes these shares."""
    y, weights = rows.Y.astype(np.intp), weights_of(rows)
    totals = np.bincount(y, weights, len(shares))
    scaled = (shares / np.where(totals > 0, totals, np.inf))[y] * (
        1 if weights is None else weights
    )
    return reweighted(rows, scaled / (scaled.mean() or 1))


class Draws:
    """Draws in ``domain``, to be asked for in the order of their numbers.

    Every class gets equally many places, so that a rare one is seen. Weights then restore the
    source's class ratio, unless ``equal_classes`` is set.
    """

    def __init__(self, source: Any, domain: Domain, seed: int, equal_classes: bool) -> None:
        self._source, self._domain, self._seed = source, domain, seed
        self._class_weights, self._equal_classes = source.class_weights, equal_classes
        self.available = int(source.class_counts.sum())
        self._batches: dict[int | None, Table] = {}
        self._ids: list[np.ndarray] = []
        self._known_ids = np.empty(0, np.int64)

    def _prepared(self, rows: Table) -> Table:
        if rows.domain is not self._domain:
            rows, _ = with_known_target(rows.transform(self._domain))
        if self._equal_classes:
            rows = _with_shares(rows, np.ones(len(self._domain.class_var.values)))
        return rows

    def table(self, number: int, size: int, half: int | None = None, ahead: int = 1) -> Table:
        """Draw ``size`` events. The two halves of one number share no event.

        A store takes about as long for a large draw as for a small one, so up to ``ahead`` draws
        are fetched at once. Batches start small and double, which suits a short fit too.
        """
        first, count = 0, 1
        while first + count <= number:
            first, count = first + count, min(2 * count, ahead)
        if number == first:
            seed = int(np.random.SeedSequence([self._seed, first]).generate_state(1)[0])
            rows = self._source.draw(size * count, seed, equal_shares=True, half=half)
            self._batches[half] = rows
        rows = self._batches[half] if number + 1 < first + count else self._batches.pop(half)
        if count > 1:
            rows = rows[np.sort(np.argsort(rows.Y, kind="stable")[number - first :: count])]
        return self._prepared(_with_shares(rows, self._class_weights)) if len(rows) else rows

    def validation(self, limit: int) -> Table | None:
        """Events that no draw holds, or None if they are not of two classes."""
        rows = self._source.validation_set(limit)
        if not len(rows):
            return None
        rows = self._prepared(rows)
        return rows if np.count_nonzero(labelled_of(rows).class_weights()) > 1 else None

    def events(self, number: int, size: int) -> Labelled:
        """A working set for the built-in trees."""
        rows = self.table(number, size)
        self.note_use(rows)
        return labelled_of(rows)

    def working_set(self, number: int, size: int, fresh: bool, weighted: bool) -> WorkingSet:
        """A working set for a base learner and, with ``fresh``, a second for the factors."""
        candidates = size * _CANDIDATES if weighted else size
        values = (candidates + size) * max(12, len(self._source.domain))
        ahead = 1 if isinstance(self._source, TableSource) else max(1, _VALUES_AHEAD // values)
        rows = self.table(number, candidates, 0 if fresh else None, ahead)
        mask = None
        if fresh:
            second = self.table(number, size, 1, ahead)
            mask = np.repeat([False, True], [len(rows), len(second)])
            rows = Table.concatenate([part for part in (rows, second) if len(part)])
        events = working_set_of(rows, labelled_of(rows))
        # The copies of an event that was drawn twice must not judge each other. The ids
        # themselves depend on the file's name, which must not decide a split.
        groups = pd.factorize(rows.ids)[0] if events.groups is None else events.groups
        return WorkingSet(rows, events.y, events.weights, groups, mask, size if weighted else None)

    def note_use(self, rows: Table) -> None:
        """Count these rows among those that trained the model."""
        self._ids.append(rows.ids)
        if sum(map(len, self._ids)) > max(len(self._known_ids), 1 << 20):
            self.used_ids()

    def used_ids(self) -> np.ndarray:
        """The ids of the events that were used, each once."""
        ids = np.concatenate([self._known_ids, *self._ids])
        self._ids, self._known_ids = [], ids[:0]
        ids.sort()
        self._known_ids = ids[np.r_[True, ids[1:] != ids[:-1]][: len(ids)]]
        return self._known_ids
