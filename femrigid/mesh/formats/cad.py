"""STEP and IGES, meshed by Gmsh into curved tets.

Gmsh runs in a process of its own: its CAD kernel prints, may crash, and has global state.
"""

import importlib.util
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from femrigid._text import decoded
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats import gmsh, stl
from femrigid.mesh.source import CUT_OFF, Source

_MOST_SECONDS = 600
# The exit status of `cad_mesher.py` when Gmsh cannot be imported.
_CANNOT_START = 3
_SYSTEM_LIBRARIES = "libglu1-mesa libgl1 libxcursor1 libxft2 libxinerama1 libgomp1"
_MILLIMETRES = {b"MICRO": 1e-3, b"MILLI": 1.0, b"CENTI": 10.0, b"DECI": 100.0, b"": 1e3}
_MILLIMETRES |= {b"KILO": 1e6, b"INCH": 25.4, b"FOOT": 304.8}
_IGES_UNITS = {1: 25.4, 2: 1.0, 4: 304.8, 5: 1609344.0, 6: 1e3, 7: 1e6, 8: 0.0254, 9: 1e-3}
_IGES_UNITS |= {10: 10.0, 11: 2.54e-5}


def read(source: Source) -> Contents:
    if not _has_gmsh():
        raise source.error("STEP and IGES files need Gmsh. Run: pip install 'femrigid[cad]'")
    is_step = source.path.suffix.lower() in (".step", ".stp")
    unit = _step_unit(source) if is_step else _iges_unit(source)
    with tempfile.TemporaryDirectory() as folder:
        part, mesh = Path(folder, "part.step" if is_step else "part.iges"), Path(folder, "mesh")
        part.write_bytes(source.data)
        command = [sys.executable, "-P", Path(__file__).with_name("cad_mesher.py"), part, mesh]
        try:
            run = subprocess.run(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            cause = f"meshing took more than {_MOST_SECONDS} s. Export a mesh or an STL file."
            raise source.error(cause) from None
        if run.returncode:
            reason = (decoded(run.stderr).strip().splitlines() or ["it crashed"])[-1]
            reason = reason.replace(str(part), source.path.name)
            if run.returncode == _CANNOT_START:
                raise source.error(
                    f"Gmsh cannot start: {reason}. Install the system libraries that it needs; on "
                    f"Debian and Ubuntu, run: apt-get install {_SYSTEM_LIBRARIES}"
                )
            raise source.error(f"Gmsh cannot mesh it: {reason}. Export a closed solid, or a mesh.")
        if mesh.with_suffix(".msh").exists():
            contents = gmsh.read(Source(mesh.with_suffix(".msh")))
        else:
            contents = stl.read(Source(mesh.with_suffix(".stl")))
    # The kernel gives millimetres, but `scale` is for the numbers in the file, in every format.
    contents.points /= unit or 1.0
    contents.unit, contents.own_numbers = (unit or 1.0) / 1e3, unit is not None
    return contents


def _has_gmsh() -> bool:
    try:
        return importlib.util.find_spec("gmsh") is not None
    except (ImportError, ValueError):
        return False


def _step_unit(source: Source) -> float | None:
    """The file's unit of length, in millimetres. None if it has several, or one unknown here."""
    if b"END-ISO-10303-21" not in source.data:
        raise source.error(f"there is no closing END-ISO-10303-21. {CUT_OFF}")
    entities = dict(re.findall(rb"#(\d+)=([^;]*);", re.sub(rb"\s+", b"", source.data).upper()))
    contexts = re.findall(rb"GLOBAL_UNIT_ASSIGNED_CONTEXT\(\(([^)]*)", b"".join(entities.values()))
    units = set()
    for number in set(re.findall(rb"\d+", b",".join(contexts))):
        if b"LENGTH_UNIT" in (entity := entities.get(number, b"")):
            name = re.search(rb"BASED_UNIT\('(\w+)'|SI_UNIT\((?:\.(\w+)\.|\$)", entity)
            word = (name[1] or name[2] or b"") if name else b"?"
            units.add(_MILLIMETRES.get(re.sub(rb"MET(RE|ER)S?$", b"", word)))
    return next(iter(units), 1.0) if len(units) < 2 else None


def _iges_unit(source: Source) -> float | None:
    """The unit is the 14th field of the global section. Text there is counted: 4HINCH."""
    lines = source.data.splitlines()
    if not any(line[72:73] == b"T" for line in lines[-5:]):
        raise source.error(f"there is no closing record. {CUT_OFF}")
    text = b"".join(line[:72] for line in lines if line[72:73] == b"G")
    for _ in range(13):
        counted = re.match(rb" *(\d+)H", text)
        text = text[counted.end() + int(counted[1]) if counted else 0 :].partition(b",")[2]
    return _IGES_UNITS.get(int(text.partition(b",")[0].strip() or 1))
