"""What a store holds, for people."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ..file_types import AnyPath
from ..names import column_notes
from .catalogue import ImportedTable, imported_tables, unusable_in
from .connection import connect


@dataclass
class StoreSummary:
    """The contents of a store, and what the import that gave this summary did."""

    path: Path
    tables: list[ImportedTable]
    added: dict[Path, int] = field(default_factory=dict)
    """The number of events that each file added."""
    repeated: dict[Path, Path] = field(default_factory=dict)
    """The files that were in the store already, and the paths under which they went in."""

    @property
    def class_counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for table in self.tables:
            counts[table.label] += table.n_events
        return dict(counts)

    def file_count(self, label: str) -> int:
        return len({table.digest for table in self.tables if table.label == label})

    @property
    def skipped(self) -> dict[str, str]:
        """The columns that are not in the store, and why."""
        return {name: why for table in self.tables for name, why in table.skipped.items()}

    @property
    def unusable(self) -> dict[str, str]:
        """The columns that are in the store but can't be features, and why."""
        return unusable_in(self.tables)

    @property
    def incomplete(self) -> dict[str, str]:
        """The usable columns that only some of the files have."""
        having: dict[str, set[str]] = {}
        tables = [table for table in self.tables if table.n_events]
        for table in tables:
            for name in table.columns.values():
                having.setdefault(name, set()).add(table.digest)
        files, unusable = len({table.digest for table in tables}), self.unusable
        return {
            name: f"is lacking in {files - len(digests):,} of {files:,} files"
            for name, digests in having.items()
            if len(digests) < files and name not in unusable
        }

    @property
    def remarks(self) -> list[str]:
        """What there is to say about single files."""
        copies = [
            f"'{path}' added nothing: it is a copy of '{first}'."
            for path, first in self.repeated.items()
            if path != first
        ]
        return [*dict.fromkeys(note for table in self.tables for note in table.notes), *copies]

    @property
    def notes(self) -> list[str]:
        """Everything that the user should know, in sentences."""
        return [
            *column_notes("Skipped", self.skipped),
            *column_notes("Imported, but not as features", self.unusable),
            *column_notes("Partly missing", self.incomplete),
            *self.remarks,
        ]

    def __str__(self) -> str:
        lines = []
        if self.added:
            lines.append(
                f"Imported {sum(self.added.values()):,} events from {_files(len(self.added))}."
            )
        if self.repeated:
            lines.append(f"Already in the store: {_files(len(self.repeated))}.")
        for label, count in self.class_counts.items():
            lines.append(
                f"Class '{label}': {count:,} events from {_files(self.file_count(label))}."
            )
        return "\n".join([*lines, *self.notes])


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"


def summarize_store(path: AnyPath) -> StoreSummary:
    """Look into a store without changing it."""
    with connect(path) as connection:
        return StoreSummary(Path(path), imported_tables(connection))
