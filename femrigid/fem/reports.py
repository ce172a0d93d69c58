"""Mass properties as text, JSON, URDF and MJCF."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from femrigid.fem.properties import MassProperties
from femrigid.mesh.mesh import Mesh, listing

_ENTRIES = {
    "ixx": (0, 0),
    "iyy": (1, 1),
    "izz": (2, 2),
    "ixy": (0, 1),
    "ixz": (0, 2),
    "iyz": (1, 2),
}


def as_text(mesh: Mesh, properties: MassProperties) -> str:
    """For people. The bounding box comes early, since it shows a wrong unit."""
    low, high = mesh.bounds
    size = " x ".join(f"{side:.6g}" for side in high - low)
    reach = np.abs(mesh.bounds).max()
    inertia, moments = properties.inertia, properties.principal_moments
    rows = [
        ("file", mesh.label),
        ("cells", mesh.census()),
        ("regions", listing(mesh.regions)),
        ("node sets", listing(mesh.node_sets)),
        ("bounding box", f"{size} m"),
        ("  from", _columns(low, reach)),
        ("  to", _columns(high, reach)),
        ("volume", f"{properties.volume:.7g} m^3"),
        ("mass", f"{properties.mass:.7g} kg"),
        ("centre of mass", _columns(properties.center_of_mass, reach) + "  m"),
        ("inertia", "about the centre of mass, in mesh axes, with negative products"),
        *(("", _columns(row, moments[2]) + "  kg m^2") for row in inertia),
        ("principal moments", _columns(moments, moments[2]) + "  kg m^2"),
        ("principal axes", "one column for each moment"),
        *(("", _columns(row, 1.0)) for row in properties.principal_axes),
    ]
    return "".join(f"{label:19}{value}\n" for label, value in rows if value)


def as_json(mesh: Mesh, properties: MassProperties) -> str:
    """An object with the fields of `MassProperties`, at full precision."""
    fields = asdict(properties).items()
    lines = (f'  "{name}": {json.dumps(np.asarray(value).tolist())}' for name, value in fields)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def as_urdf(mesh: Mesh, properties: MassProperties) -> str:
    """A robot of one link, whose frame is that of the mesh."""
    robot = Element("robot", name=_name(mesh))
    # MuJoCo would otherwise merge a lone link into its world. Other programs skip this.
    SubElement(SubElement(robot, "mujoco"), "compiler", fusestatic="false")
    inertial = SubElement(SubElement(robot, "link", name=_name(mesh)), "inertial")
    SubElement(inertial, "origin", xyz=_exact(properties.center_of_mass), rpy="0 0 0")
    SubElement(inertial, "mass", value=_exact([properties.mass]))
    entries = {name: _exact([properties.inertia[at]]) for name, at in _ENTRIES.items()}
    SubElement(inertial, "inertia", entries)
    return _document(robot)


def as_mjcf(mesh: Mesh, properties: MassProperties) -> str:
    """A model of one free body, whose frame is that of the mesh.

    It gives principal moments and their frame, since MuJoCo refuses a small part's full tensor.
    """
    from scipy.spatial.transform import Rotation

    x, y, z, w = Rotation.from_matrix(properties.principal_axes).as_quat()
    model = Element("mujoco", model=_name(mesh))
    body = SubElement(SubElement(model, "worldbody"), "body", name=_name(mesh))
    SubElement(body, "freejoint")
    SubElement(
        body,
        "inertial",
        pos=_exact(properties.center_of_mass),
        quat=_exact([w, x, y, z]),
        mass=_exact([properties.mass]),
        diaginertia=_exact(properties.principal_moments),
    )
    return _document(model)


REPORTS: dict[str, Callable[[Mesh, MassProperties], str]] = {
    "text": as_text,
    "json": as_json,
    "urdf": as_urdf,
    "mjcf": as_mjcf,
}


def _columns(values: np.ndarray, scale: float) -> str:
    """Numbers in columns. What is mere rounding beside `scale` shows as 0."""
    return " ".join(f"{value if abs(value) > 1e-13 * scale else 0:13.7g}" for value in values)


def _exact(values: Iterable[float]) -> str:
    return " ".join(repr(float(value)) for value in values)


def _name(mesh: Mesh) -> str:
    """The file's stem, without what XML cannot hold. Both formats reserve "world"."""
    name = "".join(letter if letter.isprintable() else "_" for letter in Path(mesh.label).stem)
    return "world_part" if name == "world" else name


def _document(root: Element) -> str:
    indent(root)
    return tostring(root, encoding="us-ascii").decode() + "\n"
