"""The one way in which kernels are compiled.

Kernels are serial and release the GIL; ``threads`` runs them side by side. numba's own
``parallel=True`` would abort the process when two widgets fit at once. numba keeps the
machine code beside the source or, where that is read-only, in the user's cache folder.
"""

from collections.abc import Callable
from typing import Any

import numba

# No flag here lets the compiler reorder a sum or assume that NaN is absent.
_ARITHMETIC = {"contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=_ARITHMETIC)(function)


def subkernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call, which spares compiling a Python wrapper."""
    return numba.njit(
        error_model="numpy", fastmath=_ARITHMETIC, no_cpython_wrapper=True, no_cfunc_wrapper=True
    )(function)
