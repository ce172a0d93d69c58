"""The collision shapes of a link, as one mesh in its frame."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np

from femrigid import _checks as checks
from femrigid.errors import MeshError
from femrigid.importers.urdf.document import Tag
from femrigid.mesh import Mesh
from femrigid.mesh.contents import Contents

# A cylinder's facets lie within 0.22 % of its radius, and a sphere's within 0.5 %.
_SECTIONS, _SUBDIVISIONS = 48, 3

Surface = tuple[np.ndarray, np.ndarray]


def link_mesh(link: Tag, load: Callable[[Path], Mesh]) -> Mesh | None:
    """The union of the shapes that can be used. Each of the others earns a warning."""
    contents = Contents()
    for collision in link.all("collision"):
        geometry, (shift, turn) = collision.one("geometry"), collision.origin()
        if len(geometry.children) != 1:
            raise geometry.error(f"<geometry> has {len(geometry.children)} shapes. Give it one.")
        try:
            vertices, triangles = _surface(geometry.children[0], load)
        except MeshError as error:
            checks.warn(geometry.about(f"a collision shape is left out: {error}"))
            continue
        contents.polygons.append(triangles + contents.add_points(shift + turn.apply(vertices)))
    if not contents.polygons:
        return None
    try:
        return Mesh._from_contents(contents, link.item)
    except MeshError as error:
        checks.warn(link.about(f"its collision shapes are left out: {error}"))
        return None


def _surface(shape: Tag, load: Callable[[Path], Mesh]) -> Surface:
    from trimesh import creation

    if shape.kind == "mesh":
        scale = shape.numbers("scale", 3, "1 1 1")
        vertices, triangles = load(_mesh_file(shape.text("filename"), shape.file)).surface()
        return vertices * scale, triangles[:, :: -1 if scale.prod() < 0 else 1]
    if shape.kind == "box":
        unit, sizes = creation.box(), shape.numbers("size", 3)
    elif shape.kind == "sphere":
        unit, sizes = creation.icosphere(_SUBDIVISIONS), np.full(3, shape.number("radius"))
    elif shape.kind == "cylinder":
        unit = creation.cylinder(1.0, 1.0, _SECTIONS)
        sizes = np.array([shape.number(name) for name in ("radius", "radius", "length")])
    else:
        raise MeshError(f"it is a <{shape.kind:.80}>. Give a box, a cylinder, a sphere or a mesh.")
    if sizes.min() <= 0:
        raise MeshError(f"its <{shape.kind}> has a size of {sizes.min():g}. Give more than zero.")
    return unit.vertices * sizes, np.asarray(unit.faces)


def _mesh_file(name: str, urdf: Path) -> Path:
    scheme, separator, rest = name.replace("\\", "/").partition("://")
    folder = urdf.resolve().parent
    if not separator:
        return folder / scheme
    if scheme == "file" and rest.startswith("/"):
        return Path(url2pathname(urlsplit(name).path))
    if scheme != "package":
        raise MeshError(f"{name!r:.200} is not fetched. Give the path of a file, or package://.")
    package = rest.partition("/")[0]
    for above in folder, *folder.parents:
        if package and (above / rest).is_file():
            return above / rest
    raise MeshError(
        f"{name!r:.200} is in no folder {package!r:.80} above {urdf.name}. Keep the file within "
        "its package, or the package beside it."
    )
