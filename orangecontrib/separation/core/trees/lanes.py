"""Fixed-width vectors for kernels, where the compiler would not find the vector code itself.

A value from ``load`` or ``splat`` holds ``count`` lanes. Operators work lane by lane, and a
scalar operand stands in every lane. LLVM maps the vectors to whatever the processor has.
Arrays must be C-contiguous; they are indexed flat and without checks.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic as _intrinsic
from numba.extending import lower_builtin, models, register_model


class Lanes(types.Type):
    """The numba type of ``count`` values of ``dtype``."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that starts at a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


def intrinsic(typer: Callable[..., Any]) -> Any:
    """Define a function for kernels by its typing step, which returns the code generator."""
    return _intrinsic(prefer_literal=True)(typer)


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    scalar = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _address(context: Any, builder: Any, signature: Any, args: Any, of: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(of).as_pointer())


def _reader(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args, signature.return_type), align=1)


@intrinsic
def at(_: Any, array: Any, index: Any) -> Any:
    """One element."""
    return array.dtype(array, index), _reader


@intrinsic
def load(_: Any, array: Any, index: Any, count: Any) -> Any:
    """``count`` consecutive elements as lanes."""
    return Lanes(array.dtype, count.literal_value)(array, index, count), _reader


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write one element, or lanes to consecutive elements."""
    written = Lanes(array.dtype, value.count) if isinstance(value, Lanes) else array.dtype

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, written), align=1)

    return types.void(array, index, written), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an element's cache line ahead of time. The index may lie beyond the array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, word = _address(context, builder, signature, args, types.uint8), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, word(0), word(2), word(1)])

    return types.void(array, index), generate


@intrinsic
def splat(_: Any, value: Any, count: Any) -> Any:
    """``value`` in each of ``count`` lanes."""
    lanes = Lanes(types.unliteral(value), count.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _spread(context, builder, args[0], value, lanes)

    return lanes(value, count), generate


@intrinsic
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """``chosen`` in the lanes where ``mask`` holds, and the lanes ``other`` elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(args[0], _spread(context, builder, args[1], chosen, other), args[2])

    return other(mask, chosen, other), generate


@intrinsic
def bits(_: Any, mask: Any) -> Any:
    """A mask of up to 64 lanes as an integer, with the first lane in the lowest bit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), generate


@intrinsic
def lowest_bit(_: Any, value: Any) -> Any:
    """The position of the lowest set bit, or 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@intrinsic
def low_half(_: Any, packed: Any) -> Any:
    """The signed low 32 bits of each 64-bit lane, as float32."""
    result = Lanes(types.float32, packed.count)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = builder.trunc(args[0], ir.VectorType(ir.IntType(32), packed.count))
        return builder.sitofp(halves, context.get_value_type(result))

    return result(packed), generate


def _define(operation: Any, *, real: str, whole: str, compares: bool = False) -> None:
    """Give lanes an operator: an IR instruction, or a comparison, for floats and for integers."""

    @infer_global(operation)
    class Template(AbstractTemplate):
        def generic(self, args: Any, keywords: Any) -> Any:
            lanes = next((arg for arg in args if isinstance(arg, Lanes)), None)
            return lanes and (Lanes(types.boolean, lanes.count) if compares else lanes)(*args)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = next(arg for arg in signature.args if isinstance(arg, Lanes))
        operands = [
            _spread(context, builder, value, given, lanes)
            for value, given in zip(args, signature.args, strict=True)
        ]
        is_real = isinstance(lanes.dtype, types.Float)
        if not compares:
            return getattr(builder, real if is_real else whole)(*operands)
        if is_real:
            return builder.fcmp_ordered(real, *operands)
        compare = builder.icmp_signed if lanes.dtype.signed else builder.icmp_unsigned
        return compare(whole, *operands)

    for pair in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
        lower_builtin(operation, *pair)(generate)


_define(operator.add, real="fadd", whole="add")
_define(operator.sub, real="fsub", whole="sub")
_define(operator.mul, real="fmul", whole="mul")
_define(operator.truediv, real="fdiv", whole="")
_define(operator.rshift, real="", whole="ashr")
_define(operator.and_, real="", whole="and_")
_define(operator.gt, real=">", whole=">", compares=True)
_define(operator.ge, real=">=", whole=">=", compares=True)
_define(operator.eq, real="==", whole="==", compares=True)
