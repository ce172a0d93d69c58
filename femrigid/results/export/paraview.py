"""A result for ParaView: a VTU file for each component and frame, listed in a PVD file."""

import re
import stat
from collections.abc import Iterator
from functools import reduce
from operator import and_
from pathlib import Path
from xml.sax.saxutils import quoteattr

import meshio
import numpy as np

from femrigid import _checks as checks
from femrigid.results import geometry, series
from femrigid.results.files import replacing, require_free
from femrigid.results.history import History
from femrigid.results.state import Record
from femrigid.spatial import rigid_motion

_PIECES = "result_pieces"
_PIECE = re.compile(r"\d+_\d+\.vtu")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WATER_GRID = 65
_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<VTKFile type="Collection" version="0.1">\n  <Collection>\n'
)
_FOOT = "  </Collection>\n</VTKFile>\n"


def write_collection(result: History, folder: Path, frames: range, overwrite: bool) -> Path:
    if folder.exists() and not folder.is_dir():
        raise checks.refuse("to_paraview: folder", str(folder), "That is a file. Give a folder.")
    collection = folder / "result.pvd"
    if not (overwrite or _is_ours(collection)):
        remedy = (
            "femrigid did not write it. Pass overwrite=True or --overwrite, or give another folder."
        )
        require_free(collection, remedy)
    (folder / _PIECES).mkdir(parents=True, exist_ok=True)
    old = [path for path in (folder / _PIECES).iterdir() if _PIECE.fullmatch(path.name)]
    mode = reduce(and_, (stat.S_IMODE(path.stat().st_mode) for path in old)) if old else None
    with replacing(collection) as draft, draft.open("w", encoding="utf-8") as file:
        # An old list must not outlive the pieces that it names.
        if collection.exists():
            with replacing(collection) as blank:
                blank.write_text(f"{_HEAD}{_FOOT}", encoding="utf-8")
        for path in old:
            path.unlink()
        file.write(_HEAD)
        file.writelines(_write_pieces(result, folder, frames, mode))
        file.write(_FOOT)
    return collection


def _is_ours(collection: Path) -> bool:
    """Whether it is the list of an earlier export. Other programs use that name too."""
    if not collection.is_file():
        return False
    with collection.open(encoding="utf-8", errors="replace") as file:
        if file.read(len(_HEAD)) != _HEAD:
            return False
        return all(f'file="{_PIECES}/' in line or line in _FOOT for line in file)


def _write_pieces(result: History, folder: Path, frames: range, mode: int | None) -> Iterator[str]:
    """Write the pieces, with these permissions, and give the collection's line for each."""
    box = geometry.framing(series.snapshots(result, 50)).box
    fixed: dict[str, str] = {}
    for count, state in enumerate(series.states(result, frames)):
        part = 0
        for name, record in state.records.items():
            if not (piece := fixed.get(name)):
                if (mesh := _mesh(record, state.time, box)) is None:
                    continue
                piece = f"{_PIECES}/{part}_{count:06}.vtu"
                (path := folder / piece).touch(0o666 if mode is None else 0o600)
                meshio.vtu.write(path, mesh)
                if mode is not None:
                    path.chmod(mode)
                if record.kind in ("floor", "obstacle"):
                    fixed[name] = piece
            label = quoteattr(_NOT_XML.sub(lambda match: ascii(match[0])[1:-1], name))
            place = f'timestep="{state.time!r}" part="{part}"'
            yield f'    <DataSet {place} name={label} file="{piece}"/>\n'
            part += 1


def _mesh(record: Record, time: float, box: np.ndarray) -> meshio.Mesh | None:
    if record.kind in ("line", "strut"):
        nodes, tension = geometry.paid_out(record)
        pairs = np.add.outer(np.arange(len(tension)), [0, 1])
        at_nodes = {}
        if record.kind == "line":
            at_nodes = {"velocity": record.velocities, "curvature": record.curvature}
            rod = {"torque", "bending_moment"} & {*record.fields}
            at_nodes |= {key: getattr(record, key) for key in sorted(rod)}
        at_nodes = {key: values[-len(nodes) :] for key, values in at_nodes.items()}
        return meshio.Mesh(nodes, [("line", pairs)], at_nodes, {"tension": [tension]})
    if record.kind in ("water", "floor"):
        points, triangles = geometry.sheet(box, _WATER_GRID if record.kind == "water" else 2)
        x, y, z = points.T
        z += geometry.elevation(record, x, y, time) if record.kind == "water" else record.height
        return meshio.Mesh(points, [("triangle", triangles)], {"elevation": z.copy()})
    if shape := geometry.surface(record):
        at_nodes = {}
        if record.kind == "body":
            arms = shape.vertices - record.position
            at_nodes["velocity"] = rigid_motion(record.velocity, record.angular_velocity, arms)
        return meshio.Mesh(shape.vertices, [("triangle", shape.triangles)], at_nodes)
    if np.shape(record.fields.get("position", ())) == (3,):
        values = {key: np.array([x]) for key, x in record._exported().items() if np.ndim(x) <= 1}
        if "radius" in record.constants:
            values["radius"] = np.array([record.radius])
        return meshio.Mesh(values.pop("position"), [("vertex", np.array([[0]]))], values)
    return None
