"""Lets Orange's File widget read ROOT, HDF5 and Parquet. Defining a reader registers it."""

from functools import cached_property

from Orange.data import Table
from Orange.data.io import FileFormat

from ..core.errors import InputError
from ..events.file_types import EXTENSIONS
from ..events.table_names import table_choices


class _EventReader:
    """A file's tables, and patterns that stack them, are its sheets."""

    filename: str
    sheet: str | None

    @cached_property
    def sheets(self) -> list[str]:
        from ..events.reading import list_tables

        try:
            return table_choices(list_tables(self.filename))
        except InputError:
            return []  # The widget hides the cause of an error here, but shows that of ``read``.

    def read(self) -> Table:
        from ..events.reading import read_events

        return read_events(self.filename, self.sheet or next(iter(self.sheets), None))


class RootReader(_EventReader, FileFormat):
    """TTree and RNTuple."""

    EXTENSIONS = EXTENSIONS["ROOT"]
    DESCRIPTION = "ROOT events"


class Hdf5Reader(_EventReader, FileFormat):
    """Yields to another add-on that claims an extension; the widget still offers it as a type."""

    EXTENSIONS = EXTENSIONS["HDF5"]
    DESCRIPTION = "HDF5 events"
    PRIORITY = FileFormat.PRIORITY + 1


class ParquetReader(_EventReader, FileFormat):
    """Apache Parquet."""

    EXTENSIONS = EXTENSIONS["Parquet"]
    DESCRIPTION = "Parquet events"


# Orange caches its readers by extension as soon as anybody has read a file.
type(FileFormat)._ext_to_attr_if_attr2.cache_clear()
