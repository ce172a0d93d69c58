import os
import time
from pathlib import Path

import numba
import pytest

from femrigid._numba import ahead


def leave_a_note():
    Path(os.environ["NOTE"]).write_text(str(os.getpid()))


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_second_process_starts_only_once_something_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("NOTE", str(note := tmp_path / "note"))
    started = ahead._start.cache_info().misses
    with ahead.compiling_ahead(leave_a_note):
        assert ahead._start.cache_info().misses == started
        numba.njit(lambda: 1)()
    deadline = time.monotonic() + 60
    while not (note.exists() and note.read_text()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert int(note.read_text()) != os.getpid()
