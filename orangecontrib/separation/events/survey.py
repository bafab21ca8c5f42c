"""What a scan must find out about columns before they can become variables."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from Orange.data import Variable

from .conversion import MOST_CATEGORIES, variable_for
from .roles import is_text


class Survey:
    """Gathers the categories of text, and the extremes of metas that may be large integers."""

    def __init__(self, schema: pa.Schema, features: Sequence[str], metas: Sequence[str]) -> None:
        self._schema = schema
        self._values: dict[str, set[Any]] = {
            name: set()
            for name in (*features, *metas)
            if is_text(kind := schema.field(name).type)
            or (name in metas and kind in (pa.int64(), pa.uint64()))
        }
        self.columns = list(self._values)

    def add(self, batch: pa.RecordBatch) -> None:
        """Look at some more rows."""
        for name, values in self._values.items():
            column = batch.column(name)
            if not is_text(column.type):
                extremes = {*values, *pc.min_max(column).as_py().values()} - {None}
                self._values[name] = {min(extremes), max(extremes)} if extremes else set()
            elif len(values) <= MOST_CATEGORIES:
                values.update(pc.unique(column).drop_null()[: MOST_CATEGORIES + 1].to_pylist())

    def variable(self, name: str) -> Variable:
        """The variable that suits all rows seen."""
        return variable_for(name, self._schema.field(name).type, self._values.get(name))
