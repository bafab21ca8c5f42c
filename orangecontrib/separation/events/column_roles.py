"""A source's columns as one role per name, the form in which a workflow keeps them."""

from collections.abc import Mapping
from typing import Any

from .backends.base import ROW, Backend
from .roles import Roles

FEATURE, TARGET, META, GROUP, WEIGHT, KEY, IGNORE = ROLES = (
    *("feature", "target", "meta", "group", "weight", "key", "ignore"),
)


def keywords_for(chosen: Mapping[str, str]) -> dict[str, Any]:
    """The arguments of ``EventSource`` for these roles.

    Once a column is named as a feature or as ignored, the roles are complete. Until then, a role
    that no column has keeps its default.
    """
    named = {role: [name for name in chosen if chosen[name] == role] for role in ROLES}
    keywords: dict[str, Any] = {
        "features": named[FEATURE],
        "target": next(iter(named[TARGET]), None),
        "metas": named[META],
        "groups": named[GROUP],
        "weight": next(iter(named[WEIGHT]), None),
        "key": named[KEY],
    }
    if named[FEATURE] or named[IGNORE]:
        return keywords
    return {name: value for name, value in keywords.items() if value}


def role_by_name(backend: Backend, roles: Roles) -> dict[str, str]:
    """The role of each of a table's columns."""
    by_name = dict.fromkeys(backend.schema.names, IGNORE)
    for role, names in (
        (KEY, roles.key),
        (FEATURE, roles.features),
        (META, roles.metas),
        (GROUP, roles.groups),
        (WEIGHT, [roles.weight]),
        (TARGET, [roles.target]),
    ):
        by_name |= {name: role for name in names if name and name != ROW}
    return by_name
