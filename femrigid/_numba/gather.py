"""Read and write four rows of a struct's array at once, one in each SIMD lane.

A tuple of four indices picks four rows. Further indices go into each, down to a `Vec` of four
numbers or a tuple of four integers. So `q[nodes[i][0]][2]` reads the same for one `i` as for four.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from femrigid._numba.jit import inline
from femrigid._numba.lanes import Triple
from femrigid._numba.simd import (
    INDEX,
    LANES,
    MAT,
    REAL,
    VEC,
    Builder,
    Vec,
    define,
    primitive,
    splat,
    vec4,
)
from femrigid._numba.structs import WORD, View, tagged

_FOUR = types.UniTuple(INDEX, 4)
_BYTES = {INDEX: 8, REAL: 8, VEC: 32, MAT: 96}


class _Rows(types.Type):
    """The addresses of four rows of one kind of item."""


@register_model(_Rows)
class _RowsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Rows) -> None:
        super().__init__(manager, kind, ir.ArrayType(WORD, 4))


_INTEGERS, _REALS, _VECS = (_Rows(f"four rows of {item}") for item in (INDEX, REAL, VEC))


def _places(b: Builder, rows: Any, index: Any, kind: Any) -> list[Any]:
    starts = (b.inttoptr(row, kind.as_pointer()) for row in cgutils.unpack_tuple(b, rows, 4))
    return [b.gep(start, [index], inbounds=True) for start in starts]


def _define_pick(view: View, result: _Rows) -> None:
    def emit(b: Builder, value: Any, four: Any) -> Any:
        start, _, width = cgutils.unpack_tuple(b, value, 3)
        stride = b.mul(width if view.rows else WORD(1), WORD(_BYTES[view.item]))
        offsets = (b.mul(i, stride) for i in cgutils.unpack_tuple(b, four, 4))
        return cgutils.pack_array(b, [b.add(start, offset) for offset in offsets])

    define(operator.getitem, result, (view, _FOUR), emit)


def _integers(b: Builder, rows: Any, index: Any) -> Any:
    places = _places(b, rows, index, WORD)
    return cgutils.pack_array(b, [tagged(b, b.load(place), "integer") for place in places])


def _reals(b: Builder, rows: Any, index: Any) -> Vec:
    places = _places(b, rows, index, ir.DoubleType())
    return vec4(b, *(tagged(b, b.load(place), "real") for place in places))


def _vecs(b: Builder, rows: Any, index: Any) -> Any:
    return cgutils.pack_array(b, [b.ptrtoint(x, WORD) for x in _places(b, rows, index, LANES)])


_define_pick(View(INDEX, True), _INTEGERS)
_define_pick(View(REAL, True), _REALS)
_define_pick(View(VEC, False), _REALS)
_define_pick(View(MAT, False), _VECS)
define(operator.getitem, _FOUR, (_INTEGERS, INDEX), _integers)
define(operator.getitem, VEC, (_REALS, INDEX), _reals)
define(operator.getitem, _REALS, (_VECS, INDEX), _vecs)


@primitive(INDEX, _REALS, INDEX, VEC)
def scatter(b: Builder, rows: Any, index: Any, values: Vec) -> Any:
    """Set one number of each row."""
    for lane, place in enumerate(_places(b, rows, index, ir.DoubleType())):
        tagged(b, b.store(b.extract_element(values, WORD(lane)), place), "real")
    return index


@primitive(INDEX, _REALS, VEC, VEC, VEC, VEC)
def _add(b: Builder, rows: Any, weights: Vec, *axes: Vec) -> Any:
    for lane, place in enumerate(_places(b, rows, WORD(0), LANES)):
        vector = vec4(b, *(b.extract_element(axis, WORD(lane)) for axis in axes))
        vector = b.fmul(vector, splat(b, b.extract_element(weights, WORD(lane))))
        total = b.fadd(tagged(b, b.load(place, align=8), "real"), vector)
        tagged(b, b.store(total, place, align=8), "real")
    return WORD(0)


@inline
def scatter_add(rows: Any, weights: Vec, vectors: Triple) -> None:
    """Add a weighted vector to each of four, of which some may be the same."""
    _add(rows, splat(1.0), weights * vectors[0], weights * vectors[1], weights * vectors[2])


@inline
def scatter_blocks(rows: Any, sign: float, columns: tuple[Triple, ...]) -> None:
    """Likewise for matrices."""
    x, y, z = columns
    _add(rows[0], splat(sign), x[0], x[1], x[2])
    _add(rows[1], splat(sign), y[0], y[1], y[2])
    _add(rows[2], splat(sign), z[0], z[1], z[2])


@inline
def four_from(first: int, end: int) -> tuple[tuple[int, ...], Vec]:
    """The next four indices, and a weight for each. Past `end` they repeat, with a weight of 0."""
    last = end - 1
    indices = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
    return indices, vec4(1.0, first < last, first + 1 < last, first + 2 < last)
