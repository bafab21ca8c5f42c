"""What the Event Source widget does in the background."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from Orange.data import Table

from ...core.progress import part_of
from ...events.backends.base import Backend
from ...events.backends.opening import tables_at
from ...events.column_roles import keywords_for, role_by_name
from ...events.event_sets import event_set_names
from ...events.index import PARTS, TEST, VALIDATION
from ...events.roles import Roles, assign_roles, is_text, keys_to_try, likely_target
from ...events.source import EventSource
from .job import Job


@dataclass
class Column:
    """A line of the widget's list of columns."""

    name: str
    kind: str
    role: str
    remark: str


@dataclass
class Request:
    """``roles`` and ``keywords`` override the settings of ``source``.

    ``last`` is the widget's last output, whose scan and converted file may serve again.
    """

    source: EventSource
    is_input: bool
    roles: dict[str, str]
    keywords: dict[str, Any]
    password: str | None
    sample_size: int
    seed: int
    equal_shares: bool
    held_out_limit: int
    last: EventSource | None
    new_set: tuple[str, str] | None


@dataclass
class Found:
    """What is known before the scan, and stays on view if the scan fails."""

    tables: list[str]
    table: str | None = None
    columns: list[Column] = field(default_factory=list)


@dataclass
class Result:
    """``counts`` has each class's training, validation and test events."""

    source: EventSource
    sample: Table
    validation: Table
    test: Table
    columns: list[Column]
    counts: dict[str, list[int]]
    event_sets: list[str] | None
    warnings: list[str]
    remarks: list[str]


def _columns(backend: Backend, roles: Roles) -> list[Column]:
    def kind(type_: pa.DataType) -> str:
        return "text" if is_text(type_) else "time" if pa.types.is_temporal(type_) else "number"

    remarks = roles.left_out | dict.fromkeys(backend.unusable, "missing in a class")
    return [
        Column(name, kind(backend.schema.field(name).type), role, remarks.get(name, ""))
        for name, role in role_by_name(backend, roles).items()
    ]


def _choose(request: Request, job: Job) -> EventSource:
    """Show the tables and columns, and return the source that is asked for."""
    source, settings = request.source, request.source.settings
    tables = [] if request.is_input else tables_at(settings.location, request.password)
    job.show(Found(tables))
    backend = source.backend()
    guessed = {} if request.is_input else {"target": likely_target(backend)}
    if request.last is None:  # so that the user can mend roles that turn out to be wrong
        plain = source.with_settings(**guessed).settings.spelt_as(backend.schema.names)
        columns = _columns(backend, assign_roles(backend, plain, keys_to_try(backend, plain)[0]))
        for column in columns:
            column.role = request.roles.get(column.name, column.role)
        job.show(Found(tables, backend.table, columns))
    else:
        job.show(Found(tables, backend.table))
    chosen = source.with_settings(**guessed | keywords_for(request.roles) | request.keywords)
    scanned = (
        known for known in (request.last, source) if known and known.settings == chosen.settings
    )
    return next(scanned, chosen)


def open_source(request: Request, job: Job) -> Result:
    """Scan the source and draw the three tables."""
    source = _choose(request, job).prepare(part_of(job, 0, 0.7))
    if request.new_set:
        source.save_event_set(*request.new_set)
    opened = source.opened(part_of(job, 0.7, 0.7))
    remarks = [*opened.roles.notes]
    warnings = [note for note in opened.notes if note not in remarks]
    if request.password:
        from ...events.passwords import save_password

        if not save_password(source.settings.location, request.password):
            warnings.append("There is no keyring to keep the password. You will be asked again.")

    job(0.7, "Drawing")
    size = min(request.sample_size, source.largest_sample(request.equal_shares))
    sample = source.sample(size, request.seed, equal_shares=request.equal_shares)
    if size < request.sample_size:
        remarks.append(f"The Sample has {size:,} events: there are no more to draw.")
    job(0.8, "Drawing")
    validation = source.validation_set(request.held_out_limit)
    job(0.9, "Drawing")
    test = source.test_set(request.held_out_limit)
    sizes = [[len(members) for members in opened.members(part)] for part in PARTS]
    for name, data, part in (("Validation", validation, VALIDATION), ("Test", test, TEST)):
        if len(data) < sum(sizes[part]):
            remarks.append(
                f"{name} Data has {len(data):,} of {sum(sizes[part]):,} held-out events."
            )
    counts = {label: [*row] for label, *row in zip(opened.labels, *sizes, strict=True)}
    backend = opened.backend
    sets = event_set_names(backend.name) if backend.is_store else None
    columns = _columns(backend, opened.roles)
    return Result(source, sample, validation, test, columns, counts, sets, warnings, remarks)
