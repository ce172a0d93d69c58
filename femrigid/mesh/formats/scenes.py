"""The surface formats that trimesh reads: DAE, glTF, 3MF and OFF.

It passes over what it cannot read, which would leave a part of the solid out. So that is looked
for first.
"""

import io
import json
import re
import zipfile
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import trimesh

from femrigid._text import decoded
from femrigid.mesh.contents import Contents
from femrigid.mesh.formats.libraries import guarded, tidy_text
from femrigid.mesh.formats.markup import parse_xml
from femrigid.mesh.source import CUT_OFF, MOST_BYTES, MOST_CELLS, Source

_DAE_LOOKS = re.compile(r"}(?:library_(?:images|effects|materials|animations)|bind_material)$")
_GLTF_GEOMETRY_EXTENSIONS = re.compile("draco|meshopt|instancing")
_GLTF_FAN = 6
_PLAIN_TRIANGLES = "Export the part as plain triangles."


def read(source: Source) -> Contents:
    name, prepare = _FORMATS[source.suffix]
    with guarded(source, name):
        data, options = prepare(source)
        scene = trimesh.load_scene(io.BytesIO(data), source.suffix[1:], process=False, **options)
        solids = {k: v for k, v in scene.geometry.items() if isinstance(v, trimesh.Trimesh)}
        placed = [scene.graph[node][1] for node in scene.graph.nodes_geometry]
        if (count := sum(len(solids[key].faces) for key in placed if key in solids)) > MOST_CELLS:
            raise source.error(f"it has {count:,} faces; the limit is {MOST_CELLS:,}. Coarsen it.")
        if not count:
            raise source.error("the mesh has no volume: there are no faces. Export it again.")
        for solid in solids.values():
            if len(solid.faces) and not 0 <= solid.faces.min() <= solid.faces.max() < len(
                solid.vertices
            ):
                raise source.error(f"a face uses a vertex that is not defined. {CUT_OFF}")
        mesh = scene.to_mesh()
        contents = Contents(
            np.array(mesh.vertices, float), polygons=[np.array(mesh.faces, np.intp)]
        )
        # glTF is always in metres, and OFF has no unit.
        if name in ("DAE", "3MF"):
            unit = next(iter(solids.values())).metadata["units"]
            contents.unit = trimesh.units.unit_conversion(unit, "m")
    if not 0 < contents.unit < np.inf:
        raise source.error(f"its unit is {contents.unit} m. Export it in metres.")
    return contents


def _dae(source: Source) -> tuple[bytes, dict[str, Any]]:
    """Without its looks, a missing texture does no harm, and any other fault can be an error."""
    root = parse_xml(source, source.data)
    if root.find(".//{*}instance_controller") is not None:
        raise source.error(f"it has a skinned or morphed mesh. {_PLAIN_TRIANGLES}")
    for parent in list(root.iter()):
        parent[:] = [child for child in parent if not _DAE_LOOKS.search(child.tag)]
    return ElementTree.tostring(root), {"ignore_broken": False}


def _gltf(source: Source) -> tuple[bytes, dict[str, Any]]:
    data = source.data
    if source.suffix == ".glb":
        if int.from_bytes(data[8:12], "little") > len(data):
            raise source.error(f"the header promises more bytes than follow. {CUT_OFF}")
        header = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    else:
        header = json.loads(data := decoded(data).encode())
    for extension in filter(_GLTF_GEOMETRY_EXTENSIONS.search, header.get("extensionsUsed", ())):
        if "instancing" in extension or extension in header.get("extensionsRequired", ()):
            raise source.error(f"{extension} is not supported. Export the part without it.")
    for primitive in (each for mesh in header.get("meshes", ()) for each in mesh["primitives"]):
        positions = header["accessors"][primitive["attributes"]["POSITION"]]
        if (
            primitive.get("mode") == _GLTF_FAN
            or "sparse" in positions
            or positions.get("normalized")
        ):
            raise source.error(f"it has fans, or sparse or normalized vertices. {_PLAIN_TRIANGLES}")
    names = [buffer.get("uri", "data:") for buffer in header.get("buffers", ())]
    files = {
        name: source.beside(unquote(name)).read_bytes()
        for name in names
        if not name.startswith("data:")
    }
    return data, {"skip_materials": True, "resolver": files}


def _3mf(source: Source) -> tuple[bytes, dict[str, Any]]:
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
            raise source.error(f"it unpacks to over {MOST_BYTES:,} bytes. Use a coarser mesh.")
        models = b"".join(
            archive.read(n) for n in archive.namelist() if n.lower().endswith(".model")
        )
    if other := re.search(rb"<\w+:(beamlattice|booleanshape|displacementmesh)\b", models):
        raise source.error(f"its {other[1].decode()} is not supported. {_PLAIN_TRIANGLES}")
    defined = set(re.findall(rb"""<(?:\w+:)?object\b[^>]*?\sid\s*=\s*["'](\d+)""", models))
    for missing in set(re.findall(rb"""\sobjectid\s*=\s*["'](\d+)""", models)) - defined:
        raise source.error(f"object {missing.decode()} is placed, but not defined. {CUT_OFF}")
    return source.data, {}


def _off(source: Source) -> tuple[bytes, dict[str, Any]]:
    text = tidy_text(source, "#")
    header = re.match(r"(?:(?:ST)?C?N?OFF\s*)?(\d+) (\d+).*\n", text)
    if not header:
        raise source.error("there is no header of an OFF file in 3-D. Export the part again.", 0)
    lines, promised = text[header.end() :].splitlines(), int(header[1]) + int(header[2])
    last = lines[promised - 1].split() if 0 < promised <= len(lines) else []
    if not last or int(last[0]) >= len(last):
        cause = f"the header promises {promised} whole lines, and {len(lines)} follow. {CUT_OFF}"
        raise source.error(cause, len(source.data) - 1)
    return f"OFF\n{text[header.start(1) :]}".encode(), {}


_FORMATS: dict[str, tuple[str, Callable[[Source], tuple[bytes, dict[str, Any]]]]] = {
    ".dae": ("DAE", _dae),
    ".gltf": ("glTF", _gltf),
    ".glb": ("glTF", _gltf),
    ".3mf": ("3MF", _3mf),
    ".off": ("OFF", _off),
}
