"""`load_mesh`: from a file to a `Mesh`."""

import os

from femrigid.errors import MeshError
from femrigid.mesh.formats.from_meshio import contents_of
from femrigid.mesh.mesh import Mesh


def load_mesh(path: str | os.PathLike[str], scale: float = 1.0) -> Mesh:
    """Read a Gmsh file. `scale` turns its coordinates into metres."""
    import meshio

    name = os.fspath(path)
    try:
        contents = contents_of(meshio.gmsh.read(name), name)
    except (OSError, meshio.ReadError) as error:
        raise MeshError(f"{name}: cannot be read: {error}") from None
    contents.points *= scale
    return Mesh._from_contents(contents, name)
