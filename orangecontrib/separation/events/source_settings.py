"""What a user chooses about a source of events."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from .locations import is_server
from .names import match_columns


@dataclass(frozen=True)
class SourceSettings:
    """The arguments of ``EventSource``, checked as far as that needs no data."""

    location: str
    table: str | None
    target: str | None
    features: tuple[str, ...] | None
    metas: tuple[str, ...]
    key: tuple[str, ...] | None
    test_fraction: float
    validation_fraction: float
    row_filter: str | None
    weight: str | None
    groups: tuple[str, ...] | None
    missing: tuple[float, ...]
    event_sets: tuple[str, ...] | None

    def __post_init__(self) -> None:
        fractions = self.test_fraction, self.validation_fraction
        if not (min(fractions) >= 0 and sum(fractions) < 1):
            raise InputError(
                "The test and validation fractions can't be negative and must add up to less "
                f"than 1, but they are {fractions[0]:g} and {fractions[1]:g}."
            )

    def spelt_as(self, columns: Sequence[str]) -> "SourceSettings":
        """These settings with each name in the letter case that it has among ``columns``."""

        def spell(given: Any) -> Any:
            if isinstance(given, tuple):
                return tuple(map(spell, given))
            return (
                given
                if not given or given in columns
                else match_columns([given], columns).get(given, given)
            )

        roles = "target", "features", "metas", "key", "weight", "groups"
        return replace(self, **{role: spell(getattr(self, role)) for role in roles})

    @property
    def name(self) -> str:
        """A short name for the events."""
        return (
            str(self.table) if self.table and is_server(self.location) else Path(self.location).stem
        )
