"""Global matrices of a mesh, its rigid map and its mass properties."""

from femrigid.fem.matrices import mass_matrix, rigid_map, stiffness_matrix

__all__ = ["mass_matrix", "rigid_map", "stiffness_matrix"]
