"""Takes the plain values out of a pickle without running it.

pandas pickles column names and text into HDF5 files, and unpickling those as pandas does
would let a file run any code.
"""

import io
import pickle
from typing import Any


class Inert:
    """Stands in for every class and function that a pickle names. It only keeps its state."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return type("Inert", (Inert,), {})  # a class each, since a pickle can alter it


def plain_values(pickled: bytes) -> Any:
    """The lists, dicts, numbers and text in a pickle, with an ``Inert`` for anything else."""
    return _Unpickler(io.BytesIO(pickled), encoding="utf-8", errors="replace").load()
