"""Reads, checks and changes the parameters of any learner."""

import inspect
from collections.abc import Iterator, Mapping
from copy import copy
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from Orange.base import Learner, SklLearner
from Orange.modelling import Fitter

from ...core.errors import InputError, quoted

_NUMBERS = {int: Integral, float: Real}
_WORDS = {
    Integral: "a whole number",
    Real: "a number",
    bool: "True or False",
    str: "text",
    NoneType: "None",
    Learner: "a learner",
}
# What scikit-learn's constraints that are given by name allow.
_NAMED: dict[str, list[type]] = {"boolean": [bool], "array-like": [list, tuple, np.ndarray]}


def is_learner(thing: object) -> bool:
    """Whether this is a learner or a class of learners."""
    return issubclass(thing if isinstance(thing, type) else type(thing), Learner)


def classifier_of(learner: Any) -> Any:
    """In place of a model widget's ``Fitter``, the learner that it would choose."""
    if isinstance(learner, type) and issubclass(learner, Fitter):
        learner = learner()
    if not isinstance(learner, Fitter):
        return learner
    chosen = copy(learner.get_learner(Fitter.CLASSIFICATION))
    chosen.name = learner.name
    return chosen


def _arguments(cls: type) -> dict[str, tuple[inspect.Parameter, Any]]:
    """The constructor's parameters, also those that it passes upwards, with their annotations."""
    found: dict[str, tuple[inspect.Parameter, Any]] = {}
    for owner in cls.__mro__[:-1]:
        if not (constructor := vars(owner).get("__init__")):
            continue
        try:
            hints = get_type_hints(constructor)
        except (NameError, TypeError):
            hints = {}
        parameters = list(inspect.signature(constructor).parameters.values())[1:]
        for parameter in parameters:
            if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                found.setdefault(parameter.name, (parameter, hints.get(parameter.name)))
        if all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters):
            break
    return found


def _values(learner: Learner) -> dict[str, Any]:
    """The arguments that a learner was made with, as far as it tells."""
    if isinstance(learner, SklLearner):
        return dict(learner.params)
    told = {**(getattr(learner, "params", None) or {})}
    names = _arguments(type(learner))
    told |= {name: getattr(learner, name) for name in names if hasattr(learner, name)}
    return {name: told[name] for name in names if name in told}


def parameters_of(learner: Learner) -> dict[str, Any]:
    """The parameters and their values. A base learner's are named ``base_learner.<name>``."""
    found = {}
    for name, value in _values(classifier_of(learner)).items():
        found[name] = value
        if isinstance(value, Learner):
            found |= {f"{name}.{inner}": own for inner, own in parameters_of(value).items()}
    return found


def _annotated_types(hint: Any) -> Iterator[type]:
    for part in get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]:
        yield _NUMBERS.get(part, part) if isinstance(part, type) and part is not Any else object


def _constrained_types(constraints: Any) -> Iterator[type]:
    for constraint in constraints:
        constraint = getattr(constraint, "constraint", constraint)
        if isinstance(constraint, str):
            yield from _NAMED.get(constraint, [object])
        elif isinstance(constraint, type):
            yield constraint
        else:
            yield NoneType if constraint is None else getattr(constraint, "type", object)


def _allowed_types(cls: type, name: str) -> tuple[type, ...]:
    """By what scikit-learn demands, or else by the annotation, or else by the default."""
    wrapped = getattr(getattr(cls, "__wraps__", None), "_parameter_constraints", {})
    if isinstance(wrapped.get(name), list):
        return tuple(_constrained_types(wrapped[name]))
    parameter, hint = _arguments(cls).get(name, (None, None))
    if hint is not None:
        return tuple(_annotated_types(hint))
    default = parameter and parameter.default
    if isinstance(default, bool):
        return (bool,)
    if isinstance(default, Real) or (default is None and name.startswith(("max_", "min_", "n_"))):
        return Real, NoneType
    return (object,)


def _check_type(cls: type, name: str, value: Any) -> None:
    allowed = _allowed_types(cls, name)
    fits = bool in allowed if isinstance(value, bool) else isinstance(value, allowed)
    if not (fits or object in allowed):
        words = " or ".join(dict.fromkeys(_WORDS.get(kind, kind.__name__) for kind in allowed))
        words = words.replace("RealNotInt", "a fraction")
        raise InputError(
            f"The parameter '{name}' of {cls.__name__} must be {words}, not {value!r}."
        )


def _made(cls: type, arguments: Mapping[str, Any]) -> Learner:
    try:
        return cls(**arguments)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{cls.__name__} can't be made with these parameters: {error}") from error


def _changed(learner: Learner, changes: Mapping[str, Any]) -> Learner:
    """A twin with other parameters. It goes through the constructor, which checks them."""
    if isinstance(learner, SklLearner) or not changes:
        twin = copy(learner)
        if changes:
            twin.params = {**learner.params, **changes}
        return twin
    twin = _made(type(learner), {**_values(learner), **changes})
    for name, value in vars(learner).items():
        vars(twin).setdefault(name, value)
    twin.name = learner.name
    twin.use_default_preprocessors = learner.use_default_preprocessors
    if "preprocessors" not in changes:
        twin.preprocessors = learner.preprocessors
    return twin


def with_parameters(learner: Any, changes: Mapping[str, Any]) -> Learner:
    """A new learner from a class or a learner, and ``changes``.

    ``base_learner.confidence`` or ``base_learner__confidence`` changes a base learner.
    An unknown parameter, or a value of the wrong type, is refused.
    """
    learner = classifier_of(learner)
    cls = learner if isinstance(learner, type) else type(learner)
    known = _arguments(cls) if learner is cls else _values(learner)
    own: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = {}
    for path, value in changes.items():
        name, _, rest = path.replace("__", ".").partition(".")
        if name not in known:
            raise InputError(
                f"{cls.__name__} has no parameter '{name}'. It has {quoted(known, 30) or 'none'}."
            )
        if rest:
            nested.setdefault(name, {})[rest] = value
        else:
            own[name] = value
    for name, value in own.items():
        if isinstance(value, type) and is_learner(value):
            own[name] = with_parameters(value, nested.pop(name, {}))
    for name, inner in nested.items():
        base = own.get(name, None if learner is cls else known[name])
        if not is_learner(base):
            raise InputError(
                f"{quoted(f'{name}.{rest}' for rest in inner)} can't be set, since the "
                f"'{name}' of {cls.__name__} is not a learner. Give it one."
            )
        own[name] = with_parameters(base, inner)
    for name, value in own.items():
        _check_type(cls, name, value)
    return _made(cls, own) if learner is cls else _changed(learner, own)
