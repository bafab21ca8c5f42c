"""Evaluates row filters on batches, so that one means the same wherever the events come from.

As in SQL, a comparison with a missing value is unknown, and an unknown row doesn't pass.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..core.errors import InputError, quoted
from .conversion import decoded, is_number
from .filter_syntax import Node, Parser, quote_value
from .names import match_columns

_LOGIC = {"and": pc.and_kleene, "or": pc.or_kleene}
_COMPARISONS = {
    "=": pc.equal,
    "!=": pc.not_equal,
    "<": pc.less,
    "<=": pc.less_equal,
    ">": pc.greater,
    ">=": pc.greater_equal,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.fmod,
    "^": np.power,
}
_FUNCTIONS: dict[str, np.ufunc] = {
    **{f"{name}()": getattr(np, name) for name in ("abs", "sqrt", "exp", "log10", "pow", "floor")},
    **{f"{name}()": getattr(np, name) for name in ("sin", "cos", "tan", "radians", "degrees")},
    **{"ln()": np.log, "power()": np.power, "ceil()": np.ceil},
}
_parsed = lru_cache(maxsize=16)(Parser)


def filter_columns(row_filter: str | None, names: Sequence[str] | None = None) -> list[str]:
    """The columns that a filter reads: as it spells them, or as they are among ``names``."""
    if not (row_filter and row_filter.strip()):
        return []
    spelt = [token.text for token in _parsed(row_filter).columns]
    return list(dict.fromkeys(spelt if names is None else (_resolve(n, names) for n in spelt)))


def with_missing(row_filter: str, missing: Sequence[float]) -> str:
    """The filter that takes these numbers for missing values, on data that still has them."""
    if missing:
        numbers = ", ".join(map(quote_value, missing))
        for token in reversed(_parsed(row_filter).columns):
            before, name = row_filter[: token.start], row_filter[token.start : token.end]
            row_filter = f"{before}nullif({name}, {numbers}){row_filter[token.end :]}"
    return row_filter


def passes_filter(row_filter: str | None, batch: pa.RecordBatch | pa.Table) -> np.ndarray:
    """A mask of the rows that pass. All pass an empty filter."""
    if not (row_filter and row_filter.strip()):
        return np.ones(batch.num_rows, bool)
    try:
        with np.errstate(all="ignore"):
            passed = pc.fill_null(_truth(_evaluate(_parsed(row_filter).tree, batch)), False)
    except (pa.ArrowException, RecursionError) as error:
        raise InputError(f"The filter can't be evaluated on these columns: {error}") from None
    return np.broadcast_to(_numpy(passed), batch.num_rows).copy()


def _resolve(name: str, names: Sequence[str]) -> str:
    matches = match_columns([name], names)
    if not matches:
        raise InputError(
            f"The filter names the column '{name}', which the events lack. "
            "Put text in 'single quotes', and names with spaces in \"double quotes\"."
        )
    return matches[name]


def _evaluate(node: Node, batch: pa.RecordBatch | pa.Table) -> Any:
    operator, *operands = node
    if operator == "value":
        large = isinstance(operands[0], int) and operands[0] >= 2**63
        return pa.scalar(operands[0], pa.uint64() if large else None)
    if operator == "column":
        return _plain(batch.column(_resolve(operands[0], batch.schema.names)))
    values = (_evaluate(operand, batch) for operand in operands)
    if operator in _LOGIC:
        return reduce(_LOGIC[operator], map(_truth, values))
    if operator in _ARITHMETIC:
        return _arrow(reduce(_ARITHMETIC[operator], map(_number, values)))
    if operator in _FUNCTIONS and len(operands) == _FUNCTIONS[operator].nin:
        return _arrow(_FUNCTIONS[operator](*map(_number, values)))
    first = next(values)
    if operator in _COMPARISONS:
        return _compare(operator, first, next(values))
    if operator == "not":
        return pc.invert(_truth(first))
    if operator == "is null":
        return pc.is_null(first)
    if operator == "like":
        return pc.match_like(first, _pattern(next(values)))
    if operator == "in":
        return _is_in(first, list(values))
    if operator == "nullif()" and len(operands) > 1:
        if not is_number(first.type):
            return first
        return pc.if_else(_is_in(first, list(values)), pa.scalar(None, first.type), first)
    raise InputError(
        f"The filter has no function {operator} of {len(operands)} argument(s). "
        f"It knows {quoted(_FUNCTIONS, len(_FUNCTIONS))}."
    )


def _plain(column: Any) -> Any:
    """A column without the differences between formats: NaN is null, and truth is 0 or 1."""
    column = decoded(column)
    if pa.types.is_boolean(column.type):
        return column.cast(pa.int8())
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        column = _double(column)
        return _arrow(_numpy(column)) if np.isnan(pc.sum(column).as_py() or 0) else column
    return column


def _numpy(value: Any) -> np.ndarray:
    array = pa.repeat(value, 1) if isinstance(value, pa.Scalar) else value
    values = array.to_numpy(zero_copy_only=False)
    return values[0] if isinstance(value, pa.Scalar) else values


def _arrow(numbers: np.ndarray) -> Any:
    make = pa.array if np.ndim(numbers) else pa.scalar
    return make(numbers, pa.float64(), from_pandas=True)


def _number(value: Any) -> np.ndarray:
    return _numpy(_double(value))


def _double(value: Any) -> Any:
    if not is_number(value.type):
        raise InputError("The filter uses text or a date where it needs a number or a condition.")
    return pc.cast(value, pa.float64(), safe=False)


def _truth(value: Any) -> Any:
    return value if pa.types.is_boolean(value.type) else pc.not_equal(_double(value), 0)


def _pattern(value: Any) -> str:
    if not isinstance(value, pa.StringScalar):
        raise InputError("In a filter, LIKE takes a pattern in quotes, such as 'crab%'.")
    return value.as_py()


def _compare(operator: str, left: Any, right: Any) -> Any:
    """Integers compare exactly, and a text is read as a date where it meets one."""
    if is_number(left.type) and is_number(right.type):
        if not (pa.types.is_integer(left.type) and pa.types.is_integer(right.type)):
            left, right = _double(left), _double(right)
        elif pa.uint64() in (left.type, right.type):
            left, right = (value.cast(pa.decimal128(20)) for value in (left, right))
    elif pa.types.is_temporal(left.type) or pa.types.is_temporal(right.type):
        left, right = (value.cast(pa.timestamp("us")) for value in (left, right))
    elif is_number(left.type) or is_number(right.type):
        raise InputError("The filter compares text with a number. Only text goes in 'quotes'.")
    return _COMPARISONS[operator](left, right)


def _is_in(value: Any, choices: list[Any]) -> Any:
    whole = all(isinstance(choice, pa.Int64Scalar) for choice in choices)
    if whole and pa.types.is_signed_integer(value.type):
        found = pc.is_in(value.cast(pa.int64()), pa.array(choices))
        return pc.if_else(pc.is_null(value), None, found)
    return reduce(pc.or_kleene, (_compare("=", value, choice) for choice in choices))
