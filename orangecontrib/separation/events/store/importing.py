"""Imports files per class into a store."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ...core.errors import InputError, warn
from ...core.progress import Progress, part_of, silent
from ..file_types import AnyPath, event_files
from .catalogue import imported_tables
from .connection import DiskFull, connect, explained
from .summary import StoreSummary

Files = Mapping[str, AnyPath | Iterable[AnyPath]]
TableChoice = str | Mapping[str, str | None] | None

_PROBLEMS_SHOWN = 5


def import_events(
    store: AnyPath, files: Files, table: TableChoice = None, *, progress: Progress = silent
) -> StoreSummary:
    """Add files and folders, listed per class, to a store, which is created if need be.

    ``table`` is the name or pattern of the tables to read from ROOT and HDF5 files, or a
    dict with one per class. A file goes in whole or not at all, and only once. If some files
    can't be imported, the others still are, and then an error names each of those.
    """
    summary = import_quietly(store, files, table, progress)
    warn(summary.notes)
    return summary


def import_quietly(
    store: AnyPath, files: Files, table: TableChoice, progress: Progress
) -> StoreSummary:
    """``import_events`` for callers who show the summary's notes themselves."""
    from .appending import Appender

    labelled = labelled_files(files)
    store = Path(store).expanduser().resolve()
    if any(path == store for _, path in labelled):
        raise InputError(f"'{store}' is one of the files to import. Give the store another name.")
    sizes = [path.stat().st_size + 1 for _, path in labelled]
    total, done, problems = sum(sizes), 0, []
    with connect(store, create=True) as connection:
        appender = Appender(connection, StoreSummary(store, imported_tables(connection)))
        for (label, path), size in zip(labelled, sizes, strict=True):
            choice = table.get(label) if isinstance(table, Mapping) else table
            step = part_of(progress, done / total, (done + size) / total)
            done += size
            try:
                with explained(store):
                    appender.add(path, str(label), choice, step)
            except DiskFull:
                raise
            except InputError as error:
                problems.append(str(error))
    if problems:
        raise InputError(_listed(problems, len(labelled)))
    progress(1.0)
    return appender.summary


def labelled_files(files: Files) -> list[tuple[str, Path]]:
    """Each file with its class, in the order of import."""
    if not isinstance(files, Mapping) or not files:
        raise InputError('Give files per class, like {"gamma": [paths], "hadron": [paths]}.')
    labelled = []
    for label, paths in files.items():
        if not str(label).strip():
            raise InputError("Give each class a name.")
        if not (found := event_files(paths)):
            raise InputError(f"The class '{label}' has no files.")
        labelled += [(label, path.resolve()) for path in found]
    return list(dict.fromkeys(labelled))


def _listed(problems: list[str], n_files: int) -> str:
    if n_files == 1:
        return problems[0]
    others = " The others are in the store." if len(problems) < n_files else ""
    more = len(problems) - _PROBLEMS_SHOWN
    return "\n".join(
        [
            f"{len(problems):,} of {n_files:,} files can't be imported.{others}",
            *problems[:_PROBLEMS_SHOWN],
            *([f"And {more:,} more."] if more > 0 else []),
        ]
    )
