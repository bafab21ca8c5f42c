"""Which column is the key, the target, a feature and so on, where the user doesn't say."""

import re
from dataclasses import dataclass

import pyarrow as pa

from ..core.errors import InputError, quoted
from ..core.giveaway import is_simulation_truth
from .backends.base import ROW, Backend
from .groups import GROUP, stereo_ids
from .source_settings import SourceSettings

_IDENTIFIER = re.compile(
    r"(?i:(^|[._ ])id$|^(index|entry|run|night|event|unnamed: 0|__index_level_\d+__)$"
    r"|^(run|event|evt)_?(id|no|nr|num|number)$)|[a-z](Id|ID)$|(Evt|Event|Run)Number$"
)
_WEIGHT = re.compile(r"^(event_?|evt_?|sample_?|kaggle|gen|total_?)?weights?$", re.IGNORECASE)
_LABELS = ("class", "label", "target")


@dataclass(frozen=True)
class Roles:
    """The columns in use. ``left_out`` says why a column is no feature by default."""

    key: tuple[str, ...]
    target: str | None
    features: tuple[str, ...]
    metas: tuple[str, ...]
    groups: tuple[str, ...]
    weight: str | None
    left_out: dict[str, str]

    @property
    def columns(self) -> list[str]:
        """What a draw reads."""
        names = (*self.features, self.target, *self.metas, self.weight)
        return list(dict.fromkeys(name for name in names if name))

    @property
    def notes(self) -> list[str]:
        """Says which of the user's columns were left out, and why."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        for reason in ("provenance", "giveaway"):  # expected, and noted at more length
            by_reason.pop(reason, None)
        listed = "; ".join(f"{quoted(names)} ({why})" for why, names in by_reason.items())
        return [f"Not used as features: {listed}."] if listed else []


def is_text(kind: pa.DataType) -> bool:
    """Whether a column holds categories or free text."""
    checks = pa.types.is_string, pa.types.is_large_string, pa.types.is_string_view
    return pa.types.is_dictionary(kind) or any(check(kind) for check in checks)


def keys_to_try(backend: Backend, settings: SourceSettings) -> list[tuple[str, ...]]:
    """The chosen or the primary key; or else a column called id, and then the row number."""
    if key := settings.key or backend.primary_key:
        backend.require(key)
        return [key]
    ids = [f.name for f in backend.schema if f.name.lower() == "id" and pa.types.is_integer(f.type)]
    return [*((name,) for name in ids), (ROW,)]


def assign_roles(backend: Backend, settings: SourceSettings, key: tuple[str, ...]) -> Roles:
    """Check the user's choice of columns and complete it."""
    target = backend.label if settings.target is None else settings.target or None
    weight, groups, features = settings.weight, settings.groups, settings.features
    if groups is None:
        marked = tuple(f.name for f in backend.schema if GROUP.encode() in (f.metadata or {}))
        groups = marked or stereo_ids(backend.schema.names)
        groups = () if {*groups} & {*(features or ())} else groups
    metas = settings.metas
    if features is None:  # Then an Orange header is followed, as by ``read_events``.
        chosen = (target, weight, *metas, *groups)
        marks = {f.name: _mark(f) for f in backend.schema if f.name not in chosen}
        weight = weight or next((name for name in marks if marks[name] == "weight"), None)
        metas += tuple(name for name in marks if marks[name] == "meta")
    backend.require([n for n in (target, weight, *groups, *metas, *(features or ())) if n])
    taken = dict.fromkeys(metas, "a meta") | dict.fromkeys(groups, "a group column")
    taken |= {name: role for name, role in ((weight, "the weight"), (target, "the target")) if name}
    if weight and (weight == target or is_text(backend.schema.field(weight).type)):
        raise InputError(f"The weight '{weight}' must be a numeric column other than the target.")

    left_out = {}
    if features is None:
        free = [field for field in backend.schema if field.name not in (*taken, *key)]
        left_out = {f.name: why for f in free if (why := _reason_against(backend, f))}
        features = tuple(field.name for field in free if field.name not in left_out)
    elif twice := [name for name in features if name in taken]:
        raise InputError(f"'{twice[0]}' can't be both a feature and {taken[twice[0]]}.")
    elif unusable := [name for name in features if name in backend.unusable]:
        raise InputError(
            f"{quoted(unusable)} can't be a feature: '{unusable[0]}' "
            f"{backend.unusable[unusable[0]]}. Leave it out, or make it a meta."
        )
    metas = tuple(name for name in dict.fromkeys(metas + groups) if name != target)
    return Roles(key, target, features, metas, groups, weight, left_out)


def _reason_against(backend: Backend, field: pa.Field) -> str | None:
    name = field.name
    if name in (*backend.provenance, *backend.primary_key):
        return "provenance"
    if name in backend.unusable:
        return "missing in a class"
    if is_simulation_truth(name):
        return "simulation truth"
    if _IDENTIFIER.search(name):
        return "identifiers"
    if _WEIGHT.search(name) or _mark(field) == "weight":
        return "weights"
    if name.lower() in _LABELS or _mark(field) == "class":
        return "labels"
    return "times" if pa.types.is_temporal(field.type) else None


def _mark(field: pa.Field) -> str:
    """The role that an Orange header gives a column."""
    return (field.metadata or {}).get(b"role", b"").decode()


def likely_target(backend: Backend) -> str | None:
    """The column that is marked or named as the label."""
    if backend.is_store:
        return backend.label
    marked = (field.name for field in backend.schema if _mark(field) == "class")
    named = (name for name in backend.schema.names if name.lower() in _LABELS)
    return next(marked, None) or next(named, None)
