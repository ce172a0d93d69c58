"""Records of numbers and arrays that Python and compiled code share through one pointer.

Declare a `Struct` with annotations. Python sees NumPy arrays; compiled code sees bare views, with
`len` and indexing but no bounds, negative indices or reference counts. So a call into a kernel
costs a few nanoseconds, and the kernel compiles quickly.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from functools import cached_property, partial
from inspect import get_annotations
from struct import Struct as Packer
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from femrigid._numba.cache import disk_cache, stamped
from femrigid._numba.jit import OPTIONS
from femrigid._numba.simd import INDEX, MAT, REAL, VEC

WORD = ir.IntType(64)


class View(types.Type):
    """Three words: address, length, and the length of a row."""

    def __init__(self, item: Any, rows: bool) -> None:
        self.item, self.rows = item, rows
        super().__init__(f"{item}[{':, :' if rows else ':'}]")


class _Pointer(types.Type):
    """The address of a struct, with each field's type and first word."""

    def __init__(self, name: str, fields: dict[str, tuple[Any, int]]) -> None:
        self.fields = fields
        self._key = name, tuple(fields.items())
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self._key


Floats: TypeAlias = Annotated[Any, View(REAL, False)]
Ints: TypeAlias = Annotated[Any, View(INDEX, False)]
Vecs: TypeAlias = Annotated[Any, View(VEC, False)]  # (n, 4) in Python
Mats: TypeAlias = Annotated[Any, View(MAT, False)]  # (n, 3, 4) in Python: column, then row
FloatRows: TypeAlias = Annotated[Any, View(REAL, True)]
IntRows: TypeAlias = Annotated[Any, View(INDEX, True)]
VecRows: TypeAlias = Annotated[Any, View(VEC, True)]

_ITEM_SHAPES = {REAL: (), INDEX: (), VEC: (4,), MAT: (3, 4)}


_pack_view = Packer("3q").pack_into


def address_of(array: np.ndarray) -> int:
    """That of its data, from NumPy's C structure: `array.ctypes.data` takes ten times as long."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


def aligned(*shape: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no `Vec` straddles two."""
    size = math.prod(shape)
    room = np.zeros(size + 8)
    start = -address_of(room) % 64 // 8
    return room[start : start + size].reshape(shape)


class Struct:
    """Fields are `int`, `float`, an array type of this module, or another `Struct`.

    A subclass adds fields after those of its base. Numbers start at zero and arrays empty.
    An array of the right type and layout is shared, not copied.
    """

    numba_type: ClassVar[Any] = _Pointer("Struct", {})
    _size: ClassVar[int] = 0
    _memory: ClassVar[tuple[Any, Any]]  # the types of its words, as integers and as reals

    def __init_subclass__(cls) -> None:
        fields = dict(cls.numba_type.fields)
        for name, hint in get_annotations(cls).items():
            kind = _numba_type(hint)
            fields[name] = kind, cls._size
            setattr(cls, name, _field(name, kind, cls._size))
            cls._size += 3 if isinstance(kind, View) else 1
        cls.numba_type = _Pointer(cls.__name__, fields)
        cls._memory = ctypes.c_int64 * cls._size, ctypes.c_double * cls._size

    def __init__(self, **fields: Any) -> None:
        self._words = self._memory[0]()
        self.address = ctypes.addressof(self._words)
        self._reals = self._memory[1].from_address(self.address)
        self._kept: dict[str, Any] = {}
        self.set(**fields)

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            if name not in self.numba_type.fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            setattr(self, name, value)


def _numba_type(hint: Any) -> Any:
    if hint in (int, float):
        return INDEX if hint is int else REAL
    return getattr(hint, "numba_type", None) or hint.__metadata__[0]


def _field(name: str, kind: Any, word: int) -> property:
    if kind == REAL:
        return property(lambda s: s._reals[word], lambda s, x: s._reals.__setitem__(word, x))
    if kind == INDEX:
        return property(lambda s: s._words[word], lambda s, x: s._words.__setitem__(word, x))

    def link(struct: Struct, other: Struct) -> None:
        struct._kept[name], struct._words[word] = other, other.address

    if isinstance(kind, _Pointer):
        return property(lambda s: s._kept.get(name), link)

    item, axes = _ITEM_SHAPES[kind.item], 1 + kind.rows
    empty = np.zeros((0,) * axes + item, np.int64 if kind.item == INDEX else float)

    dtype, dimensions = empty.dtype, empty.ndim

    def bind(struct: Struct, values: Any) -> None:
        array = np.ascontiguousarray(values, dtype)
        if len(shape := array.shape) != dimensions or shape[axes:] != item:
            raise TypeError(f"{name} is {kind}, which cannot have the shape {shape}")
        struct._kept[name] = array
        _pack_view(struct._words, 8 * word, address_of(array), shape[0], shape[axes - 1])

    return property(lambda s: s._kept.get(name, empty), bind)


class Compiled:
    """A function of structs that returns an int, compiled on first use and cached on disk.

    Python calls it directly, and compiled code calls its `address` through `call`. It must
    return non-zero: an exception in compiled code comes back as 0.
    """

    def __init__(self, function: Callable[..., int], *structs: type[Struct]) -> None:
        self._function = function
        self._structs = structs or tuple(get_annotations(function).values())[:-1]
        self.__doc__, self.file = function.__doc__, function.__code__.co_filename

    @cached_property
    def _code(self) -> Any:
        arguments = tuple(struct.numba_type for struct in self._structs)
        function = stamped(self._function, __file__)
        code: Any = CFunc(function, (arguments, INDEX), {}, {"_nrt": False, **OPTIONS})
        code._cache = disk_cache(function)
        code.compile()
        return code

    @property
    def address(self) -> int:
        return self._code.address

    @cached_property
    def _entry(self) -> Any:
        return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + len(self._structs)))(self.address)

    def __call__(self, *structs: Struct) -> int:
        return self._entry(*[struct.address for struct in structs])

    def bound(self, *structs: Struct) -> Callable[[], int]:
        """A quicker way to call it on these, which the caller must keep alive."""
        return partial(self._entry, *[ctypes.c_int64(struct.address) for struct in structs])


@intrinsic
def call(_: Any, function: Any, *arguments: Any) -> Any:
    """Call a `Compiled` or C function by its address. Its arguments are structs or integers."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(WORD, [WORD] * len(arguments)).as_pointer()
        return builder.call(
            builder.inttoptr(values[0], kind), cgutils.unpack_tuple(builder, values[1])
        )

    return INDEX(function, types.StarArgTuple.from_types(arguments)), emit


@register_model(_Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Pointer) -> None:
        super().__init__(manager, kind, WORD)


@register_model(View)
class _ViewModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: View) -> None:
        super().__init__(manager, kind, ir.ArrayType(WORD, 3))


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Pointer

    def generic_resolve(self, struct: _Pointer, name: str) -> Any:
        return struct.fields[name][0] if name in struct.fields else None


def tagged(builder: Any, access: Any, group: str) -> Any:
    """Tell LLVM that fields, integers and reals never overlap, so it can hoist loads."""
    add = builder.module.add_metadata
    kind = add([group, add(["femrigid"]), WORD(0)])
    access.set_metadata("tbaa", add([kind, kind, WORD(0)]))
    return access


def _field_at(context: Any, builder: Any, struct: Any, kind: Any, word: int) -> Any:
    address = builder.add(struct, WORD(8 * word))
    return builder.inttoptr(address, context.get_value_type(kind).as_pointer())


@lower_getattr_generic(_Pointer)
def _get_field(context: Any, builder: Any, struct: _Pointer, value: Any, name: str) -> Any:
    kind, word = struct.fields[name]

    def load(item: Any, offset: int) -> Any:
        place = _field_at(context, builder, value, item, word + offset)
        return tagged(builder, builder.load(place), "field")

    if isinstance(kind, View):
        return cgutils.pack_array(builder, [load(INDEX, offset) for offset in range(3)])
    return load(kind, 0)


@lower_setattr_generic(_Pointer)
def _set_field(context: Any, builder: Any, sig: Any, values: Any, name: str) -> None:
    kind, word = sig.args[0].fields[name]
    value = context.cast(builder, values[1], sig.args[1], kind)
    tagged(
        builder, builder.store(value, _field_at(context, builder, values[0], kind, word)), "field"
    )


def _indexed(view: Any, index: Any) -> tuple[Any, Any] | None:
    """The types of an index and of what it picks."""
    if not isinstance(view, View):
        return None
    if isinstance(index, types.Integer):
        return INDEX, View(view.item, False) if view.rows else view.item
    if view.rows and isinstance(index, types.BaseTuple) and len(index) == 2:
        return types.UniTuple(INDEX, 2), view.item
    return None


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        found = _indexed(*args)
        return found and signature(found[1], args[0], found[0])


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        found = _indexed(*args[:2])
        return found and signature(types.none, args[0], found[0], args[0].item)


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, args: Any, _: Any) -> Any:
        return signature(INDEX, *args) if isinstance(args[0], View) else None


def _item_at(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    view, index = sig.args[:2]
    address, _, stride = cgutils.unpack_tuple(builder, values[0], 3)
    offset = values[1]
    if view.rows:
        whole = index == INDEX
        row, column = (offset, WORD(0)) if whole else cgutils.unpack_tuple(builder, offset, 2)
        offset = builder.add(builder.mul(row, stride), column)
    start = builder.inttoptr(address, context.get_value_type(view.item).as_pointer())
    return builder.gep(start, [offset], inbounds=True)


def _parts(builder: Any, place: Any, item: Any) -> list[Any]:
    if item == MAT:
        return [cgutils.gep_inbounds(builder, place, 0, j) for j in range(3)]
    return [place]


@lower_builtin(operator.getitem, View, types.Any)
def _get_item(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    place, item = _item_at(context, builder, sig, values), sig.return_type
    if isinstance(item, View):
        stride = builder.extract_value(values[0], 2)
        return cgutils.pack_array(builder, [builder.ptrtoint(place, WORD), stride, stride])
    group = "integer" if item == INDEX else "real"
    parts = [tagged(builder, builder.load(p, align=8), group) for p in _parts(builder, place, item)]
    return cgutils.pack_array(builder, parts) if item == MAT else parts[0]


@lower_builtin(operator.setitem, View, types.Any, types.Any)
def _set_item(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    place, item = _item_at(context, builder, sig, values), sig.args[0].item
    parts = cgutils.unpack_tuple(builder, values[2], 3) if item == MAT else [values[2]]
    for part, target in zip(parts, _parts(builder, place, item), strict=True):
        tagged(
            builder, builder.store(part, target, align=8), "integer" if item == INDEX else "real"
        )
    return context.get_dummy_value()


lower_builtin(len, View)(lambda _, builder, __, values: builder.extract_value(values[0], 1))


@intrinsic
def stack_copy(_: Any, struct: Any, words: Any) -> Any:
    """A struct's fields on the caller's stack, with those of its subclass."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        copy = builder.alloca(WORD, values[1])
        cgutils.raw_memcpy(builder, copy, builder.inttoptr(values[0], copy.type), values[1], 8)
        return builder.ptrtoint(copy, WORD)

    return struct(struct, INDEX), emit
