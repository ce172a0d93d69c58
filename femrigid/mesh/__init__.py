"""Solid meshes, and the files that hold them."""

from femrigid.mesh.load import load_mesh
from femrigid.mesh.mesh import Mesh

__all__ = ["Mesh", "load_mesh"]
