"""Compile on a second core what a first run will need later. The disk cache hands it over.

Nothing waits for that process. Whatever it has not finished in time is compiled as usual.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core import event

from femrigid._numba.cache import lock_between_processes

_PROGRAM = """
import importlib, sys
root, module, name = sys.argv[1:]
sys.path.insert(0, root)
getattr(importlib.import_module(module), name)()
"""


@contextmanager
def compiling_ahead(work: Callable[[], object]) -> Iterator[None]:
    """If anything is compiled within the block, have another process call this function too."""
    with event.install_listener("numba:run_pass", _Starter(work)):
        yield


class _Starter(event.Listener):
    def __init__(self, work: Callable[[], object]) -> None:
        self._work = work

    def on_start(self, _: Any) -> None:
        _start(self._work.__module__, self._work.__name__)

    def on_end(self, _: Any) -> None:
        pass


@cache
def _start(module: str, name: str) -> None:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # A sweep's workers have every core already, and a program that embeds Python has none to start.
    in_sweep = lock_between_processes.cache_info().currsize
    if (cores or 1) < 2 or in_sweep or not Path(sys.executable).name.lower().startswith("python"):
        return
    command = [sys.executable, "-P", "-c", _PROGRAM, str(Path(__file__).parents[2]), module, name]
    streams: Any = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    with suppress(OSError):
        process = subprocess.Popen(command, **streams)
        atexit.register(process.wait)
        atexit.register(process.kill)  # which runs first
