"""An explicit vector type for numba: a tile of floats, some rows of `WIDTH` lanes each.

A row of float32 is one register. A tile has the precision of the array that it was loaded from, so
one kernel serves both precisions.

Arithmetic works lane by lane and is never reordered. A number or a one-row tile is repeated to
match a taller tile. `WIDTH` follows the CPU, so a kernel that sums across lanes keeps `GROUP`
partial sums whatever the width, and adds them in a fixed order: its bits are the same anywhere.

Offsets and strides count floats from the start of a contiguous array or a pointer, unchecked.
"""

import operator
import os
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    register_model,
    type_callable,
)

from . import elementary
from .jit import inline, target_features

Tile: TypeAlias = Any
GROUP = 16
WIDTH = int(os.environ.get("ESN_CAMPAIGN_LANES") or (16 if "+avx512f" in target_features() else 8))

GROUP_ROWS = GROUP // WIDTH

_INT = ir.IntType(32)
_ROW = ir.VectorType(ir.FloatType(), WIDTH)
_INT_ROW = ir.VectorType(_INT, WIDTH)
_ROWS = {32: _ROW, 64: ir.VectorType(ir.DoubleType(), WIDTH)}


class TileType(types.Type):
    def __init__(self, rows: int, dtype: Any = types.float32) -> None:
        self.rows, self.dtype = rows, dtype
        super().__init__(name=f"Tile{rows}x{WIDTH}x{dtype}")


@register_model(TileType)
class _TileModel(models.PrimitiveModel):
    def __init__(self, manager: Any, tile: TileType) -> None:
        super().__init__(manager, tile, ir.ArrayType(_ROWS[tile.dtype.bitwidth], tile.rows))


def _bits(row: Any) -> int:
    return 32 if row.type == _ROW else 64


def _integers(row: Any) -> Any:
    """The type of a row of integers with the same bits."""
    return ir.VectorType(ir.IntType(_bits(row)), WIDTH)


def _join(builder: Any, rows: list[Any]) -> Any:
    return cgutils.pack_array(builder, rows)


def _shuffle(builder: Any, row: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(row, row, ir.Constant(_INT_ROW, lanes))


def _repeat(builder: Any, number: Any) -> Any:
    empty = ir.VectorType(number.type, WIDTH)(None)
    return _shuffle(builder, builder.insert_element(empty, number, _INT(0)), [0] * WIDTH)


def _row_at(builder: Any, address: Any) -> Any:
    """The address of a float as that of a row."""
    return builder.bitcast(address, ir.VectorType(address.type.pointee, WIDTH).as_pointer())


def _read_row(builder: Any, address: Any) -> Any:
    return builder.load(_row_at(builder, address), align=4)


def _rows(context: Any, builder: Any, kind: Any, value: Any, result: TileType) -> list[Any]:
    """A number or a tile as rows like those of `result`."""
    if not isinstance(kind, TileType):
        return [_repeat(builder, context.cast(builder, value, kind, result.dtype))] * result.rows
    rows = list(cgutils.unpack_tuple(builder, value, kind.rows))
    if kind.dtype != result.dtype:
        rows = [builder.fpext(row, _ROWS[64]) for row in rows]
    return rows * (result.rows // kind.rows)


def _call(builder: Any, name: str, *rows: Any) -> Any:
    signature = ir.FunctionType(rows[0].type, [row.type for row in rows])
    full_name = f"{name}.v{WIDTH}f{_bits(rows[0])}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), rows)


def _lanewise(function: Any, arity: int, emit: Callable[..., Any]) -> None:
    """Give `function` a meaning on tiles; `emit` builds it for one row."""

    def result_type(*kinds: Any) -> TileType | None:
        tiles = [kind for kind in kinds if isinstance(kind, TileType)]
        if not tiles:
            return None
        return TileType(max(tile.rows for tile in tiles), max(tile.dtype for tile in tiles))

    # numba reads the typer's signature, so it cannot take *args.
    typers = {
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a, b),
        3: lambda a, b, c: result_type(a, b, c),
    }
    type_callable(function)(lambda _context: typers[arity])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = [
            _rows(context, builder, kind, value, signature.return_type)
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return _join(builder, [emit(builder, *row) for row in zip(*operands, strict=True)])

    for first_tile in range(arity):
        kinds = [types.Number] * first_tile + [TileType] + [types.Any] * (arity - first_tile - 1)
        lower_builtin(function, *kinds)(lower)


def _less(builder: Any, x: Any, y: Any) -> Any:
    return builder.bitcast(builder.sext(builder.fcmp_ordered("<", x, y), _integers(x)), x.type)


def _select(builder: Any, mask: Any, x: Any, y: Any) -> Any:
    """Each lane of the mask has all bits set, or none."""
    floats = x.type
    mask, x, y = (builder.bitcast(row, _integers(row)) for row in (mask, x, y))
    if WIDTH == 16:
        chosen = builder.select(builder.icmp_signed("<", mask, mask.type(None)), x, y)
    else:  # AVX2's blend instruction would compete with the multipliers
        chosen = builder.xor(y, builder.and_(mask, builder.xor(x, y)))
    return builder.bitcast(chosen, floats)


def _power_of_two(builder: Any, n: Any) -> Any:
    # This sum leaves the biased exponent in the low bits, with no conversion to trap on NaN.
    digits, bias = (23, 127) if _bits(n) == 32 else (52, 1023)
    biased = builder.bitcast(builder.fadd(n, n.type([2.0**digits + bias] * WIDTH)), _integers(n))
    return builder.bitcast(builder.shl(biased, biased.type([digits] * WIDTH)), n.type)


def _clamp(builder: Any, x: Any, limit: Any) -> Any:
    # On the bits, as integers: float min and max would compete with the multipliers.
    bits, top, bottom = (builder.bitcast(v, _INT_ROW) for v in (x, limit, builder.fneg(limit)))
    bits = builder.select(builder.icmp_signed("<", bits, top), bits, top)
    bits = builder.select(builder.icmp_unsigned("<", bits, bottom), bits, bottom)
    return builder.bitcast(bits, _ROW)


def sqrt(x: Tile) -> Tile:
    raise TypeError("sqrt of a tile exists only inside kernels")


def clamp(x: Tile, limit: float) -> Tile:
    """A float32 tile held to ±limit. A NaN becomes one of the two."""
    raise TypeError("clamp of a tile exists only inside kernels")


_DEFINITIONS: list[tuple[Any, int, Callable[..., Any]]] = [
    (operator.add, 2, lambda b, x, y: b.fadd(x, y)),
    (operator.sub, 2, lambda b, x, y: b.fsub(x, y)),
    (operator.mul, 2, lambda b, x, y: b.fmul(x, y)),
    (operator.truediv, 2, lambda b, x, y: b.fdiv(x, y)),
    (operator.neg, 1, lambda b, x: b.fneg(x)),
    (operator.lt, 2, _less),
    (clamp, 2, _clamp),
    (abs, 1, lambda b, x: _call(b, "llvm.fabs", x)),
    (sqrt, 1, lambda b, x: _call(b, "llvm.sqrt", x)),
    (elementary.fma, 3, lambda b, x, y, z: _call(b, "llvm.fma", x, y, z)),
    (elementary.where, 3, _select),
    (elementary.at_most, 2, lambda b, x, top: b.select(b.fcmp_ordered("<", top, x), top, x)),
    (elementary.at_least, 2, lambda b, x, low: b.select(b.fcmp_ordered(">", low, x), low, x)),
    (elementary.nearest, 1, lambda b, x: _call(b, "llvm.rint", x)),
    (elementary.power_of_two, 1, _power_of_two),
]
for _definition in _DEFINITIONS:
    _lanewise(*_definition)
for _function in elementary.PORTABLE:
    inline(_function)


@overload(elementary.is_double, inline="always", strict=False)
def _is_double(x: Any) -> Any:
    answer = x.dtype == types.float64
    return lambda x: answer


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    if isinstance(kind, types.CPointer):
        return array
    return context.make_array(kind)(context, builder, array).data


def _addresses(context: Any, builder: Any, signature: Any, values: Any, count: int) -> list[Any]:
    """Where the rows start, for arguments that begin with (array, offset, stride)."""
    data = _data(context, builder, signature.args[0], values[0])
    offset, stride = (
        context.cast(builder, values[at], signature.args[at], types.intp) for at in (1, 2)
    )
    start = builder.gep(data, [offset], inbounds=True)
    return [
        builder.gep(start, [builder.mul(stride, stride.type(row))], inbounds=True)
        for row in range(count)
    ]


def _loader(read_row: Callable[[Any, Any], Any]) -> Any:
    def typer(_context: Any, array: Any, offset: Any, stride: Any, rows: Any) -> Any:
        count = getattr(rows, "literal_value", None)
        if count is None:
            return None

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            addresses = _addresses(context, builder, signature, values, count)
            return _join(builder, [read_row(builder, address) for address in addresses])

        return TileType(count, array.dtype)(array, offset, stride, rows), emit

    return intrinsic(prefer_literal=True)(typer)


# load(array, offset, stride, rows): each row is WIDTH consecutive floats.
load = _loader(_read_row)
# spread(array, offset, stride, rows): each row is one float, in every lane.
spread = _loader(lambda b, address: _repeat(b, b.load(address)))


@intrinsic
def store(_context: Any, array: Any, offset: Any, stride: Any, tile: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        addresses = _addresses(context, builder, signature, values, tile.rows)
        for row, address in zip(cgutils.unpack_tuple(builder, values[3]), addresses, strict=True):
            builder.store(row, _row_at(builder, address), align=4)

    return types.none(array, offset, stride, tile), emit


@intrinsic(prefer_literal=True)
def zeros(_context: Any, rows: Any) -> Any:
    count = rows.literal_value
    return TileType(count)(rows), lambda _c, builder, *_: _join(builder, [_ROW(None)] * count)


@intrinsic(prefer_literal=True)
def zeros_for(_context: Any, array: Any, rows: Any) -> Any:
    """Zeros in the precision of `array`."""
    count, row = rows.literal_value, _ROWS[array.dtype.bitwidth](None)
    return TileType(count, array.dtype)(array, rows), lambda _c, b, *_: _join(b, [row] * count)


@intrinsic
def outer_where(_context: Any, factors: Any, masks: Any, a: Any, b: Any, start: Any) -> Any:
    """Row j·C + c is start's, plus factors[c]·where(masks[c], a[j], b[j]), over C factors."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        factors, masks, a, b, sums = (cgutils.unpack_tuple(builder, value) for value in values)
        for at, total in enumerate(sums):
            j, c = divmod(at, len(factors))
            chosen = _select(builder, masks[c], a[j], b[j])
            sums[at] = _call(builder, "llvm.fma", factors[c], chosen, total)
        return _join(builder, sums)

    return start(factors, masks, a, b, start), emit


@intrinsic
def flip(_context: Any, tile: Any, bits: Any) -> Any:
    """Element i takes element i ^ bits, for bits 0, WIDTH − 1 or a power of two in the tile."""
    size = tile.rows * WIDTH
    cases = [WIDTH - 1, *(1 << bit for bit in range(size.bit_length() - 1))]

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        rows = cgutils.unpack_tuple(builder, values[0])
        result = cgutils.alloca_once_value(builder, values[0])
        done = builder.append_basic_block()
        switch = builder.switch(values[1], done)
        for case in cases:
            switch.add_case(case, block := builder.append_basic_block())
            builder.position_at_end(block)
            lanes = [lane ^ case % WIDTH for lane in range(WIDTH)]
            flipped = [_shuffle(builder, rows[r ^ case // WIDTH], lanes) for r in range(tile.rows)]
            builder.store(_join(builder, flipped), result)
            builder.branch(done)
        builder.position_at_end(done)
        return builder.load(result)

    return tile(tile, bits), emit


@intrinsic
def slide(_context: Any, weights: Any, signal: Any, start: Any) -> Any:
    """Row t is start[t] + Σ_i weights[i]·signal[t + i]. Each signal row is used up in turn."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        taps, rows, sums = (cgutils.unpack_tuple(builder, value) for value in values)
        for at, row in enumerate(rows):
            for i, tap in enumerate(taps):
                if 0 <= at - i < len(sums):
                    sums[at - i] = _call(builder, "llvm.fma", tap, row, sums[at - i])
        return _join(builder, sums)

    return start(weights, signal, start), emit


def _read_floats(builder: Any, address: Any, count: int) -> Any:
    kind = ir.VectorType(address.type.pointee, count)
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=4)


def _pick(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    """Elements of two equally long vectors, numbered as if they lay end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(places))(places))


@intrinsic(prefer_literal=True)
def load_groups(_context: Any, array: Any, indices: Any, offset: Any, size: Any, rows: Any) -> Any:
    """A tile of the groups of `size` floats that indices[offset:] pick. `size` is a power of 2."""
    count, group, wide = rows.literal_value, size.literal_value, ir.IntType(64)
    piece = min(group, WIDTH)

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        floats = _data(context, builder, array, values[0])
        picks = builder.gep(_data(context, builder, indices, values[1]), [values[2]])
        pieces = []
        for at in range(0, count * WIDTH, piece):
            index = builder.zext(builder.load(builder.gep(picks, [wide(at // group)])), wide)
            start = builder.add(builder.mul(index, wide(group)), wide(at % group))
            pieces.append(_read_floats(builder, builder.gep(floats, [start]), piece))
        while len(pieces) > count:
            both = list(range(2 * pieces[0].type.count))
            pieces = [
                _pick(builder, *pair, both) for pair in zip(pieces[::2], pieces[1::2], strict=True)
            ]
        return _join(builder, pieces)

    return TileType(count, array.dtype)(array, indices, types.intp, size, rows), emit


@intrinsic(prefer_literal=True)
def load_repeated(_context: Any, array: Any, offset: Any, times: Any, rows: Any) -> Any:
    """A tile of the floats from `offset` on, each repeated. `times` is a power of 2."""
    count, repeats = rows.literal_value, times.literal_value

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first, tile = builder.gep(_data(context, builder, array, values[0]), [values[1]]), []
        at_once = 1 if repeats >= WIDTH else min(WIDTH, count * WIDTH // repeats)
        for at in range(0, count * WIDTH, WIDTH):
            start = at // repeats // at_once * at_once
            floats = _read_floats(builder, builder.gep(first, [_INT(start)]), at_once)
            places = [(at + lane) // repeats - start for lane in range(WIDTH)]
            tile.append(_pick(builder, floats, floats, places))
        return _join(builder, tile)

    return TileType(count, array.dtype)(array, types.intp, times, rows), emit


def reordering(places: list[int]) -> Any:
    """A function on tiles of two rows, whose element i is the given tile's element places[i]."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first, second = cgutils.unpack_tuple(builder, values[0])
        halves = places[:WIDTH], places[WIDTH:]
        return _join(builder, [_pick(builder, first, second, half) for half in halves])

    return intrinsic(lambda _context, tile: (tile(tile), emit))


@intrinsic
def dot_rows(_context: Any, matrix: Any, vector: Any, start: Any) -> Any:
    """Row o is start[o] + Σ_r matrix[o·R + r]·vector[r], over the R rows of the vector."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        entries, rows, sums = (cgutils.unpack_tuple(builder, value) for value in values)
        for at, entry in enumerate(entries):
            o, r = divmod(at, len(rows))
            sums[o] = _call(builder, "llvm.fma", entry, rows[r], sums[o])
        return _join(builder, sums)

    return start(matrix, vector, start), emit


@intrinsic
def group_sum(_context: Any, array: Any, offset: Any, stride: Any) -> Any:
    """The sum of GROUP partial sums, by halving. They lie in registers `stride` floats apart."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [
            _read_row(builder, address)
            for address in _addresses(context, builder, signature, values, GROUP_ROWS)
        ]
        total = rows[0] if len(rows) == 1 else builder.fadd(*rows)
        for bit in reversed(range(WIDTH.bit_length() - 1)):
            lanes = [lane ^ (1 << bit) for lane in range(WIDTH)]
            total = builder.fadd(total, _shuffle(builder, total, lanes))
        return builder.extract_element(total, _INT(0))

    return array.dtype(array, offset, stride), emit


@intrinsic
def call_address(_context: Any, address: Any, count: Any, arrays: Any) -> Any:
    """Call the C function `void f(count, pointer, …)` at `address` on a tuple of arrays."""

    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        pointers = [
            _data(context, builder, kind, value)
            for kind, value in zip(arrays, cgutils.unpack_tuple(builder, values[2]), strict=True)
        ]
        arguments = [values[1], *pointers]
        function = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], function.as_pointer()), arguments)

    return types.none(types.intp, types.intp, arrays), emit


@intrinsic
def prefetch(_context: Any, array: Any, offset: Any) -> Any:
    """Ask for the cache line at `offset`, which will be read soon."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = _data(context, builder, signature.args[0], values[0])
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep_close, is_data = _INT(0), _INT(3), _INT(1)
        builder.call(function, [address, read, keep_close, is_data])

    return types.none(array, types.intp), emit
