"""Between Arrow's columns and Orange's tables."""

from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    Variable,
)
from Orange.misc.collections import natural_sorted

from ..core.errors import InputError, quoted
from ..core.threads import parallel_ranges
from .groups import GROUP
from .names import match_columns

MOST_CATEGORIES = 100
LARGEST_EXACT = 2**53
"""Beyond this, neighbouring integers are the same float."""

Column: TypeAlias = pa.Array | pa.ChunkedArray
Columns: TypeAlias = pa.Table | pa.RecordBatch

_VALUES_PER_BLOCK = 1 << 16
_TRUTHS = {"false": 0.0, "true": 1.0}


def variable_for(name: str, arrow_type: pa.DataType, values: Any = None) -> Variable:
    """The variable for a column.

    ``values`` is the column, or its distinct values, or for integers its extremes. Text with
    few values is categorical. Integers that a float would round are text, which is exact.
    """
    if pa.types.is_dictionary(arrow_type):
        arrow_type = arrow_type.value_type
    if values is not None and not isinstance(values, Column):
        values = pa.array(list(values), arrow_type)
    if pa.types.is_boolean(arrow_type):
        return DiscreteVariable(name, ("False", "True"))
    if pa.types.is_timestamp(arrow_type) or pa.types.is_date(arrow_type):
        return TimeVariable(name, have_date=1, have_time=int(pa.types.is_timestamp(arrow_type)))
    if pa.types.is_integer(arrow_type):
        extremes = [] if values is None else pc.min_max(decoded(values)).as_py().values()
        if any(abs(extreme or 0) > LARGEST_EXACT for extreme in extremes):
            return StringVariable(name)
        return ContinuousVariable(name, number_of_decimals=0)
    if is_number(arrow_type):
        return ContinuousVariable(name)
    if values is not None:
        for part in (values[: 50 * MOST_CATEGORIES], values):
            distinct = pc.unique(decoded(part)).drop_null()
            if len(distinct) > MOST_CATEGORIES:
                return StringVariable(name)
        if categories := set(map(str, distinct.to_pylist())) - {""}:
            return DiscreteVariable(name, natural_sorted(sorted(categories)))
    return StringVariable(name)


def to_table(columns: Columns, domain: Domain) -> Table:
    """The rows as a table of ``domain``. Columns are found by name and categories by value.

    A lacking column is an error. As everywhere in Orange, a category that the variable does
    not have and an infinite number become missing values.
    """
    wanted = [variable.name for variable in (*domain.variables, *domain.metas)]
    names = match_columns(wanted, columns.schema.names)
    if missing := [name for name in wanted if name not in names]:
        raise InputError(f"The events lack the column {quoted(missing)}.")

    def values(variable: Variable) -> np.ndarray:
        return _values(columns.column(names[variable.name]), variable)

    X, Y = (
        _matrix([values(variable) for variable in part], len(columns))
        for part in (domain.attributes, domain.class_vars)
    )
    metas = np.empty((len(columns), len(domain.metas)), object)
    for position, variable in enumerate(domain.metas):
        metas[:, position] = values(variable)
    return Table.from_numpy(domain, X, Y, metas)


def whole_table(columns: pa.Table) -> Table:
    """A table with the variables and roles that suit the columns and their Orange header."""
    roles: dict[str, list[Variable]] = {"feature": [], "class": [], "meta": [], "weight": []}
    for field, column in zip(columns.schema, columns.columns, strict=True):
        marks = {key.decode(): value.decode() for key, value in (field.metadata or {}).items()}
        variable = _marked_variable(field, column, marks)
        role = marks.get("role", "meta" if variable.is_time else "feature")
        roles["meta" if variable.is_string else role].append(variable)
    if not roles["class"]:
        labels = [v for v in roles["feature"] if v.is_discrete and v.name.lower() == "class"]
        roles["class"] = labels[:1]
        roles["feature"] = [v for v in roles["feature"] if v not in roles["class"]]
    metas = roles["meta"] + roles["weight"][1:]
    data = to_table(columns, Domain(roles["feature"], roles["class"], metas))
    for weight in roles["weight"][:1]:
        with data.unlocked_reference():
            data.W = np.array(_values(columns.column(weight.name), weight), float)
    return data


def _marked_variable(field: pa.Field, column: Column, marks: dict[str, str]) -> Variable:
    if marks.get("kind") == "text":
        variable = StringVariable(field.name)
    elif marks.get("kind") == "category":
        listed = marks["values"].split("\n") if "values" in marks else []
        found = natural_sorted(sorted(pc.unique(column).drop_null().to_pylist()))
        variable = DiscreteVariable(field.name, list(dict.fromkeys([*listed, *found])))
    else:
        variable = variable_for(field.name, field.type, column)
    if GROUP in marks:
        variable.attributes[GROUP] = True
    return variable


def to_arrow(data: Table) -> pa.Table:
    """Features, targets and metas as Arrow columns, with null for what is missing."""
    columns = {}
    for variable in (*data.domain.variables, *data.domain.metas):
        values = data.get_column(variable)
        if variable.is_string:
            text = [value if isinstance(value, str) and value else None for value in values]
            columns[variable.name] = pa.array(text, pa.string())
            continue
        column = pa.array(np.asarray(values, float), from_pandas=True)
        if variable.is_discrete:
            column = pa.array(variable.values, pa.string()).take(column.cast(pa.int32()))
        elif variable.is_time:
            column = pc.round(pc.multiply(column, 1e6)).cast(pa.int64()).cast(pa.timestamp("us"))
        columns[variable.name] = column
    return pa.table(columns)


def is_number(kind: pa.DataType) -> bool:
    """Whether a column can be read as numbers: truth values and empty ones can."""
    types = pa.types
    tests = (types.is_floating, types.is_integer, types.is_decimal, types.is_boolean, types.is_null)
    return any(test(kind) for test in tests)


def decoded(column: Column) -> Column:
    """The column's values, if it holds a dictionary of them."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def _values(column: Column, variable: Variable) -> np.ndarray:
    column = decoded(column)
    if variable.is_string:
        return column.cast(pa.string()).fill_null("").to_numpy(zero_copy_only=False)
    if variable.is_discrete:
        return _category_numbers(column, variable)
    try:
        if variable.is_time and not is_number(column.type):
            microseconds = column.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
            return microseconds.to_numpy(zero_copy_only=False) / 1e6
        if column.type != pa.float32():
            column = column.cast(pa.float64(), safe=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        needed = "times" if variable.is_time else "numbers"
        raise InputError(f"The column '{variable.name}' should hold {needed}. {error}") from None
    return column.to_numpy(zero_copy_only=False)


def _category_numbers(column: Column, variable: DiscreteVariable) -> np.ndarray:
    """Numbers and truth values match by what they mean: 1, 1.0 and true are one category."""
    numbers: dict[Any, int] = {}
    for number, value in enumerate(variable.values):
        numbers[value] = number
        with suppress(ValueError):
            numbers.setdefault(_meaning(value), number)

    def number_of(value: Any) -> float:
        if isinstance(value, str) and value not in numbers:
            with suppress(ValueError):
                value = _meaning(value)
        return numbers.get(value, numbers.get(str(value), np.nan))

    distinct = pc.unique(column).drop_null()
    lookup = np.array([*map(number_of, distinct.to_pylist()), np.nan])
    if not len(distinct):
        return np.full(len(column), np.nan)
    return lookup[pc.index_in(column, distinct).fill_null(-1).to_numpy(zero_copy_only=False)]


def _meaning(text: str) -> float:
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _matrix(columns: list[np.ndarray], n_rows: int) -> np.ndarray:
    """Columns side by side, copied in blocks of rows that stay in the cache."""
    matrix = np.empty((n_rows, len(columns)))
    step = max(1024, _VALUES_PER_BLOCK // max(1, len(columns)))

    def fill(start: int, stop: int) -> None:
        for low in range(start, stop, step):
            rows = slice(low, min(low + step, stop))
            block = matrix[rows]
            for position, column in enumerate(columns):
                block[:, position] = column[rows]

    parallel_ranges(fill, n_rows, least=20 * step)
    return matrix
