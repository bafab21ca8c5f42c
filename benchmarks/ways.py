"""What a case of the breadth benchmark is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from Orange.data import Table, table_to_frame

import orangecontrib.separation as separation


@dataclass
class Events:
    """Simulated showers in several forms, and a temporary folder."""

    rows: int
    folder: Path

    @cached_property
    def table(self) -> Table:
        return separation.simulate_showers(self.rows, 0)

    @cached_property
    def frame(self) -> pd.DataFrame:
        frame = table_to_frame(self.table, include_metas=True)
        return frame.astype({"class": str, "zenith": float}).reset_index(drop=True)

    @cached_property
    def parquet(self) -> Path:
        path = self.folder / "showers.parquet"
        self.frame.to_parquet(path)
        return path

    @cached_property
    def pickled(self) -> Path:
        """The table as the File widget loads it, with its target and metas."""
        path = self.folder / "showers.pkl"
        self.table.save(str(path))
        return path


@dataclass
class Wired:
    """A widget by its name on the canvas, with (input name, value) pairs and settings.

    It is timed from the arrival of its inputs, or from its creation if it has none, until it is
    idle. ``start`` then does what a user would, such as pressing a button.
    """

    name: str
    inputs: Sequence[tuple[str, Any]] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    start: Callable[[Any], object] | None = None


@dataclass
class Ways:
    """One job, done the obvious way with another library and in each of ours.

    ``command`` holds the arguments of ``orange-separation``, and ``script`` the Python source
    that does its job the obvious way. Both are timed as new processes. Without a command, a
    widget whose only input is ``Events.table`` is run as a workflow.
    """

    obvious: Callable[[], object]
    obvious_name: str
    python: Callable[[], object] | None = None
    widget: Wired | None = None
    command: Sequence[str | Path] | None = None
    script: str | None = None
