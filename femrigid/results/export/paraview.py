"""A result for ParaView: a VTU file for each component and frame, listed in a PVD file."""

import re
import stat
from collections.abc import Iterator
from functools import reduce
from operator import and_
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

import meshio
import numpy as np

from femrigid import _checks as checks
from femrigid.fem.recovery import von_mises
from femrigid.fem.solid import FROM_VOIGT, VOIGT
from femrigid.results import geometry, series
from femrigid.results.files import replacing, require_free
from femrigid.results.history import History
from femrigid.results.state import Record
from femrigid.results.stress_colours import of_flexible_bodies
from femrigid.results.stress_history import StressHistory
from femrigid.spatial import rigid_motion, rotation_matrix

_VTK_ORDER = [0, 1, 2, 5, 3, 4]  # of a symmetric tensor: xx, yy, zz, xy, yz, xz
_PIECE = re.compile(r"\d+_\d+\.vtu")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WATER_GRID = 65
_HEAD = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<VTKFile type="Collection" version="0.1">\n  <Collection>\n'
)
_FOOT = "  </Collection>\n</VTKFile>\n"


class _Piece(NamedTuple):
    time: float
    part: int
    name: str
    frame: int  # that of its file
    mesh: meshio.Mesh | None  # None if that file is written already


def write_collection(result: History, folder: Path, frames: range, overwrite: bool) -> Path:
    return _write(folder, "result", _pieces(result, frames), overwrite)


def write_stress(stress: StressHistory, folder: Path, frames: range, overwrite: bool) -> Path:
    return _write(folder, "stress", _stress_pieces(stress, frames), overwrite)


def _write(folder: Path, stem: str, pieces: Iterator[_Piece], overwrite: bool) -> Path:
    if folder.exists() and not folder.is_dir():
        raise checks.refuse("to_paraview: folder", str(folder), "That is a file. Give a folder.")
    collection, inner = folder / f"{stem}.pvd", f"{stem}_pieces"
    if not (overwrite or _is_ours(collection, inner)):
        remedy = (
            "femrigid did not write it. Pass overwrite=True or --overwrite, or give another folder."
        )
        require_free(collection, remedy)
    (folder / inner).mkdir(parents=True, exist_ok=True)
    old = [path for path in (folder / inner).iterdir() if _PIECE.fullmatch(path.name)]
    mode = reduce(and_, (stat.S_IMODE(path.stat().st_mode) for path in old)) if old else None
    with replacing(collection) as draft, draft.open("w", encoding="utf-8") as file:
        # An old list must not outlive the pieces that it names.
        if collection.exists():
            with replacing(collection) as blank:
                blank.write_text(f"{_HEAD}{_FOOT}", encoding="utf-8")
        for path in old:
            path.unlink()
        file.write(_HEAD)
        file.writelines(_write_piece(piece, folder, inner, mode) for piece in pieces)
        file.write(_FOOT)
    return collection


def _is_ours(collection: Path, inner: str) -> bool:
    """Whether it is the list of an earlier export. Other programs use that name too."""
    if not collection.is_file():
        return False
    with collection.open(encoding="utf-8", errors="replace") as file:
        if file.read(len(_HEAD)) != _HEAD:
            return False
        return all(f'file="{inner}/' in line or line in _FOOT for line in file)


def _write_piece(piece: _Piece, folder: Path, inner: str, mode: int | None) -> str:
    """Write it, with these permissions, and give the collection's line for it."""
    file = f"{inner}/{piece.part}_{piece.frame:06}.vtu"
    if piece.mesh is not None:
        (path := folder / file).touch(0o666 if mode is None else 0o600)
        meshio.vtu.write(path, piece.mesh)
        if mode is not None:
            path.chmod(mode)
    label = quoteattr(_NOT_XML.sub(lambda match: ascii(match[0])[1:-1], piece.name))
    place = f'timestep="{piece.time!r}" part="{piece.part}"'
    return f'    <DataSet {place} name={label} file="{file}"/>\n'


def _pieces(result: History, frames: range) -> Iterator[_Piece]:
    box = geometry.framing(series.snapshots(result, 50)).box
    stresses, fixed = of_flexible_bodies(result, "to_paraview"), set()
    for count, state in enumerate(series.states(result, frames)):
        part = 0
        for name, record in state.records.items():
            if name in fixed:
                mesh = None
            elif name in stresses:
                mesh = _flexible(stresses[name], frames[count], record)
            elif (mesh := _mesh(record, state.time, box)) is None:
                continue
            yield _Piece(state.time, part, name, count * (name not in fixed), mesh)
            if record.kind in ("floor", "obstacle"):
                fixed.add(name)
            part += 1


def _stress_pieces(stress: StressHistory, frames: range) -> Iterator[_Piece]:
    """The solid in each frame, and a point at the peak."""
    peak = {"von_mises": [stress.peak.max()], "time": [stress.peak_time or 0.0]}
    point = meshio.Mesh([stress.peak_point], [("vertex", np.array([[0]]))], peak)
    for count, frame in enumerate(frames):
        time = float(stress.time[frame] if stress._has_frames else stress.time or 0.0)
        yield _Piece(time, 0, stress._name or "solid", count, _solid(stress, frame))
        yield _Piece(time, 1, "peak", 0, None if count else point)


def _solid(stress: StressHistory, frame: int) -> meshio.Mesh:
    """Undeformed, and in the mesh's axes."""
    one = slice(frame, frame + 1)
    tensor = stress._recovery.at_nodes(stress._tensors(one))[0]
    fields = {
        "displacement": stress._displacements(one)[0],
        "tensor": tensor[:, _VTK_ORDER],
        "von_mises": von_mises(tensor),
        "peak": stress.peak,
    }
    if stress._has_frames:
        fields["peak_time"] = stress.time[stress._peaks[1]]
    return meshio.Mesh(stress.mesh.points, [("tetra10", stress.mesh.tets)], fields)


def _flexible(stress: StressHistory, frame: int, body: Record) -> meshio.Mesh:
    """Deformed, and in world axes."""
    mesh, axes = _solid(stress, frame), rotation_matrix(body.orientation)
    fields = mesh.point_data
    mesh.points = geometry.placed(body, mesh.points, slice(None))
    fields["displacement"] = fields["displacement"] @ axes.T
    tensor = fields["tensor"][:, np.argsort(_VTK_ORDER)[FROM_VOIGT]]
    fields["tensor"] = (axes @ tensor @ axes.T)[:, *VOIGT][:, _VTK_ORDER]
    moving = body.velocity + np.tensordot(body.amplitude_rates, body.shapes, 1) @ axes.T
    fields["velocity"] = rigid_motion(moving, body.angular_velocity, mesh.points - body.position)
    return mesh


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
        if record.kind == "floor":
            points, triangles = geometry.floor_surface(record, box)
        else:
            points, triangles = geometry.sheet(box, _WATER_GRID)
            points[:, 2] = geometry.elevation(record, points[:, 0], points[:, 1], time)
        return meshio.Mesh(points, [("triangle", triangles)], {"elevation": points[:, 2].copy()})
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
