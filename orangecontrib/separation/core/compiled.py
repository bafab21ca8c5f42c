"""The one way in which kernels are compiled.

Kernels are serial and release the GIL; ``threads`` runs them side by side. numba's own
``parallel=True`` would abort the process when two widgets fit at once. numba keeps the
machine code beside the source or, where that is read-only, in the user's cache folder.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

from .progress import compile_watchers

# No flag here lets the compiler reorder a sum or assume that NaN is absent.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "arcp", "nsz"},
    "no_cfunc_wrapper": True,
}


class _Announcer(event.Listener):
    """numba compiles one function at a time, and within it those that it calls."""

    depth = 0

    def on_start(self, event: Any) -> None:
        self._announce(event, 1)

    def on_end(self, event: Any) -> None:
        self._announce(event, -1)

    def _announce(self, event: Any, step: int) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            self.depth += step
            for watcher in compile_watchers:
                watcher(self.depth > 0)


event.register("numba:compile", _Announcer())


#: A number in a kernel. numba gives it a width, which Python's int and float don't tell.
Scalar = Any


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    return numba.njit(**_OPTIONS, cache=True, nogil=True)(function)


def subkernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, which spares compiling a Python wrapper."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return numba.njit(**options)(function)
