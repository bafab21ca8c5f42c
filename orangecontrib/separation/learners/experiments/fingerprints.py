"""Digests of data and learners that are equal across processes, and only for equal content.

A ``repr`` leaves settings out, and a pickle changes with caches, row ids and the order of sets.
"""

import copyreg
import hashlib
import pickle
import uuid
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np
import pandas as pd
from Orange.base import Learner
from Orange.data import Domain, Table, Variable

from ...events.groups import GROUP

_PLAIN = (NoneType, bool, int, float, complex, str, bytes)
# A learner's name and executor change no score, and a Fitter fills its cache on first use.
_IGNORED = {"name", "executor", "_Learner__name", "_Fitter__learners"}


def fingerprint(*things: Any) -> str:
    """Something whose content can't be read gets a new digest each time, and never matches."""
    return _digest(things, ()).hex()


def _digest(thing: Any, path: tuple[int, ...]) -> bytes:
    if type(thing) in _PLAIN:
        content = repr(thing).encode()
    elif id(thing) in path:
        content = b"cycle %d" % path.index(id(thing))
    elif isinstance(thing, np.ndarray) and thing.dtype != object:
        values = hashlib.sha256(np.ascontiguousarray(thing).reshape(-1).view(np.uint8).data)
        content = f"{thing.dtype}{thing.shape}".encode() + values.digest()
    else:
        unordered = isinstance(thing, dict | set | frozenset)
        digests = [_digest(part, (*path, id(thing))) for part in _parts(thing)]
        content = type(thing).__name__.encode() + b"".join(
            sorted(digests) if unordered else digests
        )
    return hashlib.sha256(content).digest()


def _parts(thing: Any) -> Iterator[Any]:
    """What makes up a thing."""
    if isinstance(thing, dict):
        yield from thing.items()
    elif isinstance(thing, list | tuple | set | frozenset):
        yield from thing
    elif isinstance(thing, type | FunctionType | BuiltinFunctionType | ModuleType | CodeType):
        yield from _code_parts(thing)
    elif isinstance(thing, Table):
        yield from (thing.domain, thing.X, thing.Y, thing.W)
        yield from (_meta_values(thing, meta) for meta in thing.domain.metas)
    elif isinstance(thing, Domain):
        yield from (thing.attributes, thing.class_vars, thing.metas)
    elif isinstance(thing, Variable):
        yield from (thing.name, getattr(thing, "values", None), thing.attributes.get(GROUP))
        yield thing.compute_value
    elif isinstance(thing, Learner):
        yield type(thing)
        state = {name: value for name, value in vars(thing).items() if name not in _IGNORED}
        yield state | {"preprocessors": tuple(thing.preprocessors or ())}
    elif callable(getattr(thing, "fingerprint", None)):
        yield thing.fingerprint()
    else:
        yield from _pickled_parts(thing)


def _meta_values(data: Table, meta: Variable) -> np.ndarray:
    column = data.get_column(meta)
    return column if meta.is_primitive() else pd.util.hash_array(column, categorize=False)


def _pickled_parts(thing: Any) -> Iterator[Any]:
    try:
        reducer = copyreg.dispatch_table.get(type(thing))
        reduced = reducer(thing) if reducer else thing.__reduce_ex__(4)
    except (TypeError, pickle.PicklingError):
        yield uuid.uuid4().hex
        return
    for part in [reduced] if isinstance(reduced, str) else reduced:
        yield list(part) if isinstance(part, Iterator) else part


def _code_parts(thing: Any) -> Iterator[Any]:
    """Installed code goes by its name. A script's own is read, since it changes between runs."""
    if isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_consts, thing.co_names)
        return
    module = getattr(thing, "__module__", None)
    name = getattr(thing, "__qualname__", thing.__name__)
    yield from (module, name)
    if "<" not in name and module != "__main__":
        return
    if isinstance(thing, FunctionType):
        yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
        yield [cell.cell_contents for cell in thing.__closure__ or ()]
    elif isinstance(thing, type):
        yield thing.__bases__
        yield {
            key: getattr(value, "__code__", value)
            for key, value in vars(thing).items()
            if isinstance(value, FunctionType) or (type(value) in _PLAIN and key[0] != "_")
        }
