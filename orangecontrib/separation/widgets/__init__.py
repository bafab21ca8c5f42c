"""The canvas category. Widgets hold settings and controls, and call the learners."""

from importlib.resources import files
from typing import Any

NAME = "Separation"
DESCRIPTION = "Separate signal from background"
BACKGROUND = "#D5CCF5"
ICON = str(files("orangecontrib.separation.icons") / "category.svg")
PRIORITY = 100


def __getattr__(name: str) -> Any:
    """Orange reads ``WIDGET_HELP_PATH`` when F1 is first pressed; only then is the help made."""
    if name != "WIDGET_HELP_PATH":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .manual import help_index

    template = str(help_index()).replace("{", "{{").replace("}", "}}")
    return ((template, None),)
