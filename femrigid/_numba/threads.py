"""A second thread that takes half of each long loop.

Work is divided by its size alone, and the halves never write to the same place. So a run gives the
same bits with the thread or without it. The threads meet at two of CPython's own locks, which
compiled code can use without the GIL on every system.
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, is_jitted

from femrigid._numba.jit import inline, routine
from femrigid._numba.simd import INDEX
from femrigid._numba.structs import WORD, Compiled, Struct, call

# Items in a loop from which a second core pays. Fewer fit in the caches, where one core is fast.
LARGE = 12_000
# Tries at a lock before sleeping on it: about as long as waking up would take.
_TRIES = 4000

# A crew, and two numbers: the first half ends at one, and the second at the other.
Split: TypeAlias = Any


class Crew(Struct):
    """Nothing here outlasts a call of `helping`."""

    idle: int  # there is a second thread, and it has no job
    acquire: int  # C functions
    release: int
    posted: int  # locks, which are open while there is a job to take, or a finished one
    finished: int
    job: int  # a function of these arguments and a range; 0 sends the thread home
    arguments: int
    first: int
    end: int


@inline
def halves(crew: Crew, count: int) -> Split:
    return crew, count // 2 if count >= LARGE else 0, count


def shared(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a loop `function(first, end, *arguments)`, to be called with a `Split` for its range.

    A first half that is empty leaves all to the calling thread.
    """
    whole = function if is_jitted(function) else routine(function)
    bind = _binder(whole)

    def share(split: Split, *arguments: Any) -> None:
        crew, middle, end = split
        if middle and crew.idle:
            job, place = bind(arguments)
            _fork(crew, job, place, middle, end)
        else:
            whole(0, end, *arguments)

    # The linker would take functions of one name and signature for the same.
    share.__module__, share.__qualname__ = function.__module__, f"share{function.__name__}"
    return inline(share)


@contextmanager
def helping(crew: Crew) -> Iterator[None]:
    """Give the crew its second thread, unless there is one core or others are to have the rest."""
    if numba.config.NUMBA_NUM_THREADS < 2 or os.environ.get("OMP_NUM_THREADS") == "1":
        yield
        return
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    acquire, release, free = (
        ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int)((name, ctypes.pythonapi))
        for name in ("PyThread_acquire_lock", "PyThread_release_lock", "PyThread_free_lock")
    )
    for name, function in ("acquire", acquire), ("release", release):
        setattr(crew, name, ctypes.cast(function, ctypes.c_void_p).value)
    crew.posted, crew.finished = locks = allocate(), allocate()
    for lock in locks:
        acquire(lock, 0)
    _ = _serve.address  # compile here, where a failure can be raised
    thread = threading.Thread(target=_serve, args=[crew], daemon=True)
    try:
        thread.start()
        crew.idle = True
        yield
    finally:
        crew.idle = crew.job = 0
        release(crew.posted, 0)
        if thread.ident:
            thread.join()
        for lock in locks:
            free(lock, 0)


@routine
def _fork(crew: Crew, job: int, arguments: int, middle: int, end: int) -> None:
    crew.idle, crew.job, crew.arguments, crew.first, crew.end = False, job, arguments, middle, end
    call(crew.release, crew.posted)
    call(job, arguments, 0, middle)
    # On a busy machine the other thread may not have started. Then its half is taken back.
    if call(crew.acquire, crew.posted, 0) & 1:
        call(job, arguments, middle, end)
    else:
        _wait(crew, crew.finished)
    crew.idle = True


@Compiled
def _serve(crew: Crew) -> int:
    while True:
        _wait(crew, crew.posted)
        if not crew.job:
            return 1
        call(crew.job, crew.arguments, crew.first, crew.end)
        call(crew.release, crew.finished)


@inline
def _wait(crew: Crew, lock: int) -> None:
    tries = 0
    while not call(crew.acquire, lock, int(tries >= _TRIES)) & 1:
        tries += 1


def _binder(function: Any) -> Any:
    """Make `bind(arguments)`: the address of a plain C function for the loop, and that of its
    arguments on the caller's stack."""

    @intrinsic
    def bind(_: Any, arguments: Any) -> Any:
        kinds = INDEX, INDEX, *arguments
        function.compile(kinds)
        compiled = function.overloads[kinds]

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            place = cgutils.alloca_once_value(builder, values[0])
            job = ir.Function(builder.module, ir.FunctionType(WORD, [WORD] * 3), "job")
            job.linkage = "internal"
            body, (address, first, end) = ir.IRBuilder(job.append_basic_block()), job.args
            bound = cgutils.unpack_tuple(body, body.load(body.inttoptr(address, place.type)))
            context.add_linking_libs([compiled.library])
            context.call_internal_no_propagate(
                body, compiled.fndesc, compiled.signature, [first, end, *bound]
            )
            body.ret(WORD(1))
            addresses = [builder.ptrtoint(pointer, WORD) for pointer in (job, place)]
            return context.make_tuple(builder, signature.return_type, addresses)

        return types.UniTuple(INDEX, 2)(arguments), emit

    return bind
