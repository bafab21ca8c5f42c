"""``orange-separation import``: files per class into an event store."""

from argparse import ArgumentParser, Namespace

from ..core.errors import InputError
from .progress_bar import progress_bar


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("store", metavar="STORE", help="the event store; created if need be")
    parser.add_argument(
        "--class",
        dest="classes",
        action="append",
        nargs="+",
        required=True,
        metavar=("NAME", "FILE"),
        help="a class, and its ROOT, HDF5, Parquet or CSV files, or folders of them",
    )
    parser.add_argument(
        "--table",
        help="the table to read from ROOT and HDF5 files, or a pattern like 'parameters/tel_*'",
    )
    parser.add_argument(
        "--class-table",
        dest="class_tables",
        action="append",
        nargs=2,
        default=[],
        metavar=("NAME", "TABLE"),
        help="the table for one class, where a file has a tree per class",
    )


def execute(args: Namespace) -> int:
    from ..events.store.importing import import_quietly

    files: dict[str, list[str]] = {}
    for label, *paths in args.classes:
        if not paths:
            raise InputError(f"'--class {label}' needs a class name and then at least one file.")
        files.setdefault(label, []).extend(paths)
    tables = dict.fromkeys(files, args.table) | dict(args.class_tables)
    if unknown := [label for label in tables if label not in files]:
        raise InputError(f"'--class-table {unknown[0]}' names a class that has no '--class'.")
    with progress_bar() as progress:
        summary = import_quietly(args.store, files, tables, progress)
    print(summary)
    return 0
