"""Separate signal from background in Orange.

Every public name loads on first use, so importing the package costs the canvas nothing.
Each area lists its names, with the module that defines them, in its ``EXPORTS``. Stored
classes pickle under these names: a name may move to another module but never disappears.
"""

from importlib import import_module
from typing import Any

_AREAS = (
    "core",
    "events",
    "learners.boosting",
    "learners.classic",
    "learners.cuts",
    "learners.binning",
    "learners.experiments",
)
_MODULES: dict[str, str] = {
    name: module
    for area in _AREAS
    for name, module in import_module(f"{__name__}.{area}").EXPORTS.items()
}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
