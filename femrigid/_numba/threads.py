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

# A worker, and two numbers: the first half ends at one, and the second at the other.
Split: TypeAlias = Any


class WorkerThread(Struct):
    """Nothing here outlasts a call of `running`."""

    idle: int  # there is a second thread, and it has no job
    acquire: int  # C functions
    release: int
    posted: int  # locks, which are open while there is a job to take, or a finished one
    finished: int
    job: int  # a function of these arguments and a range; 0 ends the thread
    arguments: int
    first: int
    end: int


@inline
def halves(worker: WorkerThread, count: int) -> Split:
    return worker, count // 2 if count >= LARGE else 0, count


def shared(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a loop `function(first, end, *arguments)`, to be called with a `Split` for its range.

    A first half that is empty leaves all to the calling thread.
    """
    whole = function if is_jitted(function) else routine(function)
    bind = _binder(whole)

    def split_loop(split: Split, *arguments: Any) -> None:
        worker, middle, end = split
        if middle and worker.idle:
            job, place = bind(arguments)
            _fork(worker, job, place, middle, end)
        else:
            whole(0, end, *arguments)

    # The linker would take functions of one name and signature for the same.
    split_loop.__module__ = function.__module__
    split_loop.__qualname__ = f"split{function.__name__}"
    return inline(split_loop)


@contextmanager
def running(worker: WorkerThread) -> Iterator[None]:
    """Start the worker's thread, unless there is one core or others are to have the rest."""
    if numba.config.NUMBA_NUM_THREADS < 2 or os.environ.get("OMP_NUM_THREADS") == "1":
        yield
        return
    allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
    acquire, release, free = (
        ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int)((name, ctypes.pythonapi))
        for name in ("PyThread_acquire_lock", "PyThread_release_lock", "PyThread_free_lock")
    )
    for name, function in ("acquire", acquire), ("release", release):
        setattr(worker, name, ctypes.cast(function, ctypes.c_void_p).value)
    worker.posted, worker.finished = locks = allocate(), allocate()
    for lock in locks:
        acquire(lock, 0)
    _ = _serve.address  # compile here, where a failure can be raised
    thread = threading.Thread(target=_serve, args=[worker], daemon=True)
    try:
        thread.start()
        worker.idle = True
        yield
    finally:
        worker.idle = worker.job = 0
        release(worker.posted, 0)
        if thread.ident:
            thread.join()
        for lock in locks:
            free(lock, 0)


@routine
def _fork(worker: WorkerThread, job: int, arguments: int, middle: int, end: int) -> None:
    worker.idle, worker.job, worker.arguments, worker.first, worker.end = (
        False,
        job,
        arguments,
        middle,
        end,
    )
    call(worker.release, worker.posted)
    call(job, arguments, 0, middle)
    # On a busy machine the other thread may not have started. Then its half is taken back.
    if call(worker.acquire, worker.posted, 0) & 1:
        call(job, arguments, middle, end)
    else:
        _wait(worker, worker.finished)
    worker.idle = True


@Compiled
def _serve(worker: WorkerThread) -> int:
    while True:
        _wait(worker, worker.posted)
        if not worker.job:
            return 1
        call(worker.job, worker.arguments, worker.first, worker.end)
        call(worker.release, worker.finished)


@inline
def _wait(worker: WorkerThread, lock: int) -> None:
    tries = 0
    while not call(worker.acquire, lock, int(tries >= _TRIES)) & 1:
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
