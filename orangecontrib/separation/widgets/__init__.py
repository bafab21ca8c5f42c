"""The canvas category. Widgets hold settings and controls, and call the learners."""

from importlib.resources import files

NAME = "Separation"
DESCRIPTION = "Separate signal from background"
BACKGROUND = "#D5CCF5"
ICON = str(files("orangecontrib.separation.icons") / "category.svg")
PRIORITY = 100
