"""What the Import Events widget does in the background."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import InputError
from ...core.progress import part_of
from ...events.file_types import event_files, format_of
from ...events.source import EventSource
from ...events.store import StoreSummary, summarize_store
from ...events.store.cache import CachedImport
from ...events.store.importing import import_quietly
from ...events.table_names import table_choices
from .job import Job


@dataclass
class FileClass:
    """A class with its files and folders, and the table to read. Empty means the usual one."""

    name: str
    paths: list[Path] = field(default_factory=list)
    table: str = ""


@dataclass
class Result:
    """``waiting`` counts the listed files that are not in the store."""

    summary: StoreSummary | None = None
    source: EventSource | None = None
    waiting: int = 0
    warnings: list[str] = field(default_factory=list)


def run_import(
    classes: list[FileClass], store: Path | CachedImport, may_write: bool, job: Job
) -> Result:
    """Import the files; without ``may_write``, only open the store as it is."""
    job.show([_tables_of(listed) for listed in classes])
    files, tables = _per_class(classes)
    importing = part_of(job, 0, 0.9)
    if not (may_write and files):
        result = _look(store, files)
    elif isinstance(store, CachedImport):
        result = Result(store.load(files, tables, importing))
    else:
        result = Result(import_quietly(store, files, tables, importing))
    if result.summary:
        job.show(result.summary)
        source = result.source = EventSource(result.summary.path)
        opened = source.opened(part_of(job, 0.9, 1))
        result.warnings = [note for note in opened.notes if note not in opened.roles.notes]
    return result


def _tables_of(listed: FileClass) -> list[str]:
    """The choices that the class's first ROOT or HDF5 file offers. Errors come with the import."""
    from ...events.reading import list_tables

    with suppress(InputError):
        for path in event_files(listed.paths):
            if format_of(path) in ("ROOT", "HDF5"):
                return table_choices(list_tables(path))
    return []


def _per_class(classes: list[FileClass]) -> tuple[dict[str, list[Path]], dict[str, str | None]]:
    filled = [listed for listed in classes if listed.paths]
    names = [listed.name for listed in filled]
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"Two classes are named '{repeated[0]}'. Rename one, or join their files.")
    return {c.name: c.paths for c in filled}, {c.name: c.table or None for c in filled}


def _look(store: Path | CachedImport, files: dict[str, list[Path]]) -> Result:
    """A store is complete in itself, so listed files that are gone are no error here."""
    summary = summarize_store(store) if isinstance(store, Path) and store.exists() else None
    tables = summary.tables if summary else []
    known = {(table.label, Path(table.path).name, table.size) for table in tables}
    waiting = 0
    for label, paths in files.items():
        for given in paths:
            with suppress(InputError):
                for path in map(Path.resolve, event_files(given)):
                    waiting += (label, path.name, path.stat().st_size) not in known
    return Result(summary if tables else None, waiting=waiting)
