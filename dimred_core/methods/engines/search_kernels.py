"""The inner loops of the neighbour search.

Rows are stored in tiles of 64, column by column. A *cost* is a squared Euclidean or a Manhattan
distance. A *key* holds a cost's bits above a row number, so that keys sort as neighbours should.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from dimred_core.methods.engines.compiling import kernel

TILE = 64
NO_KEY = 0x7F7FFFFF << 32  # the largest float32
_ROUNDING = 1e-4  # room for float32's error, so that a bound never cuts off a true neighbour

_vector_code: Any = intrinsic  # Its own type would count the hidden first argument.
_LANES = ir.VectorType(ir.FloatType(), TILE)


def _spread(builder: Any, scalar: Any) -> Any:
    first = builder.insert_element(_LANES(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), TILE)(None))


def _lanes_call(builder: Any, name: str, *operands: Any) -> Any:
    shape = ir.FunctionType(_LANES, [_LANES] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{TILE}f32")
    return builder.call(function, operands)


@_vector_code
def _tile_costs(
    _: Any, tile: Any, queries: Any, pair: Any, limits: Any, manhattan: Any, costs: Any
) -> Any:
    """Write the costs from two queries to a tile, and return a bit for each that is within limit.

    Written as vector code, which LLVM fits to any processor, because numba's loops keep running
    sums in memory. Costs are sums of differences: a matrix product would cancel away close pairs.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile, queries, costs = (
            context.make_array(signature.args[at])(context, builder, arguments[at])
            for at in (0, 1, 5)
        )
        pair, limits = (cgutils.unpack_tuple(builder, arguments[at]) for at in (2, 3))
        width = builder.extract_value(queries.shape, 1)
        sums = [cgutils.alloca_once_value(builder, _LANES(None)) for _ in pair]

        def line(array: Any, number: Any) -> Any:
            start = builder.gep(array.data, [builder.mul(number, width.type(TILE))])
            return builder.bitcast(start, _LANES.as_pointer())

        def add_up(term: Any) -> None:
            with cgutils.for_range(builder, width) as loop:
                column = builder.load(line(tile, loop.index), align=4, typ=_LANES)
                for query, total in zip(pair, sums, strict=True):
                    at = builder.add(builder.mul(query, width), loop.index)
                    cell = _spread(builder, builder.load(builder.gep(queries.data, [at])))
                    builder.store(term(builder.fsub(column, cell), builder.load(total)), total)

        with builder.if_else(arguments[4]) as (absolute, squared):
            with absolute:
                add_up(lambda gap, total: builder.fadd(total, _lanes_call(builder, "fabs", gap)))
            with squared:
                add_up(lambda gap, total: _lanes_call(builder, "fmuladd", gap, gap, total))
        masks = []
        for number, (total, limit) in enumerate(zip(sums, limits, strict=True)):
            builder.store(builder.load(total), line(costs, width.type(number)), align=4)
            within = builder.fcmp_ordered("<=", builder.load(total), _spread(builder, limit))
            masks.append(builder.bitcast(within, ir.IntType(TILE)))
        return context.make_tuple(builder, signature.return_type, masks)

    return types.UniTuple(types.int64, 2)(tile, queries, pair, limits, manhattan, costs), generate


@kernel
def fill_costs(
    queries: np.ndarray, tiles: np.ndarray, manhattan: bool, pair: np.ndarray, costs: np.ndarray
) -> None:
    """The cost from every query to every row of the tiles. `pair` is scratch."""
    unused = (np.float32(0), np.float32(0))
    for tile in range(len(tiles)):
        for first in range(0, len(queries), 2):
            second = min(first + 1, len(queries) - 1)
            _tile_costs(tiles[tile], queries, (first, second), unused, manhattan, pair)
            for lane in range(TILE):
                at = np.uint64(tile * TILE + lane)
                costs[first, at], costs[second, at] = pair[0, lane], pair[1, lane]


@kernel
def _thin(keys: np.ndarray, count: int, k: int) -> tuple[int, int]:
    """Keep a few more than the k smallest keys. Returns how many, and a key that none exceeds.

    Bisection counts in vectors, where a heap would mispredict a branch at each level.
    """
    low, high = NO_KEY, 0
    for at in range(count):
        low, high = min(low, keys[at]), max(high, keys[at])
    kept = count
    while kept > k + k // 8 + 2:
        middle = low + (high - low) // 2
        below = 0
        for at in range(count):
            below += keys[at] <= middle
        if below >= k:
            high, kept = middle, below
        else:
            low = middle + 1
    free = np.uint64(0)
    for at in range(count):
        key = keys[at]
        keys[free] = key
        free += np.uint64(key <= high)
    return kept, high


@kernel
def scan_cells(
    queries: np.ndarray,
    selves: np.ndarray,
    cells: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    route: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    manhattan: bool,
    k: int,
    scratch: tuple[np.ndarray, ...],
    keys: np.ndarray,
) -> None:
    """Leave each query's k smallest keys, and a few more, in its line of `keys`.

    The queries share their nearest cell, `order[0]`, and visit cells together so that a tile is
    read from memory once.
    """
    tiles, rows, starts, radii = cells
    order, from_home, reach, farthest = route
    pair, pair_bits, counts, limits, limit_bits, visitors = scratch
    for cell in order:
        visiting = 0
        for query in range(len(queries)):
            here, home = reach[query, cell], reach[query, order[0]]
            if here > farthest[query]:
                continue
            here, worst = here * (1 - _ROUNDING), limits[query] * (1 + _ROUNDING)
            # No row of the cell is nearer than its ball, or than its border with the home cell.
            if manhattan:
                beyond = here - radii[cell] > worst or here - home > 2 * worst
            else:
                beyond = np.sqrt(here) - np.sqrt(radii[cell]) > np.sqrt(
                    worst
                ) or here - home > 2 * np.sqrt(worst * from_home[cell])
            visitors[visiting] = query
            visiting += not beyond
        for tile in range(starts[cell], starts[cell + 1]):
            block = tiles[tile]
            for turn in range(0, visiting, 2):
                two = (visitors[turn], visitors[min(turn + 1, visiting - 1)])
                within = (limits[two[0]], limits[two[1]])
                masks = _tile_costs(block, queries, two, within, manhattan, pair)
                for side in range(min(2, visiting - turn)):
                    query, mask = two[side], masks[side]
                    if mask == 0:
                        continue
                    count = counts[query]
                    while mask:
                        lane = np.uint64(trailing_zeros(mask))  # type: ignore[call-arg]
                        mask &= mask - 1
                        row = rows[tile, lane]
                        keys[query, np.uint64(count)] = np.int64(pair_bits[side, lane]) << 32 | row
                        count += row != selves[query]
                    if count > keys.shape[1] - TILE - 1:
                        count, limit = _thin(keys[query], count, k)
                        limit_bits[query] = limit >> 32
                    counts[query] = count
            if tile % 16 == 15:
                # Many copies of one row fill a cell. Those who have k of them need no more.
                left = 0
                for turn in range(visiting):
                    visitors[left] = visitors[turn]
                    left += limits[visitors[turn]] > 0
                visiting = left
    for query in range(len(queries)):
        counts[query] = _thin(keys[query], counts[query], k)[0]
        for at in range(counts[query], keys.shape[1]):
            keys[query, at] = NO_KEY
