"""Run cases in other processes, so that no failure of one harms another."""

import os
import pickle
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Future,
    ProcessPoolExecutor,
    as_completed,
    wait,
)
from dataclasses import dataclass
from functools import cache
from multiprocessing.reduction import ForkingPickler
from typing import Any
from uuid import uuid4

from femrigid._numba.cache import lock_between_processes
from femrigid.analysis.progress import in_sweep
from femrigid.errors import FemrigidError

Function = Callable[[Any], Any]
Outcomes = Generator[tuple[int, Any], None, None]  # a case's index, and its value or exception

# Each worker has a core to itself, so a library's threads would only fight.
_THREADS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


def run_locally(function: Function, cases: dict[int, Any], workers: int | None) -> Outcomes:
    """Each worker is a pool of its own, because a pool dies whole with any of its processes."""
    import loky

    def new_pool() -> Any:
        limits = {name: os.environ.get(name, "1") for name in _THREADS}
        return loky.ProcessPoolExecutor(1, initializer=_leave_with_parent, env=limits)

    count = min(workers or loky.cpu_count(), len(cases))
    waiting, pools = deque(cases), [new_pool() for _ in range(count)]
    idle = [*range(count)]
    running: dict[Future[Any], tuple[int, int]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                index, slot = waiting.popleft(), idle.pop()
                running[_submit(pools[slot], function, cases[index])] = index, slot
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, slot = running.pop(future)
                idle.append(slot)
                if isinstance(future.exception(), BrokenExecutor):
                    pools[slot].shutdown(kill_workers=True)
                    pools[slot] = new_pool()
                yield index, _outcome(future)
    finally:
        for slot, pool in enumerate(pools):
            pool.shutdown(wait=False, kill_workers=slot not in idle)


def run_on(executor: Any, function: Function, cases: dict[int, Any]) -> Outcomes:
    """A case that is lost with a worker, perhaps through another's fault, runs again alone.

    It runs nowhere but in this executor, whose workers may have been set up for it.
    """
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    futures: dict[Future[Any], int] = {}
    lost = {}
    try:
        for index, case in cases.items():
            futures[_submit(executor, function, case)] = index
        for future in as_completed(futures):
            if future.cancelled() or future.exception():
                lost[futures[future]] = cases[futures[future]]
            else:
                yield futures[future], _outcome(future)
        for index, case in lost.items():
            futures[future := _submit(executor, function, case)] = index
            if isinstance(value := _outcome(future), BrokenExecutor):
                value.add_note("The executor takes no more cases. Sweep again with a new one.")
            yield index, value
    finally:
        for future in futures:
            future.cancel()


def _submit(executor: Any, function: Function, case: Any) -> Future[Any]:
    try:
        # Dask would take two equal calls for one, and look inside lists and tuples for tasks.
        return executor.submit(_Attempt(function, case, _pickler(executor)), uuid4().hex)
    except Exception as error:
        failed: Future[Any] = Future()
        failed.set_exception(error)
        return failed


def _outcome(future: Future[Any]) -> Any:
    try:
        value = future.result()
        return pickle.loads(value.content) if isinstance(value, _Pickled) else value
    except Exception as error:
        return error


@dataclass
class _Pickled:
    """A value on its way between processes. Where an executor itself fails to pickle or unpickle
    one, it may break for every case, or never settle the future."""

    content: bytes


def _pickler(executor: Any) -> Callable[[Any], bytes] | None:
    """How a call travels to this executor's workers, if we know."""
    import cloudpickle

    if type(executor).__module__.startswith("distributed."):
        return cloudpickle.dumps
    if not isinstance(executor, ProcessPoolExecutor):
        return None
    return _by_name if getattr(executor, "_initializer", None) else _by_name_or_value


def _by_name(call: Any) -> bytes:
    """A function that is sent by value takes its globals along, not those of the initializer."""
    try:
        return bytes(ForkingPickler.dumps(call))
    except Exception as error:
        error.add_note("For a pool with an initializer, define the function at the top level.")
        raise


def _by_name_or_value(value: Any) -> bytes:
    """By name where that works, so that a class is the same class at the other end."""
    import cloudpickle

    try:
        return bytes(ForkingPickler.dumps(value))
    except Exception:
        return cloudpickle.dumps(value)


@cache
def _process(pid: int) -> str:
    """Tells processes apart, even on different machines."""
    return uuid4().hex


class _Attempt:
    """A call that returns its exception, so that one from the executor means a lost case."""

    def __init__(self, function: Function, case: Any, dumps: Callable[[Any], bytes] | None) -> None:
        self.call: Any = function, case
        self.home, self.dumps = _process(os.getpid()), dumps

    def __getstate__(self) -> dict[str, Any]:
        call = _Pickled(self.dumps(self.call)) if self.dumps else self.call
        return {"call": call, "home": self.home, "dumps": None}

    def __call__(self, _: str) -> Any:
        if away := self.home != _process(os.getpid()):
            lock_between_processes(os.getpid())
        token = in_sweep.set(True)
        try:
            call = self.call
            function, case = pickle.loads(call.content) if isinstance(call, _Pickled) else call
            value = function(case)
            return _Pickled(_by_name_or_value(value)) if away else value
        except (Exception, SystemExit) as error:
            failure = (
                error
                if isinstance(error, Exception)
                else FemrigidError(f"The case called exit({error.code!r}).")
            )
            return _Pickled(_by_name_or_value(_portable(failure))) if away else failure
        finally:
            in_sweep.reset(token)


def _portable(error: Exception) -> Exception:
    """An exception that survives the way home, with its traceback as a note."""
    import cloudpickle

    note = "In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)[1:]).rstrip()
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        error = FemrigidError(f"{type(error).__name__}: {error}")
    error.add_note(note)
    return error


def _leave_with_parent() -> None:
    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()
