"""Two hops of one walk, or of many at once."""

import numpy as np
from llvmlite import ir
from numba import types, uint32
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature

from ...support.arrays import Array, Sparse
from ..blocks import LANES
from . import Intrinsic, compiled, csr_arrays, data_pointer, intrinsic_of


def there_and_back(edges: Sparse, row_scale: Array, block: Array) -> Array:
    """`edges.T @ (row_scale * (edges @ block))` in one pass, for `LANES` float32 columns."""
    out = np.zeros_like(block)
    _there_and_back(*csr_arrays(edges, np.float32), row_scale, block.ravel(), out.ravel())
    return out


def one_there_and_back(edges: Sparse, ones: bool, row_scale: Array, column: Array) -> Array:
    """The same for one float64 column. `ones` promises that every value of `edges` is 1."""
    out = np.zeros_like(column)
    _one_there_and_back(*csr_arrays(edges), ones, row_scale, column.ravel(), out.ravel())
    return out


def _add_lanes(
    typing: object,
    target: types.Array,
    at: types.Integer,
    weight: types.Float,
    source: types.Array,
    start: types.Integer,
) -> Intrinsic:
    """Add `weight` times `LANES` floats of `source` to `target`, as one vector operation.

    Written as a loop this stays scalar, and is ten times slower. Offsets count whole vectors.
    """

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]
    ) -> None:
        lanes = ir.VectorType(ir.FloatType(), LANES)

        def address(array: int) -> ir.Value:
            data = data_pointer(context, builder, signature.args[array], values[array])
            return builder.gep(builder.bitcast(data, lanes.as_pointer()), [values[array + 1]])

        spread = builder.insert_element(lanes(None), values[2], ir.IntType(32)(0))
        spread = builder.shuffle_vector(spread, spread, ir.VectorType(ir.IntType(32), LANES)(None))
        product = builder.fmul(spread, builder.load(address(3), align=4), flags=["contract"])
        total = builder.fadd(builder.load(address(0), align=4), product, flags=["contract"])
        builder.store(total, address(0), align=4)

    return types.void(target, types.int64, types.float32, source, types.int64), generate


add_lanes = intrinsic_of(_add_lanes)


@compiled()
def _there_and_back(
    indptr: Array, indices: Array, data: Array, scale: Array, block: Array, out: Array
) -> None:
    total = np.empty(LANES, np.float32)
    for row in range(len(indptr) - 1):
        total[:] = 0
        for entry in range(indptr[row], indptr[row + 1]):
            add_lanes(total, 0, data[entry], block, indices[entry])
        for entry in range(indptr[row], indptr[row + 1]):
            add_lanes(out, indices[entry], data[entry] * scale[row], total, 0)


@compiled()
def _one_there_and_back(
    indptr: Array, indices: Array, data: Array, ones: bool, scale: Array, flow: Array, out: Array
) -> None:
    for row in range(len(indptr) - 1):
        start, stop, even, odd = indptr[row], indptr[row + 1], 0.0, 0.0
        if ones:
            # With two sums, an addition need not wait for the one before.
            if (stop - start) % 2:
                odd = flow[indices[start]]
            for entry in range(uint32(start + (stop - start) % 2), stop, 2):
                even += flow[indices[uint32(entry)]]
                odd += flow[indices[uint32(entry + 1)]]
            total = (even + odd) * scale[row]
            for entry in range(start, stop):
                out[indices[entry]] += total
        else:
            for entry in range(start, stop):
                even += data[entry] * flow[indices[entry]]
            total = even * scale[row]
            for entry in range(start, stop):
                out[indices[entry]] += data[entry] * total
