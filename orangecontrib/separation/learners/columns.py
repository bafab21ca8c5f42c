"""Checks that new data has the columns that a model needs; Orange would fill in NaN."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from Orange.data import Domain, Variable

from ..core.errors import InputError, quoted

_DEPTH = 4


def _variables_in(thing: Any, depth: int) -> Iterator[Variable]:
    """The variables that a transformation refers to. Orange has no protocol for asking."""
    if isinstance(thing, Variable):
        yield thing
    elif isinstance(thing, Domain):
        yield from thing.attributes
    elif hasattr(thing, "projector"):  # A clustering, whose module takes long to load.
        yield from thing.domain.attributes
    elif isinstance(thing, list | tuple):
        for item in thing:
            yield from _variables_in(item, depth - 1)
    elif depth > 0:
        for name in ("variable", "variables", "args", "pre_domain", "compute_shared", "projection"):
            if (part := getattr(thing, name, None)) is not None:
                yield from _variables_in(part, depth - 1)


def same_coding(variables: Sequence[Variable], others: Sequence[Variable]) -> bool:
    """Whether the same numbers mean the same. Orange's ``==`` ignores the order of values."""
    return variables is others or (
        variables == others
        and all(
            a.values == b.values for a, b in zip(variables, others, strict=True) if a.is_discrete
        )
    )


def missing_variables(needed: Iterable[Variable], domain: Domain) -> list[Variable]:
    """The raw variables that ``domain`` lacks to give or to compute ``needed``."""
    missing: dict[str, Variable] = {}
    waiting, seen = list(needed)[::-1], set()
    while waiting:
        variable = waiting.pop()
        if id(variable) in seen or variable in domain:
            continue
        seen.add(id(variable))
        if variable.compute_value is None:
            missing[variable.name] = variable
        else:
            waiting.extend(_variables_in(variable.compute_value, _DEPTH))
    return list(missing.values())


def raw_variables(variables: Iterable[Variable]) -> list[Variable]:
    """The columns from which these variables are computed."""
    return missing_variables(variables, Domain([]))


def missing_columns(needed: Iterable[Variable], domain: Domain) -> list[str]:
    """The names of the ``missing_variables``."""
    return [variable.name for variable in missing_variables(needed, domain)]


def require_columns(needed: Iterable[Variable], domain: Domain, user: str = "the model") -> None:
    """Refuse a domain from which ``needed`` can't be had."""
    missing = missing_columns(needed, domain)
    if absent := [name for name in missing if name not in domain]:
        raise InputError(
            f"The data lacks {quoted(absent)}, which {user} needs. "
            "Give data that has the columns of the training data."
        )
    if missing:
        raise InputError(
            f"The data's {quoted(missing)} differs in type or preprocessing from what {user} "
            "needs. Give the column as it was in the training data."
        )
