"""Vectors and 3 × 3 matrices that compiled code keeps in SIMD registers.

A `Vec` has four lanes: (x, y, z, 0), or a quaternion. A `Mat` is three column `Vec`s. Both are
values, with the usual operators: `+ - * /`, `@`, `v[0]`, `m[0]` (a column) and `m.T`. Small NumPy
arrays would cost thirty times as much. These names work in compiled code only.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, ConcreteTemplate, infer_global, signature
from numba.extending import infer_getattr, lower_builtin, lower_getattr, models, register_model

Vec: TypeAlias = Any
Mat: TypeAlias = Any
Builder: TypeAlias = Any

LANES = ir.VectorType(ir.DoubleType(), 4)
COLUMNS = ir.ArrayType(LANES, 3)


class Register(types.Type):
    """The numba type of a `Vec` or a `Mat`."""


VEC, MAT = Register("Vec"), Register("Mat")
REAL, INDEX = types.float64, types.int64
# Generated kernels import nothing from the engine, so they add plain tuples.
_TRIPLE = types.UniTuple(REAL, 3)
_TRIPLES = types.UniTuple(_TRIPLE, 3)


@register_model(Register)
class _RegisterModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Register) -> None:
        super().__init__(manager, kind, LANES if kind == VEC else COLUMNS)


_cases: dict[Any, list[Any]] = {}


def define(function: Any, result: Any, arguments: tuple[Any, ...], emit: Callable) -> None:
    """Teach numba one signature of `function`; `emit(builder, *values)` writes its LLVM."""
    if function not in _cases:
        _cases[function] = []
        members = {"key": function, "cases": _cases[function], "unsafe_casting": True}
        infer_global(function, types.Function(type("Template", (ConcreteTemplate,), members)))
    _cases[function].append(signature(result, *arguments))
    lower_builtin(function, *arguments)(lambda _, builder, __, values: emit(builder, *values))


def primitive(result: Any, *arguments: Any) -> Callable[[Callable], Any]:
    """Make a function that writes LLVM callable from compiled code, less its first argument."""

    def register(emit: Callable) -> Any:
        define(emit, result, arguments, emit)
        return emit

    return register


def _int(value: int) -> Any:
    return ir.IntType(32)(value)


def _shuffle(b: Builder, u: Vec, v: Vec, *lanes: int) -> Vec:
    return b.shuffle_vector(u, v, ir.Constant(ir.VectorType(ir.IntType(32), 4), list(lanes)))


def _lane(b: Builder, v: Vec, lane: int) -> Vec:
    return _shuffle(b, v, v, lane, lane, lane, lane)


def _columns(b: Builder, m: Mat) -> list[Any]:
    return [b.extract_value(m, j) for j in range(3)]


@primitive(VEC, REAL, REAL, REAL, REAL)
def vec4(b: Builder, *values: Any) -> Vec:
    """A `Vec` from all four lanes."""
    v = LANES([0.0] * 4)
    for lane, value in enumerate(values):
        v = b.insert_element(v, value, _int(lane))
    return v


@primitive(VEC, REAL, REAL, REAL)
def vec(b: Builder, x: Any, y: Any, z: Any) -> Vec:
    return vec4(b, x, y, z)


@primitive(VEC)
def zero(b: Builder) -> Vec:
    return vec4(b)


@primitive(VEC, REAL)
def splat(b: Builder, value: Any) -> Vec:
    """One value in every lane."""
    return _lane(b, vec4(b, value), 0)


@primitive(VEC, VEC, INDEX, REAL)
def put(b: Builder, v: Vec, lane: Any, value: Any) -> Vec:
    """`v` with one lane replaced."""
    return b.insert_element(v, value, lane)


@primitive(REAL, VEC, VEC)
def dot(b: Builder, u: Vec, v: Vec) -> Any:
    product = b.fmul(u, v)
    x, y, z = (b.extract_element(product, _int(lane)) for lane in range(3))
    return b.fadd(b.fadd(x, y), z)


@primitive(REAL, VEC)
def norm(b: Builder, v: Vec) -> Any:
    return b.call(b.module.declare_intrinsic("llvm.sqrt", [ir.DoubleType()]), [dot(b, v, v)])


@primitive(types.boolean, VEC, VEC)
def differ(b: Builder, u: Vec, v: Vec) -> Any:
    """Whether any of the four lanes does. NaN differs from everything."""
    lanes = b.bitcast(b.fcmp_unordered("!=", u, v), ir.IntType(4))
    return b.icmp_unsigned("!=", lanes, lanes.type(0))


@primitive(VEC, VEC, VEC)
def cross(b: Builder, u: Vec, v: Vec) -> Vec:
    def roll(w: Vec) -> Vec:
        return _shuffle(b, w, w, 1, 2, 0, 3)

    return roll(b.fsub(b.fmul(u, roll(v)), b.fmul(roll(u), v)))


@primitive(MAT, VEC, VEC, VEC)
def mat(b: Builder, *columns: Vec) -> Mat:
    """A `Mat` from its columns."""
    return cgutils.pack_array(b, columns)


@primitive(MAT, REAL)
def eye(b: Builder, value: Any) -> Mat:
    """`value` times the identity."""
    return mat(b, *(put(b, zero(b), _int(j), value) for j in range(3)))


@primitive(MAT, VEC, VEC)
def outer(b: Builder, u: Vec, v: Vec) -> Mat:
    return mat(b, *(b.fmul(u, _lane(b, v, j)) for j in range(3)))


@primitive(MAT, VEC)
def skew(b: Builder, v: Vec) -> Mat:
    """The matrix with `skew(v) @ u == cross(v, u)`."""
    minus = b.fneg(v)
    picks = (3, 2, 5, 3), (6, 3, 0, 3), (1, 4, 3, 3)
    return mat(b, *(_shuffle(b, v, minus, *pick) for pick in picks))


def _transpose(b: Builder, m: Mat) -> Mat:
    x, y, z = _columns(b, m)
    pairs = (_shuffle(b, x, y, j, j + 4, 3, 3) for j in range(3))
    return mat(b, *(_shuffle(b, pair, z, 0, 1, j + 4, 7) for j, pair in enumerate(pairs)))


def _apply(b: Builder, m: Mat, v: Vec) -> Vec:
    x, y, z = (b.fmul(column, _lane(b, v, j)) for j, column in enumerate(_columns(b, m)))
    return b.fadd(b.fadd(x, y), z)


def _by_column(emit: Callable) -> Callable:
    return lambda b, *ms: mat(
        b, *(emit(b, *c) for c in zip(*(_columns(b, m) for m in ms), strict=True))
    )


def _lanewise(name: str) -> Callable:
    def emit(b: Builder, v: Vec) -> Vec:
        kind = ir.FunctionType(LANES, [LANES])
        return b.call(cgutils.get_or_insert_function(b.module, kind, f"llvm.{name}.v4f64"), [v])

    return emit


def _window(first: int) -> Any:
    @primitive(VEC, VEC, VEC)
    def four_lanes(b: Builder, u: Vec, v: Vec) -> Vec:
        # Without the fence, AVX-512 loads two neighbours as one, which waits for both their stores.
        return _shuffle(b, u, _lanewise("arithmetic.fence")(b, v), *range(first, first + 4))

    return four_lanes


# Of two `Vec`s in a row: what is one lane back from the second, and one lane on from the first.
# To load those unaligned would wait for the stores that they straddle.
lane_back, lane_on = _window(3), _window(1)


def _define_arithmetic(function: Any, emit: Callable) -> None:
    define(function, VEC, (VEC, VEC), emit)
    define(function, VEC, (VEC, REAL), lambda b, v, s: emit(b, v, splat(b, s)))
    define(function, VEC, (REAL, VEC), lambda b, s, v: emit(b, splat(b, s), v))


def _define_sum(function: Any, emit: Callable) -> None:
    def with_tuple(b: Builder, v: Vec, values: Any) -> Vec:
        return emit(b, v, vec4(b, *_columns(b, values)))

    _define_arithmetic(function, emit)
    define(function, MAT, (MAT, MAT), _by_column(emit))
    define(function, VEC, (VEC, _TRIPLE), with_tuple)
    define(function, MAT, (MAT, _TRIPLES), _by_column(with_tuple))


def _scale(b: Builder, m: Mat, s: Any) -> Mat:
    return mat(b, *(b.fmul(column, splat(b, s)) for column in _columns(b, m)))


def _larger(b: Builder, u: Vec, v: Vec) -> Vec:
    return b.select(b.fcmp_ordered(">", u, v), u, v)


def _smaller(b: Builder, u: Vec, v: Vec) -> Vec:
    return b.select(b.fcmp_ordered("<", u, v), u, v)


for _function in (operator.add, operator.iadd):
    _define_sum(_function, ir.IRBuilder.fadd)
for _function in (operator.sub, operator.isub):
    _define_sum(_function, ir.IRBuilder.fsub)
for _function in (operator.mul, operator.imul):
    _define_arithmetic(_function, ir.IRBuilder.fmul)
    define(_function, MAT, (MAT, REAL), _scale)
_define_arithmetic(operator.truediv, ir.IRBuilder.fdiv)
_define_arithmetic(max, _larger)
_define_arithmetic(min, _smaller)
define(operator.mul, MAT, (REAL, MAT), lambda b, s, m: _scale(b, m, s))
define(operator.neg, VEC, (VEC,), ir.IRBuilder.fneg)
define(operator.neg, MAT, (MAT,), _by_column(ir.IRBuilder.fneg))
define(operator.matmul, VEC, (MAT, VEC), _apply)
define(
    operator.matmul,
    MAT,
    (MAT, MAT),
    lambda b, m, n: mat(b, *(_apply(b, m, column) for column in _columns(b, n))),
)
define(math.sqrt, VEC, (VEC,), _lanewise("sqrt"))
define(math.floor, VEC, (VEC,), _lanewise("floor"))
define(abs, VEC, (VEC,), _lanewise("fabs"))
define(operator.getitem, REAL, (VEC, INDEX), ir.IRBuilder.extract_element)


def _column(b: Builder, m: Mat, j: Any) -> Vec:
    x, y, z = _columns(b, m)
    first, second = (b.icmp_signed("==", j, j.type(k)) for k in range(2))
    return b.select(first, x, b.select(second, y, z))


define(operator.getitem, VEC, (MAT, INDEX), _column)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = MAT

    def resolve_T(self, _: Register) -> Register:
        return MAT


lower_getattr(MAT, "T")(lambda _, builder, __, m: _transpose(builder, m))
