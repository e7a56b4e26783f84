"""Lanes: sixteen numbers that a kernel handles as one.

The usual operators work on lanes, and a scalar operand is repeated across them. Each maps to one
LLVM vector instruction, which LLVM fits to the processor at hand. A lane gets exactly the IEEE
result of the scalar operation, so the bits depend on neither the batch nor the vector width.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
HALF = 8  # for a loop that holds so many lanes that sixteen of each would not fit in the registers
_ALIGNMENT = 8  # bytes. Lanes may start at any element of an array.
Lanes = Any  # in the annotations of kernels


class _Vector(types.Type):
    def __init__(self, dtype: Any, width: int = WIDTH) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(name=f"Lanes({dtype}, {width})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


_FLOATS, _WORDS, _MASK = _Vector(types.float64), _Vector(types.uint64), _Vector(types.boolean)


def _spread(context: Any, builder: Any, value: Any, source: Any, vector: _Vector) -> Any:
    if isinstance(source, _Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    scalar = context.cast(builder, value, source, vector.dtype)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), vector.width)(None))


def _lanewise(function: Any, arity: int, emit: Callable[..., Any], result: Any = None) -> Any:
    """Teach numba `function` on lanes. `emit(builder, is_float, *operands)` writes its code."""

    def typer(*operands: Any) -> Any:
        vectors = [t for t in operands if isinstance(t, _Vector)]
        if not vectors or len({vector.width for vector in vectors}) > 1:
            return None
        if isinstance(result, _Vector):
            return _Vector(result.dtype, vectors[0].width)
        return result or vectors[0]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = next(t for t in signature.args if isinstance(t, _Vector))
        pairs = zip(values, signature.args, strict=True)
        operands = [_spread(context, builder, v, t, vector) for v, t in pairs]
        return emit(builder, vector.dtype == types.float64, *operands)

    typers = {1: lambda a: typer(a), 2: lambda a, b: typer(a, b), 3: lambda a, b, c: typer(a, b, c)}
    type_callable(function)(lambda context: typers[arity])
    lower_builtin(function, _Vector, *[types.Any] * (arity - 1))(lower)
    if arity == 2:
        lower_builtin(function, types.Number, _Vector)(lower)
    return function


def _new(arity: int, emit: Callable[..., Any], result: Any = None) -> Any:
    def function(*operands: Any) -> Any:
        raise TypeError("lanes exist only in compiled code; call this function from a kernel")

    return _lanewise(function, arity, emit, result)


def _instruction(on_floats: str, on_words: str) -> Callable[..., Any]:
    return lambda builder, floats, a, b: getattr(builder, on_floats if floats else on_words)(a, b)


def _less(builder: Any, floats: bool, a: Any, b: Any) -> Any:
    return (builder.fcmp_ordered if floats else builder.icmp_unsigned)("<", a, b)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, floats: bool, *operands: Any) -> Any:
        kind = ir.FunctionType(operands[0].type, [v.type for v in operands])
        callee = cgutils.get_or_insert_function(
            builder.module, kind, f"llvm.{name}.v{operands[0].type.count}f64"
        )
        return builder.call(callee, operands)

    return emit


_lanewise(operator.add, 2, _instruction("fadd", "add"))
_lanewise(operator.sub, 2, _instruction("fsub", "sub"))
_lanewise(operator.mul, 2, _instruction("fmul", "mul"))
_lanewise(operator.truediv, 2, _instruction("fdiv", "udiv"))
_lanewise(operator.and_, 2, _instruction("and_", "and_"))
_lanewise(operator.or_, 2, _instruction("or_", "or_"))
_lanewise(operator.xor, 2, _instruction("xor", "xor"))
_lanewise(operator.lshift, 2, _instruction("shl", "shl"))
_lanewise(operator.rshift, 2, _instruction("lshr", "lshr"))
_lanewise(operator.lt, 2, _less, _MASK)
_lanewise(operator.gt, 2, lambda b, floats, x, y: _less(b, floats, y, x), _MASK)

fma = _new(3, _llvm("fma"))  # a * b + c, rounded once
sqrt = _new(1, _llvm("sqrt"))
fabs = _new(1, _llvm("fabs"))
minimum = _new(2, lambda b, floats, x, y: b.select(_less(b, floats, x, y), x, y))
maximum = _new(2, lambda b, floats, x, y: b.select(_less(b, floats, y, x), x, y))
as_floats = _new(1, lambda b, _, x: b.bitcast(x, ir.VectorType(ir.DoubleType(), WIDTH)), _FLOATS)
as_words = _new(1, lambda b, _, x: b.bitcast(x, ir.VectorType(ir.IntType(64), WIDTH)), _WORDS)
to_bits = _new(
    1,
    lambda b, _, x: b.zext(b.bitcast(x, ir.IntType(x.type.count)), ir.IntType(WIDTH)),
    types.uint16,
)


@intrinsic
def from_bits(typing: Any, bits: Any) -> Any:
    """The mask whose lane i is bit i of `bits`: the inverse of `to_bits`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = context.cast(builder, values[0], bits, types.uint16)
        return builder.bitcast(word, context.get_value_type(_MASK))

    return _MASK(bits), emit


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes of the mask, and `no` in the others."""
    vector = yes if isinstance(yes, _Vector) else _Vector(types.float64, mask.width)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a = _spread(context, builder, values[1], yes, vector)
        return builder.select(values[0], a, _spread(context, builder, values[2], no, vector))

    return vector(mask, yes, no), emit


def _as_halves(builder: Any, words: Any) -> Any:
    return builder.bitcast(words, ir.VectorType(ir.IntType(32), 2 * words.type.count))


@intrinsic
def top_halves(typing: Any, words: Any) -> Any:
    """The top 32 bits of sixteen words, packed into eight."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves, odd = _as_halves(builder, values[0]), list(range(1, 2 * WIDTH, 2))
        tops = builder.shuffle_vector(halves, halves, ir.VectorType(ir.IntType(32), WIDTH)(odd))
        return builder.bitcast(tops, ir.VectorType(ir.IntType(64), HALF))

    return _Vector(types.uint64, HALF)(words), emit


@intrinsic
def halves_below(typing: Any, a: Any, b: Any) -> Any:
    """Cut eight words of each into numbers of 32 bits. Bit i says whether a's is below b's."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        below = _less(builder, False, *(_as_halves(builder, each) for each in values))
        return builder.bitcast(below, ir.IntType(WIDTH))

    return types.uint16(a, b), emit


def _flat(array: Any) -> Any:
    if array.layout != "C":
        raise TypingError(f"a flat index needs an array in C order, not {array}")
    return array


def _address(context: Any, builder: Any, kind: Any, array: Any, start: Any, width: int) -> Any:
    element = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(element, context.get_value_type(_Vector(kind.dtype, width)).as_pointer())


def _sources(width: int) -> tuple[Any, Any]:
    floats = _Vector(types.float64, width)

    @intrinsic
    def full(typing: Any, value: Any) -> Any:
        """The same float in every lane."""
        return floats(value), lambda c, b, _, values: _spread(c, b, values[0], value, floats)

    @intrinsic
    def load(typing: Any, array: Any, start: Any) -> Any:
        """The elements of a contiguous array from flat index `start`, unchecked."""

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, array, values[0], values[1], width)
            return builder.load(address, align=_ALIGNMENT)

        return _Vector(array.dtype, width)(_flat(array), types.intp), emit

    return full, load


full, load = _sources(WIDTH)
full_half, load_half = _sources(HALF)


@intrinsic
def item(typing: Any, array: Any, index: Any) -> Any:
    """One element by its flat index, without numba's arithmetic for a negative one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        return builder.load(builder.gep(data, [values[1]]))

    return array.dtype(_flat(array), types.intp), emit


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write to the elements that `load` reads."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes.width)
        builder.store(values[2], address, align=_ALIGNMENT)
        return context.get_dummy_value()

    return types.none(_flat(array), types.intp, lanes), emit


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    """The number of ones in an integer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, builder.ctpop(values[0]), word, types.int64)

    return types.int64(word), emit
