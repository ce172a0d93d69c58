import numpy as np
import pytest
from numpy.testing import assert_array_equal

from femrigid._numba.structs import Compiled, FloatRows, Ints, Struct, aligned, call, stack_copy


class Inner(Struct):
    scale: float


class Base(Struct):
    count: int
    rows: Ints


class Outer(Base):
    table: FloatRows
    inner: Inner
    total: float
    kernel: int
    words: int


@Compiled
def scale_rows(outer: Outer) -> int:
    for i in range(outer.count):
        row = outer.table[outer.rows[i]]
        for j in range(len(row)):
            row[j] *= outer.inner.scale
            outer.total += outer.table[outer.rows[i], j]
    return 7


@Compiled
def scale_first_row(outer: Outer) -> int:
    copy = stack_copy(outer, outer.words)
    copy.count = 1
    return call(outer.kernel, copy)


def outer():
    table = np.arange(6.0).reshape(3, 2)
    return Outer(count=2, rows=[2, 0], table=table, inner=Inner(scale=10)), table


def test_python_and_compiled_code_see_the_same_memory():
    struct, table = outer()
    assert scale_rows(struct) == 7
    assert_array_equal(table, [[0, 10], [2, 3], [40, 50]])
    assert struct.total == 100


def test_a_copy_on_the_stack_has_its_own_numbers_and_the_same_arrays():
    struct, table = outer()
    struct.set(kernel=scale_rows.address, words=Outer._size)
    assert scale_first_row(struct) == 7
    assert_array_equal(table, [[0, 1], [2, 3], [40, 50]])
    assert (struct.count, struct.total) == (2, 0)


def test_a_wrong_field_or_shape_is_refused():
    with pytest.raises(AttributeError, match="Base has no field 'table'"):
        Base(table=1)
    with pytest.raises(TypeError, match=r"cannot have the shape \(3,\)"):
        Outer(table=np.zeros(3))


@pytest.mark.parametrize("count", range(1, 6))
def test_aligned_arrays_start_on_a_cache_line(count):
    assert aligned(count, 4).ctypes.data % 64 == 0
