"""A result for ParaView: a VTU file for each component and frame, listed in a PVD file."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

import meshio
import numpy as np

from femrigid import _checks as checks
from femrigid.results import geometry, series
from femrigid.results.files import replacing
from femrigid.results.history import History
from femrigid.results.state import Record
from femrigid.spatial import rigid_motion

_PIECES = "result_pieces"
_PIECE = re.compile(r"\d+_\d+\.vtu")
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WATER_GRID = 65


def write_collection(result: History, folder: Path, frames: range) -> Path:
    if folder.exists() and not folder.is_dir():
        raise checks.refuse("to_paraview: folder", str(folder), "That is a file. Give a folder.")
    (folder / _PIECES).mkdir(parents=True, exist_ok=True)
    collection = folder / "result.pvd"
    with replacing(collection) as draft, draft.open("w", encoding="utf-8") as file:
        # An old list must not outlive the pieces that it names.
        collection.unlink(missing_ok=True)
        for old in (folder / _PIECES).iterdir():
            if _PIECE.fullmatch(old.name):
                old.unlink()
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<VTKFile type="Collection" version="0.1">\n  <Collection>\n')
        file.writelines(_write_pieces(result, folder, frames))
        file.write("  </Collection>\n</VTKFile>\n")
    return collection


def _write_pieces(result: History, folder: Path, frames: range) -> Iterator[str]:
    """Write the pieces, and give the collection's line for each."""
    box = geometry.framing(series.snapshots(result, 50)).box
    fixed: dict[str, str] = {}
    for count, state in enumerate(series.states(result, frames)):
        part = 0
        for name, record in state.records.items():
            if not (piece := fixed.get(name)):
                if (mesh := _mesh(record, state.time, box)) is None:
                    continue
                piece = f"{_PIECES}/{part}_{count:06}.vtu"
                meshio.vtu.write(folder / piece, mesh)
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
