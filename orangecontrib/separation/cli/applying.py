"""``orange-separation apply``: streams event files through a saved model."""

import argparse
import pickle
import sys
from pathlib import Path

from Orange.base import Model

from ..core.errors import InputError
from ..events.file_types import event_files
from ..learners.cuts.streaming import apply_to_files
from ..learners.cuts.writing import check_output
from .progress_bar import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the command's arguments."""
    parser.add_argument(
        "model",
        type=Path,
        metavar="MODEL",
        help="a file from Save Model; it is a pickle, so use only one from someone you trust",
    )
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="ROOT, HDF5, Parquet or CSV files, or folders"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="a .parquet or .csv file"
    )
    parser.add_argument("--table", help="the table to read in each file: a name or a pattern")
    parser.add_argument(
        "--signal", metavar="CLASS", help="the class to score, for a model without a cut"
    )


def _load_model(path: Path) -> Model:
    if not path.is_file():
        raise InputError(f"The model file '{path}' does not exist.")
    try:
        with path.open("rb") as file:
            model = pickle.load(file)
    except (InputError, OSError):
        raise
    except Exception as error:  # Unpickling fails with errors of any type.
        raise InputError(
            f"'{path}' can't be loaded as a model ({type(error).__name__}: {error}). "
            "Give a file from Save Model first, and the event files after it."
        ) from error
    if not isinstance(model, Model):
        raise InputError(f"'{path}' holds a {type(model).__name__}, not a model.")
    return model


def execute(args: argparse.Namespace) -> int:
    """Apply the model, and print what was selected and what was noticed."""
    files = event_files(args.files)
    check_output(args.output, [args.model, *files])
    model = _load_model(args.model)
    with progress_bar() as progress:
        tally = apply_to_files(
            model, files, args.output, table=args.table, signal=args.signal, progress=progress
        )
    for note in tally.notes:
        print("Warning:", note, file=sys.stderr)
    print(tally, f"Wrote '{args.output}'.")
    return 0
