"""How models and their parts are saved."""

from typing import Any, ClassVar

from .errors import InputError

PUBLIC_MODULE = "orangecontrib.separation"
FORMAT_VERSION = 1


def check_format(what: str, found: int, known: int) -> None:
    """Refuse something that a later release wrote."""
    if found > known:
        raise InputError(
            f"This {what} was saved by a newer version of Orange3-Separation "
            f"(format {found}; this version reads up to {known}). Upgrade the add-on to open it."
        )


class Stored:
    """Pickles with a format version, and under its public name if an ``EXPORTS`` lists it.

    The attributes named in ``transient`` hold within one process and are restored as None.
    """

    transient: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        from .. import __all__ as public_names

        if cls.__module__.startswith(PUBLIC_MODULE) and cls.__name__ in public_names:
            cls.__module__ = PUBLIC_MODULE

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), **dict.fromkeys(self.transient), "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        check_format("model", state.pop("format_version"), FORMAT_VERSION)
        vars(self).update(state)
