"""Which files hold events. This module loads no reader."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from ..core.errors import InputError

AnyPath = str | PathLike[str]

EXTENSIONS = {
    "ROOT": (".root",),
    "HDF5": (".h5", ".hdf5", ".hdf", ".hd5"),
    "Parquet": (".parquet", ".pq", ".parq"),
    "CSV": tuple(e + z for e in (".csv", ".tsv", ".tab") for z in ("", ".gz", ".bz2", ".zst")),
}
_OTHER_TEXT = (".txt", ".dat", ".data")  # read when named, but a folder's are rarely events
_SIGNATURES = {b"root\0": "ROOT", b"\x89HDF\r\n": "HDF5", b"PAR1\x15": "Parquet"}


def _by_extension(path: Path) -> str | None:
    name = path.name.lower()
    return next((kind for kind, endings in EXTENSIONS.items() if name.endswith(endings)), None)


def format_of(path: Path) -> str:
    """A key of ``EXTENSIONS``, from the file's first bytes or else from its name."""
    if path.is_dir():
        raise InputError(f"'{path}' is a folder. Choose a file in it.")
    if not path.is_file():
        raise InputError(f"The file '{path}' does not exist.")
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise InputError(f"'{path}' can't be opened: {error.strerror}.") from error
    if not start:
        raise InputError(f"'{path}' is empty.")
    signed = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
    kind = next(signed, None) or _by_extension(path)
    if kind is None and path.suffix.lower() not in _OTHER_TEXT:
        raise InputError(f"'{path}' is not a ROOT, HDF5, Parquet or CSV file.")
    return kind or "CSV"


def event_files(paths: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """The files that are named, and the event files in and below the folders that are named."""
    found: list[Path] = []
    for given in [paths] if isinstance(paths, str | PathLike) else paths:
        path = Path(given).expanduser()
        if path.is_dir():
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if _by_extension(file)
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
                and not file.is_dir()
            ]
        elif path.exists():
            inside = [path]
        else:  # Windows' shells leave patterns to the program
            inside = sorted(path.parent.glob(path.name)) if "**" not in path.name else []
        if not inside and path.is_dir():
            raise InputError(f"The folder '{path}' has no ROOT, HDF5, Parquet or CSV file.")
        if not inside:
            raise InputError(f"The file '{path}' does not exist.")
        found += inside
    return found
