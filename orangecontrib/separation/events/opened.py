"""A source after its one scan: the index, the domain, and tables for any keys."""

import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.misc.collections import natural_sorted

from ..core.errors import InputError, quoted
from ..core.giveaway import ARTEFACTS, describe_giveaways, giveaways
from ..core.labelled import Labelled
from ..core.progress import Progress, part_of
from .backends.base import ROW, Backend
from .conversion import MOST_CATEGORIES, to_table, variable_for
from .draws import sample_keys
from .event_sets import saved_units
from .filters import filter_columns
from .groups import GROUP, group_numbers
from .hashing import mix
from .index import PARTS, TRAINING, Index, Members, label_texts
from .keyed import BadKeyError, KeyedRows, rows_for_draws
from .missing import DeclaredMissing
from .oddities import infinity_notes, spelling_notes
from .reading import skipped_notes
from .roles import Roles, assign_roles, keys_to_try
from .source_settings import SourceSettings
from .survey import Survey

_PROBED_EVENTS = 2000
_LARGE_DRAW = 1 << 24  # bytes, above which Arrow's spare memory is worth returning


def _large_integers(rows: pa.Table, names: Iterable[str]) -> list[str]:
    """The columns with integers that a float would round."""
    whole = (name for name in names if pa.types.is_integer(rows[name].type))
    return [name for name in whole if variable_for(name, rows[name].type, rows[name]).is_string]


class OpenedSource:
    """Holds no connection, and doesn't change once it is made.

    With ``whole``, it is the part of that source which passes a narrower filter.
    """

    roles: Roles
    rows: KeyedRows
    domain: Domain
    labels: list[str]

    def __init__(
        self,
        backend: Backend,
        settings: SourceSettings,
        row_filter: str | None,
        progress: Progress,
        whole: "OpenedSource | None" = None,
    ) -> None:
        self.backend, self.stamp = backend, backend.stamp()
        settings = settings.spelt_as(backend.schema.names)
        self._settings, self._filter = settings, row_filter
        keys = [whole.roles.key] if whole else keys_to_try(backend, settings)
        for key in keys:
            try:
                self.roles = whole.roles if whole else assign_roles(backend, settings, key)
                survey = self._scan(progress)
                break
            except BadKeyError:
                if key == keys[-1]:
                    raise
        if whole:
            self.labels, self.domain, self.notes = whole.labels, whole.domain, []
            return
        self.labels = natural_sorted(sorted(self.index.labels))
        with suppress(ValueError):
            self.labels = sorted(self.labels, key=float)
        self._check_classes()
        self._make_domain(survey)
        findings = self._probe(survey)
        self.notes = [*self._notes(), *findings]

    def members(self, part: int) -> list[Members]:
        """A part's events, class by class."""
        return self.index.members(part, self.labels)

    def _scan(self, progress: Progress) -> Survey:
        roles, rows = self.roles, KeyedRows(self.backend, self.roles.key)
        filtered = filter_columns(self._filter, self.backend.schema.names)
        columns = [*roles.columns, *filtered, *(name for name in roles.key if name != ROW)]
        self.rows = rows_for_draws(rows, list(dict.fromkeys(columns)), part_of(progress, 0, 0.6))
        saved = saved_units(self.backend, roles, self._settings.event_sets)
        survey = Survey(self.backend.schema, roles.features, roles.metas)
        self.index = Index(roles, self._settings, saved)
        self.index.build(
            self.rows, self._filter, survey, part_of(progress, 0.6 * (rows is not self.rows), 1)
        )
        return survey

    def _check_classes(self) -> None:
        if not self.index.n_rows:
            raise InputError(f"'{self.backend.name}' holds no events.")
        if not self.index.n_events:
            raise InputError(f"No event passes the filter {self._settings.row_filter}")
        if not self.labels:
            raise InputError(f"No event has a known value of the target '{self.roles.target}'.")
        if self.roles.target and len(self.labels) == 1 and self.index.n_events < self.index.n_rows:
            raise InputError(
                f"The filter leaves only one class, '{self.labels[0]}'. Separation needs two: "
                "loosen the filter, or choose no target."
            )

    def _make_domain(self, survey: Survey) -> None:
        if texts := [name for name in self.roles.features if survey.variable(name).is_string]:
            if self._settings.features is not None:
                raise InputError(
                    f"{quoted(texts)} can't be a feature: it is text with no values or with more "
                    f"than {MOST_CATEGORIES} different ones. Make it a meta."
                )
            self._leave_out(texts, "free text")
        roles, missing = self.roles, self._settings.missing

        def variable(name: str) -> Variable:
            stored = survey.variable(name)
            if name in roles.groups:
                stored.attributes[GROUP] = True
            elif missing and stored.is_continuous and not stored.is_time:
                return stored.copy(compute_value=DeclaredMissing(stored, missing))
            return stored

        target = None
        if roles.target:
            is_truth = pa.types.is_boolean(self.backend.schema.field(roles.target).type)
            values = [label.title() if is_truth else label for label in self.labels]
            target = DiscreteVariable(roles.target, values)
        features, metas = ([*map(variable, names)] for names in (roles.features, roles.metas))
        self.domain = Domain(features, target, metas)

    def _leave_out(self, names: Iterable[str], reason: str) -> None:
        left_out = self.roles.left_out | dict.fromkeys(names, reason)
        features = tuple(name for name in self.roles.features if name not in left_out)
        self.roles = replace(self.roles, features=features, left_out=left_out)

    def _probe(self, survey: Survey) -> list[str]:
        """Find giveaways in some training events. Sure ones among default features become metas."""
        classes = self.members(TRAINING)
        if not (self.roles.features and any(classes)):
            return []
        keys = sample_keys(classes, _PROBED_EVENTS, 0, True)[0]
        rows = self.rows.fetch(keys, self.roles.columns)
        notes = infinity_notes(rows)
        if self._settings.features is None and (ids := _large_integers(rows, self.roles.features)):
            self._leave_out(ids, "identifiers")
            self._make_domain(survey)
        if not self.roles.target:
            return notes
        data = self.table_of(keys, rows)
        categories = tuple(len(v.values) if v.is_discrete else 0 for v in self.domain.attributes)
        y, groups = data.Y.astype(int), group_numbers(data)
        events = Labelled(data.X, y, len(self.labels), categories, groups=groups)
        found = giveaways(events, self.roles.features)
        sure = {name: finding for name, finding in found.items() if finding in ARTEFACTS}
        if self._settings.features is None and 0 < len(sure) < len(self.roles.features):
            self._leave_out(sure, "giveaway")
            self.roles = replace(self.roles, metas=(*self.roles.metas, *sure))
            self._make_domain(survey)
            notes += describe_giveaways(sure, "It is a meta, not a feature.")
            found = {name: finding for name, finding in found.items() if name not in sure}
        return notes + describe_giveaways(found)

    def _notes(self) -> list[str]:
        roles, notes = self.roles, [*self.backend.notes, *skipped_notes(self.backend.skipped)]
        notes += roles.notes + spelling_notes(self.domain)
        labelled = sum(len(members) for part in PARTS for members in self.members(part))
        if unknown := self.index.n_events - labelled:
            notes.append(f"{unknown:,} events with an unknown label were left out.")
        training = zip(self.labels, self.members(TRAINING), strict=True)
        if gone := [label or "the source" for label, members in training if not members]:
            notes.append(
                f"All events of {quoted(gone)} are held out. Hold out less, or use smaller groups."
            )
        if roles.key == (ROW,) and not self.backend.path:
            notes.append(
                "The table has no key, so the held-out sets change when its rows do. Choose a key."
            )
        return notes

    def table(self, keys: np.ndarray) -> Table:
        """The events with these keys."""
        if not (len(keys) and self.roles.columns):
            return Table.from_domain(self.domain, len(keys))
        data = self.table_of(keys, self.rows.fetch(keys, self.roles.columns))
        if data.X.nbytes > _LARGE_DRAW:
            pa.default_memory_pool().release_unused()
        return data

    def table_of(self, keys: np.ndarray, rows: pa.Table | pa.RecordBatch) -> Table:
        """Rows as Orange's table, with ids that depend on the table and the key alone."""
        domain, backend, roles = self.domain, self.backend, self.roles
        if roles.target and pa.types.is_floating(rows.schema.field(roles.target).type):
            place = rows.schema.get_field_index(roles.target)
            rows = rows.set_column(place, roles.target, label_texts(rows.column(place)))
        data = to_table(rows, domain)
        origin = backend.name, backend.table, roles.key, () if backend.is_store else self.stamp
        with data.unlocked_reference(), data.unlocked():
            for column, variable in (
                *zip(data.X.T, domain.attributes, strict=True),
                *zip(data.metas.T, domain.metas, strict=True),
            ):
                if variable.compute_value:
                    column[:] = variable.compute_value.transform(column.astype(float))
            if roles.weight:
                data.W = rows.column(roles.weight).to_numpy(zero_copy_only=False).astype(float)
            # Far above the ids that Orange counts out.
            ids = mix(keys, zlib.crc32(repr(origin).encode())) >> np.uint64(2)
            data.ids = ids.view(np.int64) | 1 << 62
        data.name = self._settings.name
        return data
