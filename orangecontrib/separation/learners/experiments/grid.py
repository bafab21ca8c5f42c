"""From learners and lists of values to the settings of a sweep."""

import ast
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data.util import get_unique_names_duplicates

from ...core.errors import InputError, quoted
from .parameters import is_learner, parameters_of, with_parameters

MOST_SETTINGS = 100_000
_CONSTANTS = {"true": True, "false": False, "none": None}

Grid = list[tuple[Any, dict[str, list[Any]]]]


@dataclass(frozen=True)
class Setting:
    """A learner with one combination of values.

    Settings of one ``family`` differ only in their iterations, and the model of the longest
    holds the others. A setting that needs a fit of its own is a family by itself.
    """

    name: str
    parameters: dict[str, Any]
    learner: Learner
    family: tuple[int, ...]

    @property
    def values(self) -> str:
        """The parameters as text: ``iterations=10, effort=fast``."""
        return ", ".join(f"{name}={shown(value)}" for name, value in self.parameters.items())

    def __str__(self) -> str:
        return f"{self.name} ({self.values})" if self.parameters else self.name


def shown(value: Any) -> str:
    """A parameter's value in a table or a legend."""
    return value.__name__ if isinstance(value, type) else str(value)


def _value_list(name: Any, values: Any) -> list[Any]:
    if not isinstance(name, str):
        raise InputError(f"Name parameters by text, not by {name!r}.")
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"Give the values of '{name}' as a list, such as [{values!r}].")
    listed = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not listed:
        raise InputError(f"The parameter '{name}' has no values.")
    return listed


def _entry(entry: Any) -> tuple[Any, dict[str, list[Any]]]:
    match (entry, {}) if is_learner(entry) else entry:
        case (learner, Mapping() as values) if is_learner(learner):
            return learner, {name: _value_list(name, own) for name, own in values.items()}
    raise InputError(
        "Each entry of the grid must be a learner or its class with a dict of values, such as "
        f"(Ada2BoostLearner, {{'iterations': [10, 100]}}), not {entry!r}."
    )


def settings_of(grid: Iterable[Any]) -> list[Setting]:
    """Every combination, entry by entry; the last parameter changes fastest."""
    if not isinstance(grid, Iterable) or not (entries := [_entry(entry) for entry in grid]):
        raise InputError("The grid must be a list with at least one learner.")
    count = sum(math.prod(map(len, values.values())) for _, values in entries)
    if count > MOST_SETTINGS:
        raise InputError(f"The grid has {count:,} settings; the most is {MOST_SETTINGS:,}.")
    made = [list(_combinations(learner, values)) for learner, values in entries]
    names = _names([learner for learner, _ in entries], [own[0][1].name for own in made])
    return [
        Setting(names[number], parameters, learner, (number, *family))
        for number, own in enumerate(made)
        for parameters, learner, family in own
    ]


def _combinations(
    base: Any, values: dict[str, list[Any]]
) -> Iterable[tuple[dict[str, Any], Learner, tuple[int, ...]]]:
    for positions in product(*(range(len(own)) for own in values.values())):
        chosen = dict(zip(values, positions, strict=True))
        parameters = {name: values[name][at] for name, at in chosen.items()}
        learner = with_parameters(base, parameters)
        if parameters.get("iterations") and getattr(learner, "truncates_exactly", False):
            chosen["iterations"] = -1
        yield parameters, learner, tuple(chosen.values())


def _names(learners: list[Any], names: list[str]) -> list[str]:
    """Different learners of one name are numbered, so that their results are never pooled."""
    distinct = {id(learner): name for learner, name in zip(learners, names, strict=True)}
    unique = dict(zip(distinct, get_unique_names_duplicates(list(distinct.values())), strict=True))
    return [unique[id(learner)] for learner in learners]


def _parsed(word: str) -> list[Any]:
    if span := re.fullmatch(r"(-?\d+) *\.\. *(-?\d+)", word):
        numbers = range(int(span[1]), int(span[2]) + 1)
        if not 0 < numbers.stop - numbers.start <= MOST_SETTINGS:
            raise InputError(f"The range {word} must rise, by at most {MOST_SETTINGS:,}.")
        return list(numbers)
    if re.fullmatch(r"0\d+", word):
        raise InputError(f"'{word}' is not a number. Write 1000 and 0.05, without a comma.")
    try:
        return [ast.literal_eval(word)]
    except (ValueError, SyntaxError, TypeError):
        return [_CONSTANTS.get(word.lower(), word)]


def parse_values(text: str) -> list[Any]:
    """Values as people type them: ``10, 30``, ``1..5``, ``fast, thorough`` or ``(8, 8), None``."""
    words = re.findall(r"\([^)]*\)|\[[^]]*\]|\"[^\"]*\"|'[^']*'|-?\d+ *\.\. *-?\d+|[^,;\s]+", text)
    values = [value for word in words for value in _parsed(word)]
    if len(set(map(repr, values))) < len(values):
        raise InputError(f"'{text}' names a value twice. Write decimals with a point: 0.1, 0.2.")
    return values


def shared_grid(learners: Sequence[Learner], values: Mapping[str, list[Any]]) -> Grid:
    """The grid in which each learner is swept over those of the parameters that it has."""
    owned = [parameters_of(learner) for learner in learners]
    if unknown := [name for name in values if not any(name in own for own in owned)]:
        raise InputError(f"No learner has the parameter {quoted(unknown)}. Choose another.")
    return [
        (learner, {name: listed for name, listed in values.items() if name in own})
        for learner, own in zip(learners, owned, strict=True)
    ]
