"""Fixed-width vectors for compiled code.

A vector supports `+ - * / **`, `abs`, `min` and `max`, lane by lane; a scalar on the right stands
for every lane. Only portable LLVM operations are used, so any processor runs them at its own width.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

_INT32 = ir.IntType(32)
_intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic(prefer_literal=True)


class _Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


class _VectorModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.lanes))


extending.register_model(_Vector)(_VectorModel)


def _pick(builder: Any, vector: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(chosen))(chosen))


def _spread(builder: Any, scalar: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(scalar.type, 1)(ir.Undefined), scalar, _INT32(0))
    return _pick(builder, single, [0] * lanes)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, signature, full_name), vectors
    )


def _larger(builder: Any, a: Any, b: Any) -> Any:
    compare = builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered
    return builder.select(compare(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    compare = builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered
    return builder.select(compare("<", a, b), a, b)


def _plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if _is_whole(a) else builder.fadd(a, b)


def _magnitude(builder: Any, a: Any) -> Any:
    return _larger(builder, a, builder.neg(a)) if _is_whole(a) else _call(builder, "fabs", a)


def _define_binary(operation: Any, emit: Callable[..., Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (kind, other), (a, b) = signature.args, values
        if not isinstance(other, _Vector):
            b = _spread(builder, context.cast(builder, b, other, kind.dtype), kind.lanes)
        return emit(builder, a, b)

    extending.type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, _Vector) else None)
    for other in (_Vector, types.Number):
        extending.lower_builtin(operation, _Vector, other)(lower)


_define_binary(operator.add, _plus)
_define_binary(operator.sub, lambda code, a, b: code.sub(a, b) if _is_whole(a) else code.fsub(a, b))
_define_binary(operator.mul, lambda code, a, b: code.fmul(a, b))
_define_binary(operator.truediv, lambda code, a, b: code.fdiv(a, b))
_define_binary(operator.pow, lambda code, a, b: _call(code, "pow", a, b))
_define_binary(max, _larger)
_define_binary(min, _smaller)
extending.type_callable(abs)(lambda _: lambda a: a if isinstance(a, _Vector) else None)
extending.lower_builtin(abs, _Vector)(lambda _, builder, __, values: _magnitude(builder, *values))


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: int) -> Any:
    """A pointer to `lanes` items of the array in argument 0, from the flat index in argument 1."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    first = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (first, builder.add(first, first.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    lane = context.get_data_type(signature.args[0].dtype)
    return builder.bitcast(
        builder.gep(array.data, [first]), ir.VectorType(lane, lanes).as_pointer()
    )


@_intrinsic
def load(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """`array.flat[at : at + lanes]`"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, lanes.literal_value)
        return builder.load(address, align=1)

    return _Vector(array.dtype, lanes.literal_value)(array, at, lanes), emit


@_intrinsic
def load_pair(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Two int16 items from `at`, repeated to fill the lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pair = builder.load(_address(context, builder, signature, values, 2), align=1)
        repeated = _spread(builder, builder.bitcast(pair, _INT32), lanes.literal_value // 2)
        return builder.bitcast(repeated, context.get_value_type(signature.return_type))

    return _Vector(types.int16, lanes.literal_value)(array, at, lanes), emit


@_intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """`array.flat[at : at + lanes] = vector`"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, signature, values, vector.lanes), align=1
        )

    return types.void(array, at, _Vector(array.dtype, vector.lanes)), emit


@_intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start loading `array.flat[at]` into the cache. The index may be out of range."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.intp), emit


@_intrinsic
def zeros(_: Any, lanes: Any, dtype: Any) -> Any:
    kind = _Vector(dtype.dtype, lanes.literal_value)
    return kind(lanes, dtype), lambda context, *_: context.get_value_type(kind)(None)


@_intrinsic
def as_float64(_: Any, vector: Any) -> Any:
    kind = _Vector(types.float64, vector.lanes)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        if isinstance(vector.dtype, types.Float):
            return builder.fpext(values[0], context.get_value_type(kind))
        convert = builder.sitofp if vector.dtype.signed else builder.uitofp
        return convert(values[0], context.get_value_type(kind))

    return kind(vector), emit


@_intrinsic
def as_int16(_: Any, vector: Any) -> Any:
    kind = _Vector(types.int16, vector.lanes)
    return kind(vector), lambda context, code, _, values: code.fptosi(
        values[0], context.get_value_type(kind)
    )


@_intrinsic
def floor(_: Any, vector: Any) -> Any:
    return vector(vector), lambda _, builder, __, values: _call(builder, "floor", *values)


@_intrinsic
def bits_as_number(_: Any, vector: Any) -> Any:
    """The bit pattern of each float64, read as an integer and converted to float64."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.VectorType(ir.IntType(64), vector.lanes))
        return builder.sitofp(bits, values[0].type)

    return vector(vector), emit


@_intrinsic
def number_as_bits(_: Any, vector: Any) -> Any:
    """The inverse of `bits_as_number`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits = builder.fptosi(values[0], ir.VectorType(ir.IntType(64), vector.lanes))
        return builder.bitcast(bits, values[0].type)

    return vector(vector), emit


@_intrinsic
def pair_squares(_: Any, vector: Any) -> Any:
    """From 2n int16 lanes to n int32 lanes: the sum of the squares of each adjacent pair."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        wide = builder.sext(values[0], ir.VectorType(_INT32, vector.lanes))
        squares = builder.mul(wide, wide)
        return builder.add(*(_pick(builder, squares, range(at, vector.lanes, 2)) for at in (0, 1)))

    return _Vector(types.int32, vector.lanes // 2)(vector), emit


@_intrinsic
def unpair(_: Any, vector: Any) -> Any:
    """From 2n int16 lanes, none negative, to two vectors of n int32 lanes: each pair's halves."""
    kind = _Vector(types.int32, vector.lanes // 2)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = builder.bitcast(values[0], context.get_value_type(kind))
        low = builder.and_(pairs, _spread(builder, _INT32(0xFFFF), kind.lanes))
        high = builder.lshr(pairs, _spread(builder, _INT32(16), kind.lanes))
        return context.make_tuple(builder, signature.return_type, [low, high])

    return types.containers.UniTuple(kind, 2)(vector), emit


def _over_lanes(combine: Callable[..., Any], pairwise: bool = False) -> Any:
    """Make a function that folds a vector into a scalar."""

    def define(_: Any, vector: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            rest = values[0]
            while (lanes := rest.type.count) > 1:
                halves = range(lanes // 2), range(lanes // 2, lanes)
                parts = (range(0, lanes, 2), range(1, lanes, 2)) if pairwise else halves
                rest = combine(builder, *(_pick(builder, rest, side) for side in parts))
            return builder.extract_element(rest, _INT32(0))

        return vector.dtype(vector), emit

    return _intrinsic(define)


total = _over_lanes(_plus)
pairwise_total = _over_lanes(_plus, pairwise=True)  # slower, but it rounds as NumPy's sum does
smallest = _over_lanes(_smaller)
largest = _over_lanes(_larger)


@_intrinsic
def any_at_most(_: Any, vector: Any, value: Any) -> Any:
    """Whether any lane of an integer vector does not exceed the value."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        passed = builder.icmp_signed("<=", values[0], _spread(builder, values[1], vector.lanes))
        return cgutils.is_not_null(builder, builder.bitcast(passed, ir.IntType(vector.lanes)))

    return types.boolean(vector, vector.dtype), emit


@_intrinsic
def with_lane_numbers(_: Any, vector: Any) -> Any:
    """An int32 vector with each lane's number in its lowest bits, so that a minimum names it."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind, lanes = values[0].type, vector.lanes
        return builder.or_(builder.and_(values[0], kind([-lanes] * lanes)), kind([*range(lanes)]))

    return vector(vector), emit


@_intrinsic
def replaced(_: Any, vector: Any, old: Any, new: Any) -> Any:
    """An integer vector with one value changed for another."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        chosen = builder.icmp_signed("==", values[0], _spread(builder, values[1], vector.lanes))
        return builder.select(chosen, _spread(builder, values[2], vector.lanes), values[0])

    return vector(vector, vector.dtype, vector.dtype), emit


@_intrinsic
def upper_halves(_: Any, vector: Any) -> Any:
    """The first 32 bits of each float64, as int32."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        halves = builder.bitcast(values[0], ir.VectorType(_INT32, 2 * vector.lanes))
        return _pick(builder, halves, range(1, 2 * vector.lanes, 2))

    return _Vector(types.int32, vector.lanes)(vector), emit


@_intrinsic
def bits(_: Any, value: Any) -> Any:
    """The bit pattern of one float64."""
    return types.int64(types.float64), lambda _, code, __, values: code.bitcast(
        values[0], ir.IntType(64)
    )


@_intrinsic
def padded(_: Any, vector: Any, lanes: Any, value: Any) -> Any:
    """The vector, lengthened with copies of the value."""
    picks = [min(lane, vector.lanes) for lane in range(lanes.literal_value)]

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        padding = _spread(builder, values[2], vector.lanes)
        return builder.shuffle_vector(values[0], padding, ir.VectorType(_INT32, len(picks))(picks))

    return _Vector(vector.dtype, len(picks))(vector, lanes, vector.dtype), emit


@_intrinsic
def scratch(_: Any, length: Any, dtype: Any) -> Any:
    """An uninitialised array on the stack. It must not outlive the function that asked for it."""
    kind = types.Array(dtype.dtype, 1, "C")

    def emit(context: Any, builder: Any, *_: Any) -> Any:
        from numba.np.arrayobj import populate_array  # slow to import, and needed only to compile

        item = context.get_data_type(kind.dtype)
        data = cgutils.alloca_once(builder, item, size=length.literal_value)
        data.align = 64
        array = context.make_array(kind)(context, builder)
        size = context.get_abi_sizeof(item)
        shape = [cgutils.intp_t(length.literal_value)]
        populate_array(array, data, shape, [cgutils.intp_t(size)], size, meminfo=None)
        return array._getvalue()

    return kind(length, dtype), emit
