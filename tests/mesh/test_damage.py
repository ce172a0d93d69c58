"""Damaged files give a `Mesh` or a `MeshError`, and nothing else."""

import logging
import re
import shutil
import signal
import tracemalloc
import warnings
from contextlib import contextmanager, suppress
from random import Random

import numpy as np
import pytest

from femrigid import MeshError
from femrigid.fem.properties import mass_properties
from femrigid.mesh import load_mesh, source
from tests.mesh.solids import CORPUS, SAMPLE_ENTRIES, SAMPLES, SOLIDS, assert_entry, saved

WORDS = [b"", b"0", b"-1", b"nan", b"1e999", b"1e200", b"9" * 11, b"9" * 30, b"x", b"1,5", b"\xff"]
# These formats have no closing line, so a file that stops after a whole cell is a valid one.
UNTERMINATED = (".inp", ".obj")


def damaged(data, random):
    lines, at = data.splitlines(keepends=True), random.randrange(len(data))
    line = random.randrange(len(lines))
    match random.randrange(6):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + random.randbytes(4) + data[at + 4 :]
        case 2:
            return data[:at] + data[at + random.randrange(1, 200) :]
        case 3:
            return b"".join(lines[:line] + lines[line + 1 :])
        case 4:
            return b"".join([*lines[:line], random.choice(lines), *lines[line:]])
    numbers = list(re.finditer(rb"[\d.]+", data)) or [re.match(b"", data)]
    number = random.choice(numbers[: random.choice([12, None])])
    return data[: number.start()] + random.choice(WORDS) + data[number.end() :]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    copy = shutil.copytree(CORPUS, tmp_path_factory.mktemp("damage") / "corpus")
    shutil.copytree(SAMPLES, copy / "samples")
    return copy


@contextmanager
def capped(seconds, megabytes):
    """Fail, where the system allows it, on a reader that hangs or that takes memory without end."""
    try:
        import resource

        with open("/proc/self/statm") as figures:
            held = int(figures.read().split()[0]) * resource.getpagesize()
    except (ImportError, OSError):
        yield
        return
    limits = resource.getrlimit(resource.RLIMIT_AS)
    handler = signal.signal(signal.SIGPROF, lambda *_: pytest.fail("the reader hangs"))
    resource.setrlimit(resource.RLIMIT_AS, (held + megabytes * 2**20, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_AS, limits)
        signal.signal(signal.SIGPROF, handler)


def assert_read_or_refused(path):
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            mesh = load_mesh(path)
        assert np.isfinite(mass_properties(mesh, 1).inertia).all()
        assert len(mesh.surface()[1])
    except MeshError as error:
        assert path.stem in str(error) and "\n" not in str(error)
        assert "fit in memory" not in str(error)


@pytest.mark.parametrize(
    "name",
    [entry["file"] for entry in SOLIDS]
    + [f"samples/{entry['file']}" for entry in SAMPLE_ENTRIES if "needs" not in entry],
)
def test_damaged_file_is_read_or_refused(name, folder, capfd, monkeypatch):
    # Without pytest's handlers, what a library logs is printed, as it is for a user.
    monkeypatch.setattr(logging.root, "handlers", [])
    path, random = folder / name, Random(name)
    whole = path.read_bytes()
    # Imports and compilation happen here, outside the caps.
    assert_read_or_refused(path)
    with capped(seconds=60, megabytes=2000):
        for _ in range(25):
            path.write_bytes(damaged(whole, random))
            assert_read_or_refused(path)
    path.write_bytes(whole)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    "entry", [e for e in SOLIDS if not e["file"].endswith(UNTERMINATED)], ids=lambda e: e["file"]
)
def test_cut_off_file_is_refused_or_still_right(entry, folder):
    data, path = (CORPUS / entry["file"]).read_bytes(), folder / entry["file"]
    ends = [match.end() for match in re.finditer(rb"\n", data)]
    for size in [*ends[:: 1 + len(ends) // 12], *range(len(data) - 12, len(data))]:
        path.write_bytes(data[:size])
        with suppress(MeshError):
            assert_entry(path, entry)


HUGE = 10**11
BOASTS = {
    "22.msh": f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{HUGE}\n1 0 0 0\n$EndNodes\n",
    "41.msh": f"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 1 1 1\n3 1 0 {HUGE}\n$EndNodes\n",
    "fluent.msh": f"(10 (1 1 {HUGE:x} 1 3)(\n0 0 0))",
    "a.vtk": f"# vtk\nt\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS {HUGE} double\n0 0 0\n",
    "a.vtu": f'<VTKFile><UnstructuredGrid><Piece NumberOfPoints="{HUGE}" NumberOfCells="1"><Points>'
    '<DataArray type="Float64">0 0 0</DataArray></Points></Piece></UnstructuredGrid></VTKFile>',
    "a.mesh": f"MeshVersionFormatted 2\nDimension 3\nVertices\n{HUGE}\n0 0 0 1\nEnd\n",
    "a.ply": f"ply\nformat binary_big_endian 1.0\nelement vertex {HUGE}\nproperty int x\n"
    "end_header\n",
    "a.stl": bytes(80) + b"\xff\xff\xff\xff" + bytes(50),
    "a.node": f"{HUGE} 3 0 0\n1 0 0 0\n",
}


@pytest.mark.parametrize("name", BOASTS)
def test_header_that_promises_too_much_allocates_nothing(name, tmp_path):
    saved(tmp_path, "a.ele", "1 4 0\n1 1 1 1 1\n")
    path = saved(tmp_path, name, BOASTS[name])
    tracemalloc.start()
    try:
        with pytest.raises(MeshError, match="promises"):
            load_mesh(path)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_file_beyond_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(source, "MOST_BYTES", 1000)
    with pytest.raises(MeshError, match="limit is 1,000"):
        load_mesh(CORPUS / "made/twomat.mesh")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gone.msh", "gone.msh: there is no such file"),
        (CORPUS, "folder"),
        (CORPUS / "expected.json", r"'\.json' names no known format"),
        (None, "path"),
    ],
)
def test_path_that_is_no_mesh_file(path, cause):
    with pytest.raises(MeshError, match=cause):
        load_mesh(path)
