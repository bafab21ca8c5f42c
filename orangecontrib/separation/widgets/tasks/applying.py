"""What Apply Threshold does in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from Orange.data import Table

from ...events.source import EventSource
from ...learners.cuts.applying import judge_source, judge_table
from ...learners.cuts.verdicts import Judge
from .job import Job


class Done(NamedTuple):
    """``tables`` holds all rows and the selected ones, if they were asked for."""

    judge: Judge
    tables: tuple[Table | None, Table | None] | None = None
    written: Path | None = None


@dataclass(frozen=True)
class Applying:
    """The widget's events, and what finds the judge for rows like them."""

    judge_for: Callable[[Table], Judge]
    data: Table | None
    source: Any

    def tables(self, job: Job) -> Done:
        """Judge the table, or else the source."""
        if self.data is not None:
            judge = self.judge_for(self.data)
            return Done(judge, judge_table(judge, self.data, job))
        judge = self.judge_for(_first_rows(self.source))
        return Done(judge, judge_source(judge, self.source, job))

    def write(self, path: Path, tables_too: bool, job: Job) -> Done:
        """Stream the source into a file."""
        from ...learners.cuts.streaming import write_judged_source

        judge = self.judge_for(_first_rows(self.source))
        write_judged_source(judge, self.source, path, job)
        return Done(judge, self.tables(job).tables if tables_too else None, path)


def _first_rows(source: EventSource) -> Table:
    return next(source.chunks(), Table.from_domain(source.domain))
